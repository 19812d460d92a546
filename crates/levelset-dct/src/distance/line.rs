//! One line of the distance transform: `out[i] = min over j of cost[j] + (i - j)²`.
//!
//! The usual lower envelope of parabolas branches at every pixel and cannot be vectorised. This uses
//! only the fact that the best `j` never moves left as `i` moves right. It finds the best `j` for one
//! anchor in each block of pixels, by bisection, and then tries every `j` between two anchors' answers on a
//! whole block at once. Both steps are straight vector loops, and the cost is `O(n log n)` at worst.
//!
//! A pixel's cost is its own squared distance for pixels of its kind, and zero for the other kind.
//! Where the kind changes, the best `j` can step back by one, so every range is widened by one.

use pulp::bytemuck;
use pulp::{Arch, Simd, WithSimd};

use crate::real::Real;

/// Vectors in a block.
const BLOCK_VECTORS: usize = 4;

/// Values in the widest block of any instruction set. Buffers are padded by it.
const PADDING: usize = 16 * BLOCK_VECTORS;

/// Buffers for lines of one length.
pub(super) struct LineSolver<T> {
    length: usize,
    /// The cost of each pixel to a pixel outside and to one inside, then infinite padding.
    costs: [Vec<T>; 2],
    /// The squares of the offsets from `-(length + PADDING)` to `length + PADDING`.
    squares: Vec<T>,
    /// The best pixel for the first pixel of each block, and for the line's last pixel.
    anchors: Vec<usize>,
    arch: Arch,
}

impl<T: Real> LineSolver<T> {
    pub(super) fn new(length: usize, step: f64) -> Self {
        let reach = (length + PADDING) as isize;
        Self {
            length,
            costs: [(); 2].map(|()| vec![T::infinity(); length + PADDING]),
            squares: (-reach..=reach).map(|offset| T::of((offset as f64 * step).powi(2))).collect(),
            anchors: Vec::new(),
            arch: Arch::new(),
        }
    }

    /// Extends the signed squared distances in `line` along it.
    pub(super) fn solve(&mut self, line: &mut [T]) {
        self.arch.dispatch(Solve { solver: self, line });
    }

    /// The squares of the offsets from `from - to` upwards.
    #[inline(always)]
    fn squares_from(&self, from: usize, to: usize) -> &[T] {
        &self.squares[self.length + PADDING + from - to..]
    }

    /// Splits `line` into the two costs. Returns whether any of it is finite.
    #[inline(always)]
    fn split(&mut self, line: &[T]) -> bool {
        let [outside, inside] = &mut self.costs;
        let mut any_finite = false;
        for ((&value, outside), inside) in line.iter().zip(outside).zip(inside) {
            *inside = if value > T::zero() { value } else { T::zero() };
            *outside = if value < T::zero() { -value } else { T::zero() };
            any_finite |= value.abs() < T::infinity();
        }
        any_finite || line.iter().fold(false, |mixed, &value| mixed | (value != line[0]))
    }

    /// A best pixel for `pixel`, given that one lies in `first..=last`.
    #[inline(always)]
    fn best_for<S: Simd>(
        &self,
        simd: S,
        pixel: usize,
        inside: bool,
        first: usize,
        last: usize,
    ) -> usize {
        let lanes = T::lanes::<S>();
        let count = (last + 1 - first).next_multiple_of(lanes);
        let costs = self.costs[usize::from(inside)][first..][..count].chunks_exact(lanes);
        let squares = self.squares_from(first, pixel)[..count].chunks_exact(lanes);
        let ramp: [T; 16] = std::array::from_fn(|lane| T::of(lane as f64));
        let mut places = T::load::<S>(&ramp);
        let (mut best, mut best_places) = (T::splat(simd, T::infinity()), places);
        for (costs, squares) in costs.zip(squares) {
            let total = T::plus(simd, T::load::<S>(costs), T::load::<S>(squares));
            best_places = T::if_less(simd, [total, best], places, best_places);
            best = T::least(simd, total, best);
            places = T::plus(simd, places, T::splat(simd, T::of(lanes as f64)));
        }
        let least = T::splat(simd, T::least_lane(simd, best));
        let winners = T::if_less(simd, [least, best], places, best_places);
        (first + T::least_lane(simd, winners).widen() as i32 as usize).min(last)
    }

