//! The product of many lines with a folded basis.
//!
//! Neighbouring lines are packed into a strip two vectors wide, so that folding and multiplying are
//! the same whole-vector operations for every layout and for both directions.

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pulp::bytemuck;
use pulp::{Arch, Simd, WithSimd};

use super::axis::Direction;
use super::basis::{Block, FoldedBasis};
use super::grown;
use crate::real::Real;

/// Strips that are packed together, so that each visit to a row uses several cache lines of it.
const PANEL_STRIPS: usize = 8;

const CACHE_LINE: usize = 64;

/// One row of a strip.
type Row<T, S> = [<T as crate::real::sealed::Lanes>::Vector<S>; 2];

/// Transforms each column of `from` into that of `to`.
pub(super) fn multiply<T: Real>(
    basis: &FoldedBasis<T>,
    direction: Direction,
    from: ArrayView2<'_, T>,
    to: ArrayViewMut2<'_, T>,
    buffer: &mut Vec<T>,
) {
    Arch::new().dispatch(Multiply {
        basis,
        direction,
        from: from.reborrow(),
        to: to.reborrow(),
        buffer,
    });
}

struct Multiply<'a, T> {
    basis: &'a FoldedBasis<T>,
    direction: Direction,
    from: ArrayView2<'a, T>,
    to: ArrayViewMut2<'a, T>,
    buffer: &'a mut Vec<T>,
}

impl<T: Real> WithSimd for Multiply<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { basis, direction, from, mut to, buffer } = self;
        let width = 2 * T::lanes::<S>();
        let strips = PANEL_STRIPS.min(from.ncols().div_ceil(width));
        // An odd number of rows keeps the strips of a panel in different cache sets.
        let (pixel_rows, harmonic_rows) = (basis.length | 1, basis.places.len() | 1);
        let size = strips * width * (pixel_rows + harmonic_rows);
        let buffer = grown(buffer, size + CACHE_LINE);
        let aligned = buffer.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        let (pixels, harmonics) =
            buffer[aligned..][..size].split_at_mut(strips * width * pixel_rows);
        let panels = from.axis_chunks_iter(Axis(1), strips * width);
        for (from, to) in panels.zip(to.axis_chunks_iter_mut(Axis(1), strips * width)) {
            match direction {
                Direction::Forward => pack(from, pixels, width, pixel_rows, |row| row),
                Direction::Inverse => {
                    pack(from, harmonics, width, harmonic_rows, |row| basis.places[row])
                }
            }
            let pixel_strips =
                bytemuck::cast_slice_mut::<T, Row<T, S>>(pixels).chunks_exact_mut(pixel_rows);
            let harmonic_strips =
                bytemuck::cast_slice_mut::<T, Row<T, S>>(harmonics).chunks_exact_mut(harmonic_rows);
            for (pixels, harmonics) in
                pixel_strips.zip(harmonic_strips).take(from.ncols().div_ceil(width))
            {
                transform_strip(simd, basis, direction, pixels, harmonics);
            }
            match direction {
                Direction::Forward => {
                    unpack(harmonics, to, width, harmonic_rows, |row| basis.places[row])
                }
                Direction::Inverse => unpack(pixels, to, width, pixel_rows, |row| row),
            }
        }
    }
}

/// Copies `from` into strips of `width` columns and `rows` rows, each row to its `place`. Columns past
/// the end keep what they held: lanes never mix, and those are not unpacked.
#[inline(always)]
fn pack<T: Real>(
    from: ArrayView2<'_, T>,
    strips: &mut [T],
    width: usize,
    rows: usize,
    place: impl Fn(usize) -> usize,
) {
    if from.stride_of(Axis(1)) == 1 {
        for (row, values) in from.outer_iter().enumerate() {
            let chunks = values.to_slice().expect("contiguous rows").chunks_exact(width);
            let (rest, mut at) = (chunks.remainder(), place(row) * width);
            for chunk in chunks {
                strips[at..at + width].copy_from_slice(chunk);
                at += rows * width;
            }
            if !rest.is_empty() {
                strips[at..at + rest.len()].copy_from_slice(rest);
            }
        }
    } else {
        for (column, values) in from.axis_iter(Axis(1)).enumerate() {
            let strip = &mut strips[column / width * rows * width..][..rows * width];
            for (row, &value) in values.to_slice().expect("contiguous columns").iter().enumerate() {
                strip[place(row) * width + column % width] = value;
            }
        }
    }
}

