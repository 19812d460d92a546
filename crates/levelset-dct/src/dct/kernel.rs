//! The product of many lines with a folded basis.
//!
//! Neighbouring lines are taken a strip at a time, so that folding and multiplying are the same
//! whole-vector operations for every layout.

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pulp::{Arch, Simd, WithSimd, bytemuck};

use super::axis::{Direction, Pass};
use super::basis::{Block, FoldedBasis, MAX_OUTPUTS};
use super::grown;
use super::prefetch::{CACHE_LINE, Prefetcher};
use super::strip::{self, Row};
use crate::real::Real;

/// The largest slice that can wait in the second-level cache while the one before it is worked on.
const PREFETCHED_SLICE_BYTES: usize = 256 << 10;

/// Evaluates `$body` with `$outputs` as the constant number of a block's outputs, so that its sums stay in registers.
macro_rules! with_outputs {
    ($block:expr, $outputs:ident => $body:expr) => {
        with_outputs!($block, $outputs => $body; 1 2 3 4 5)
    };
    ($block:expr, $outputs:ident => $body:expr; $($count:literal)*) => {
        match $block.outputs.len() {
            $($count => { const $outputs: usize = $count; $body })*
            _ => { const $outputs: usize = MAX_OUTPUTS; $body }
        }
    };
}

pub(super) fn multiply<T: Real>(basis: &FoldedBasis<T>, pass: Pass<'_, T>, buffer: &mut Vec<T>) {
    Arch::new().dispatch(Multiply { basis, pass, buffer });
}

struct Multiply<'a, 'b, T> {
    basis: &'a FoldedBasis<T>,
    pass: Pass<'b, T>,
    buffer: &'a mut Vec<T>,
}

impl<T: Real> WithSimd for Multiply<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { basis, pass: Pass { direction, from, mut to, is_stacked }, buffer } = self;
        let width = strip::width::<T, S>();
        let size = width * (basis.length + basis.places.len());
        let buffer = grown(buffer, size + CACHE_LINE);
        let aligned = buffer.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        let (pixels, harmonics) =
            bytemuck::cast_slice_mut(&mut buffer[aligned..][..size]).split_at_mut(basis.length);
        let mut kernel = Kernel { simd, basis, pixels, harmonics };
        let slice = basis.length * from.ncols();
        let next_slice = is_stacked && slice * size_of::<T>() <= PREFETCHED_SLICE_BYTES;
        let strips =
            from.axis_chunks_iter(Axis(1), width).zip(to.axis_chunks_iter_mut(Axis(1), width));
        for (index, (from, to)) in strips.enumerate() {
            let [large, small] = match direction {
                Direction::Forward => [from.view(), to.view()],
                Direction::Inverse => [to.view(), from.view()],
            };
            let ahead = if next_slice {
                Prefetcher::next_slice(small, index, width).finish::<S>();
                Prefetcher::next_slice(large, index, width)
            } else {
                Prefetcher::next_strip(large)
            };
            match direction {
                Direction::Forward => kernel.forward(from, to, ahead),
                Direction::Inverse => kernel.inverse(from, to, ahead),
            }
        }
    }
}

/// A basis and the packed rows of one strip.
struct Kernel<'a, T: Real, S: Simd> {
    simd: S,
    basis: &'a FoldedBasis<T>,
    pixels: &'a mut [Row<T, S>],
    harmonics: &'a mut [Row<T, S>],
}