    /// The pixels that can be best between two anchors whose own best pixels are given.
    #[inline(always)]
    fn between(&self, left: usize, right: usize) -> (usize, usize) {
        (left.min(right).saturating_sub(1), (left.max(right) + 1).min(self.length - 1))
    }

    #[inline(always)]
    fn find_anchors<S: Simd>(&mut self, simd: S, line: &[T], block: usize) {
        let blocks = self.length.div_ceil(block);
        self.anchors.resize(blocks + 1, 0);
        (self.anchors[0], self.anchors[blocks]) = (0, self.length - 1);
        let mut gap = blocks.next_power_of_two() / 2;
        while gap > 0 {
            let mut anchor = gap;
            while anchor < blocks {
                let (first, last) = self
                    .between(self.anchors[anchor - gap], self.anchors[blocks.min(anchor + gap)]);
                let pixel = anchor * block;
                self.anchors[anchor] =
                    self.best_for(simd, pixel, line[pixel] > T::zero(), first, last);
                anchor += 2 * gap;
            }
            gap /= 2;
        }
    }

    /// The least total over `first..=last` for each pixel of the block at `start`, as pixels of one kind.
    #[inline(always)]
    fn block_minima<S: Simd>(
        &self,
        simd: S,
        start: usize,
        inside: bool,
        (first, last): (usize, usize),
    ) -> [T::Vector<S>; BLOCK_VECTORS] {
        let lanes = T::lanes::<S>();
        let mut best = [T::splat(simd, T::infinity()); BLOCK_VECTORS];
        let costs = self.costs[usize::from(inside)][first..=last].iter().rev();
        for (&cost, squares) in
            costs.zip(self.squares_from(start, last).windows(BLOCK_VECTORS * lanes))
        {
            let cost = T::splat(simd, cost);
            for (vector, best) in best.iter_mut().enumerate() {
                *best = T::least(
                    simd,
                    *best,
                    T::plus(simd, cost, T::load::<S>(&squares[vector * lanes..])),
                );
            }
        }
        best
    }
}

struct Solve<'a, T> {
    solver: &'a mut LineSolver<T>,
    line: &'a mut [T],
}

impl<T: Real> WithSimd for Solve<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { solver, line } = self;
        if !solver.split(line) {
            return;
        }
        let block = BLOCK_VECTORS * T::lanes::<S>();
        solver.find_anchors(simd, line, block);
        for (index, pixels) in line.chunks_mut(block).enumerate() {
            let (mut first, mut last) =
                solver.between(solver.anchors[index], solver.anchors[index + 1]);
            let inside = pixels.iter().filter(|&&value| value > T::zero()).count();
            if inside > 0 && inside < pixels.len() {
                (first, last) =
                    (first.min(index * block), last.max(index * block + pixels.len() - 1));
            }
            let range = (first, last);
            // A pixel's least total as one of the other kind is zero, so the difference is its own, signed.
            let mut signed = [T::splat(simd, T::zero()); BLOCK_VECTORS];
            if inside > 0 {
                signed = solver.block_minima(simd, index * block, true, range);
            }
            if inside < pixels.len() {
                let outside = solver.block_minima(simd, index * block, false, range);
                for (signed, outside) in signed.iter_mut().zip(outside) {
                    *signed = T::minus(simd, *signed, outside);
                }
            }
            let signed: &[T] = bytemuck::cast_slice(&signed);
            if pixels.len() == block {
                pixels[..block].copy_from_slice(signed);
            } else {
                pixels.copy_from_slice(&signed[..pixels.len()]);
            }
        }
    }
}