/// The reverse of [`pack`].
#[inline(always)]
fn unpack<T: Real>(
    strips: &[T],
    mut to: ArrayViewMut2<'_, T>,
    width: usize,
    rows: usize,
    place: impl Fn(usize) -> usize,
) {
    if to.stride_of(Axis(1)) == 1 {
        for (row, values) in to.outer_iter_mut().enumerate() {
            let mut chunks = values.into_slice().expect("contiguous rows").chunks_exact_mut(width);
            let mut at = place(row) * width;
            for chunk in &mut chunks {
                chunk.copy_from_slice(&strips[at..at + width]);
                at += rows * width;
            }
            let rest = chunks.into_remainder();
            if !rest.is_empty() {
                rest.copy_from_slice(&strips[at..at + rest.len()]);
            }
        }
    } else {
        for (column, values) in to.axis_iter_mut(Axis(1)).enumerate() {
            let strip = &strips[column / width * rows * width..][..rows * width];
            for (row, value) in
                values.into_slice().expect("contiguous columns").iter_mut().enumerate()
            {
                *value = strip[place(row) * width + column % width];
            }
        }
    }
}

#[inline(always)]
fn transform_strip<T: Real, S: Simd>(
    simd: S,
    basis: &FoldedBasis<T>,
    direction: Direction,
    pixels: &mut [Row<T, S>],
    harmonics: &mut [Row<T, S>],
) {
    if direction == Direction::Forward {
        for &part in &basis.folds {
            for (left, right) in mirrored_pairs(&mut pixels[..part]) {
                (*left, *right) = sum_and_difference::<T, S>(simd, *right, *left);
            }
        }
        apply(simd, &basis.forward, pixels, harmonics);
    } else {
        apply(simd, &basis.inverse, harmonics, pixels);
        for &part in basis.folds.iter().rev() {
            for (left, right) in mirrored_pairs(&mut pixels[..part]) {
                (*right, *left) = sum_and_difference::<T, S>(simd, *left, *right);
            }
        }
    }
}

#[inline(always)]
fn mirrored_pairs<R>(rows: &mut [R]) -> impl Iterator<Item = (&mut R, &mut R)> {
    let (left, right) = rows.split_at_mut(rows.len() / 2);
    left.iter_mut().zip(right.iter_mut().rev())
}

#[inline(always)]
fn sum_and_difference<T: Real, S: Simd>(
    simd: S,
    a: Row<T, S>,
    b: Row<T, S>,
) -> (Row<T, S>, Row<T, S>) {
    (
        [T::plus(simd, a[0], b[0]), T::plus(simd, a[1], b[1])],
        [T::minus(simd, a[0], b[0]), T::minus(simd, a[1], b[1])],
    )
}

#[inline(always)]
fn apply<T: Real, S: Simd>(simd: S, blocks: &[Block<T>], from: &[Row<T, S>], to: &mut [Row<T, S>]) {
    for block in blocks {
        let (from, to) = (&from[block.inputs.clone()], &mut to[block.outputs.clone()]);
        match to.len() {
            1 => weighted_sums::<T, S, 1>(simd, &block.weights, from, to),
            2 => weighted_sums::<T, S, 2>(simd, &block.weights, from, to),
            3 => weighted_sums::<T, S, 3>(simd, &block.weights, from, to),
            4 => weighted_sums::<T, S, 4>(simd, &block.weights, from, to),
            5 => weighted_sums::<T, S, 5>(simd, &block.weights, from, to),
            _ => {
                weighted_sums::<T, S, { super::basis::MAX_OUTPUTS }>(simd, &block.weights, from, to)
            }
        }
    }
}

#[inline(always)]
fn weighted_sums<T: Real, S: Simd, const OUTPUTS: usize>(
    simd: S,
    weights: &[T],
    from: &[Row<T, S>],
    to: &mut [Row<T, S>],
) {
    let mut sums = [[T::splat(simd, T::zero()); 2]; OUTPUTS];
    for (row, weights) in from.iter().zip(weights.as_chunks::<OUTPUTS>().0) {
        for (sum, &weight) in sums.iter_mut().zip(weights) {
            let weight = T::splat(simd, weight);
            *sum = [
                T::times_plus(simd, weight, row[0], sum[0]),
                T::times_plus(simd, weight, row[1], sum[1]),
            ];
        }
    }
    to.copy_from_slice(&sums);
}