impl<T: Real, S: Simd> Kernel<'_, T, S> {
    #[inline(always)]
    fn forward(
        &mut self,
        from: ArrayView2<'_, T>,
        to: ArrayViewMut2<'_, T>,
        mut ahead: Prefetcher,
    ) {
        let (simd, basis) = (self.simd, self.basis);
        let mut folds = &basis.folds[..];
        if let [length, inner @ ..] = folds
            && strip::has_whole_rows::<T, S>(from)
        {
            // The first fold reads the array itself, which saves a pass.
            self.pixels[length / 2] = strip::read_row::<T, S>(from, length / 2);
            let (upper, lower) = from.split_at(Axis(0), length / 2);
            let (left, right) = self.pixels.split_at_mut(length / 2);
            let (count, rest) = (left.len().min(upper.nrows()), right.len());
            // Checking the sizes once here takes their checks out of the loop.
            assert!(
                lower.nrows() == rest
                    && count <= rest
                    && strip::has_whole_rows::<T, S>(upper)
                    && strip::has_whole_rows::<T, S>(lower)
            );
            for row in 0..count {
                let pair = [
                    strip::read_row::<T, S>(lower, rest - 1 - row),
                    strip::read_row::<T, S>(upper, row),
                ];
                [left[row], right[rest - 1 - row]] = sum_and_difference::<T, S>(simd, pair);
            }
            folds = inner;
        } else {
            strip::pack::<T, S>(from, self.pixels);
        }
        for &part in folds {
            for (left, right) in mirrored_pairs(&mut self.pixels[..part]) {
                [*left, *right] = sum_and_difference::<T, S>(simd, [*right, *left]);
            }
        }
        for block in &basis.forward {
            let to = &mut self.harmonics[block.outputs.clone()];
            with_outputs!(block, N => to.copy_from_slice(&weighted_sums::<T, S, N>(simd, block, self.pixels, &mut ahead)));
        }
        let in_order = &mut self.pixels[..basis.places.len()];
        for (row, &place) in in_order.iter_mut().zip(&basis.places) {
            *row = self.harmonics[place];
        }
        strip::unpack::<T, S>(in_order, to);
    }

    /// Unfolds each block's sums while they are in registers. The last fold writes to the array itself, a few rows
    /// at a time, so that the stores drain while the next block multiplies.
    #[inline(always)]
    fn inverse(
        &mut self,
        from: ArrayView2<'_, T>,
        mut to: ArrayViewMut2<'_, T>,
        mut ahead: Prefetcher,
    ) {
        let (simd, basis, length) = (self.simd, self.basis, self.pixels.len());
        let in_order = &mut self.pixels[..basis.places.len()];
        strip::pack::<T, S>(from, in_order);
        for (row, &place) in in_order.iter().zip(&basis.places) {
            self.harmonics[place] = *row;
        }
        let direct = !basis.folds.is_empty()
            && strip::has_whole_rows::<T, S>(to.view())
            && to.nrows() == length;
        let (inner, outer) = basis
            .inverse
            .split_at(basis.inverse.partition_point(|block| !direct || block.fold != Some(length)));
        for block in inner {
            with_outputs!(block, N => {
                let sums = weighted_sums::<T, S, N>(simd, block, self.harmonics, &mut ahead);
                if let Some(part) = block.fold {
                    let (left, right) = self.pixels.split_at_mut(block.outputs.start);
                    let (left, right) = (&mut left[part - block.outputs.end..][..N], &mut right[..N]);
                    for output in 0..N {
                        let mirror = &mut left[N - 1 - output];
                        [right[output], *mirror] = sum_and_difference::<T, S>(simd, [*mirror, sums[output]]);
                    }
                } else {
                    self.pixels[block.outputs.start..][..N].copy_from_slice(&sums);
                }
            });
        }
        if !direct {
            return strip::unpack::<T, S>(self.pixels, to);
        }
        strip::write_row::<T, S>(&mut to, length / 2, self.pixels[length / 2]);
        for block in outer {
            with_outputs!(block, N => {
                let sums = weighted_sums::<T, S, N>(simd, block, self.harmonics, &mut ahead);
                let first = length - block.outputs.end;
                let left = &self.pixels[first..][..N];
                for output in 0..N {
                    let [sum, difference] = sum_and_difference::<T, S>(simd, [left[N - 1 - output], sums[output]]);
                    strip::write_row::<T, S>(&mut to, block.outputs.start + output, sum);
                    strip::write_row::<T, S>(&mut to, first + N - 1 - output, difference);
                }
            });
        }
    }
}

#[inline(always)]
fn mirrored_pairs<R>(rows: &mut [R]) -> impl Iterator<Item = (&mut R, &mut R)> {
    let (left, right) = rows.split_at_mut(rows.len() / 2);
    left.iter_mut().zip(right.iter_mut().rev())
}

#[inline(always)]
fn sum_and_difference<T: Real, S: Simd>(simd: S, [a, b]: [Row<T, S>; 2]) -> [Row<T, S>; 2] {
    [
        [T::plus(simd, a[0], b[0]), T::plus(simd, a[1], b[1])],
        [T::minus(simd, a[0], b[0]), T::minus(simd, a[1], b[1])],
    ]
}

#[inline(always)]
fn weighted_sums<T: Real, S: Simd, const OUTPUTS: usize>(
    simd: S,
    block: &Block<T>,
    inputs: &[Row<T, S>],
    ahead: &mut Prefetcher,
) -> [Row<T, S>; OUTPUTS] {
    let mut sums = [[T::splat(simd, T::zero()); 2]; OUTPUTS];
    for (row, weights) in
        inputs[block.inputs.clone()].iter().zip(block.weights.as_chunks::<OUTPUTS>().0)
    {
        ahead.step::<S>();
        for (sum, &weight) in sums.iter_mut().zip(weights) {
            let weight = T::splat(simd, weight);
            *sum = [
                T::times_plus(simd, weight, row[0], sum[0]),
                T::times_plus(simd, weight, row[1], sum[1]),
            ];
        }
    }
    sums
}
