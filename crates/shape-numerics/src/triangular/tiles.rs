//! The loops over cache blocks and register tiles.

use std::cell::RefCell;
use std::ops::Range;

use pulp::{Arch, Simd, WithSimd};

use super::Part;
use super::pack::Factor;
use crate::Store;

/// A tile's sums, and what one step reads, take fifteen of the sixteen vector registers of AVX2.
const TILE_VECTORS: usize = 2;
pub(super) const TILE_COLUMNS: usize = 6;
/// Terms in one turn of the inner loop.
const UNROLLED: usize = 4;
/// Terms summed at a time, so that a strip's panel stays in the first cache.
const BLOCK_TERMS: usize = 384;
/// Rows taken at a time, so that their panels stay in the second.
const BLOCK_ROWS: usize = 96;
/// Values in a cache line, to which the panels are aligned.
const LINE: usize = 8;

thread_local! {
    /// Room for the panels, at most 3.6 MB. Fresh memory would cost more than a small product.
    static PANELS: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

/// `scale · left · rightᵀ`, stored to a part of a column-major matrix.
pub(super) struct Product<'a> {
    pub(super) left: Factor<'a>,
    pub(super) right: Factor<'a>,
    pub(super) part: Part,
    pub(super) scale: f64,
    pub(super) store: Store,
}

/// Up to [`TILE_COLUMNS`] neighbouring columns of the result.
pub(super) struct Strip<'s, 'c> {
    pub(super) first: usize,
    pub(super) columns: &'s mut [&'c mut [f64]],
}

impl Product<'_> {
    pub(super) fn compute(&self, strips: &mut [Strip<'_, '_>]) {
        PANELS.with_borrow_mut(|panels| {
            let size = (BLOCK_ROWS + strips.len() * TILE_COLUMNS) * self.stride();
            panels.resize(panels.len().max(size + LINE), 0.0);
            let skipped = panels.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
            Arch::new().dispatch(Task { product: self, strips, panels: &mut panels[skipped..] });
        });
    }

    /// The entries from one panel to the next. The spare one keeps them out of each other's cache sets.
    #[inline(always)]
    fn stride(&self) -> usize {
        self.left.depth().min(BLOCK_TERMS) + 1
    }

    /// The rows of one column that belong to the stored part.
    #[inline(always)]
    fn stored_rows(&self, column: usize) -> Range<usize> {
        let rows = self.left.rows();
        match self.part {
            Part::Full => 0..rows,
            Part::Lower => column..rows,
            Part::Upper => 0..rows.min(column + 1),
        }
    }
}

struct Task<'t, 'a, 's, 'c> {
    product: &'t Product<'a>,
    strips: &'t mut [Strip<'s, 'c>],
    panels: &'t mut [f64],
}

impl WithSimd for Task<'_, '_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match size_of::<S::f64s>() / size_of::<f64>() {
            1 => self.run::<S, TILE_VECTORS>(simd),
            2 => self.run::<S, { 2 * TILE_VECTORS }>(simd),
            4 => self.run::<S, { 4 * TILE_VECTORS }>(simd),
            _ => self.run::<S, { 8 * TILE_VECTORS }>(simd),
        }
    }
}

impl Task<'_, '_, '_, '_> {
    /// `HEIGHT` is the number of rows in a tile.
    #[inline(always)]
    fn run<S: Simd, const HEIGHT: usize>(self, simd: S) {
        let Self { product, strips, panels } = self;
        let Product { left, right, .. } = product;
        let (rows, depth) = (left.rows(), left.depth());
        let stride = product.stride();
        let (left_panels, right_panels) = panels.split_at_mut(BLOCK_ROWS * stride);
        let (left_panels, right_panels) =
            (left_panels.as_chunks_mut::<HEIGHT>().0, right_panels.as_chunks_mut().0);

        let tops: Vec<_> = (0..rows).step_by(HEIGHT).collect();

        for base in (0..depth.max(1)).step_by(BLOCK_TERMS) {
            let terms = base..depth.min(base + BLOCK_TERMS);
            for (strip, panel) in strips.iter().zip(right_panels.chunks_mut(stride)) {
                right.pack::<TILE_COLUMNS>(strip.first, terms.clone(), panel);
            }
            for tops in tops.chunks(BLOCK_ROWS / HEIGHT) {
                for (&top, panel) in tops.iter().zip(left_panels.chunks_mut(stride)) {
                    left.pack(top, terms.clone(), panel);
                }
                for (strip, right_panel) in strips.iter_mut().zip(right_panels.chunks(stride)) {
                    let wanted = product.stored_rows(strip.first).start
                        ..product.stored_rows(strip.first + TILE_COLUMNS - 1).end;
                    let strip_terms = right.support(strip.first, TILE_COLUMNS, 0..depth);
                    for (index, &top) in tops.iter().enumerate() {
                        if top + HEIGHT <= wanted.start || top >= wanted.end {
                            continue;
                        }
                        // The block that holds a tile's first term is the one that replaces it.
                        let all = left.support(top, HEIGHT, strip_terms.clone());
                        let is_first =
                            all.start.min(depth.max(1) - 1) / BLOCK_TERMS == base / BLOCK_TERMS;
                        let store = if is_first { product.store } else { Store::Add };
                        let here = all.start.clamp(base, terms.end) - base
                            ..all.end.clamp(base, terms.end) - base;
                        if !here.is_empty() || store == Store::Replace {
                            let sums = sum_tile(
                                simd,
                                &left_panels[index * stride..][here.clone()],
                                &right_panel[here],
                            );
                            store_tile::<S, HEIGHT>(simd, product, strip, top, sums, store);
                        }
                    }
                }
            }
        }
    }
}

type Tile<S> = [[<S as Simd>::f64s; TILE_VECTORS]; TILE_COLUMNS];

#[inline(always)]
fn sum_tile<S: Simd, const HEIGHT: usize>(
    simd: S,
    left: &[[f64; HEIGHT]],
    right: &[[f64; TILE_COLUMNS]],
) -> Tile<S> {
    let mut sums = [[simd.splat_f64s(0.0); TILE_VECTORS]; TILE_COLUMNS];
    let ((left_runs, left_rest), (right_runs, right_rest)) =
        (left.as_chunks::<UNROLLED>(), right.as_chunks::<UNROLLED>());
    for (left, right) in left_runs.iter().zip(right_runs) {
        add_terms(simd, &mut sums, left, right);
    }
    add_terms(simd, &mut sums, left_rest, right_rest);
    sums
}

#[inline(always)]
fn add_terms<S: Simd, const HEIGHT: usize>(
    simd: S,
    sums: &mut Tile<S>,
    left: &[[f64; HEIGHT]],
    right: &[[f64; TILE_COLUMNS]],
) {
    for (left, right) in left.iter().zip(right) {
        let left = S::as_simd_f64s(left).0;
        for (sums, &factor) in sums.iter_mut().zip(right) {
            let factor = simd.splat_f64s(factor);
            for (sum, &value) in sums.iter_mut().zip(left) {
                *sum = simd.mul_add_e_f64s(value, factor, *sum);
            }
        }
    }
}

#[inline(always)]
fn store_tile<S: Simd, const HEIGHT: usize>(
    simd: S,
    product: &Product<'_>,
    strip: &mut Strip<'_, '_>,
    top: usize,
    sums: Tile<S>,
    store: Store,
) {
    let scale = simd.splat_f64s(product.scale);
    for (index, (column, sums)) in strip.columns.iter_mut().zip(&sums).enumerate() {
        let wanted = product.stored_rows(strip.first + index);
        if wanted.start <= top && top + HEIGHT <= wanted.end {
            for (out, &sum) in
                S::as_mut_simd_f64s(&mut column[top..top + HEIGHT]).0.iter_mut().zip(sums)
            {
                *out = match store {
                    Store::Replace => simd.mul_f64s(sum, scale),
                    Store::Add => simd.mul_add_e_f64s(sum, scale, *out),
                };
            }
        } else {
            let sums: &[f64] = pulp::bytemuck::cast_slice(sums);
            for row in top.max(wanted.start)..wanted.end.min(top + HEIGHT) {
                let kept = if store == Store::Add { column[row] } else { 0.0 };
                column[row] = kept + product.scale * sums[row - top];
            }
        }
    }
}
