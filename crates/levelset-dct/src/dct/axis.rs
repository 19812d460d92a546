//! The transform along one axis, by whichever method is cheaper.

use std::fmt;
use std::sync::Arc;

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use rustdct::{DctPlanner, TransformType2And3};

use super::basis::{FoldedBasis, normalisation};
use super::prefetch::CACHE_LINE;
use super::{grown, kernel};
use crate::real::Real;
use crate::threads;

/// The basis wins while the harmonics, times the bytes of a value, stay under this times `log2(length)`.
const BREAK_EVEN: usize = 400;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Forward,
    Inverse,
}

/// Columns to transform, and the columns that take the results.
pub(super) struct Pass<'a, T> {
    pub(super) direction: Direction,
    pub(super) from: ArrayView2<'a, T>,
    pub(super) to: ArrayViewMut2<'a, T>,
    /// Whether these are slices of a volume, and the next pass starts where this one ends.
    pub(super) is_stacked: bool,
}

impl<'a, T> Pass<'a, T> {
    pub(super) fn new<'b: 'a>(
        direction: Direction,
        from: ArrayView2<'a, T>,
        to: ArrayViewMut2<'b, T>,
    ) -> Self {
        Self { direction, from, to: to.reborrow(), is_stacked: false }
    }
}

#[derive(Clone, Debug)]
pub(super) struct AxisPlan<T: Real> {
    pub(super) length: usize,
    pub(super) harmonics: usize,
    method: Method<T>,
}

#[derive(Clone)]
enum Method<T: Real> {
    /// A product with the kept cosines: linear in the harmonics.
    Basis(Arc<FoldedBasis<T>>),
    /// A full fast transform: logarithmic in the length.
    Fast(Arc<dyn TransformType2And3<T>>),
}

impl<T: Real> fmt::Debug for Method<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if matches!(self, Self::Basis(_)) { "Basis" } else { "Fast" })
    }
}

impl<T: Real> AxisPlan<T> {
    /// Plans for `lines` lines at a time.
    pub(super) fn new(length: usize, harmonics: usize, lines: usize) -> Self {
        // The kernel takes a cache line from each row at a time, used or not.
        let bytes = size_of::<T>().max(CACHE_LINE / lines);
        let method = if harmonics * bytes <= BREAK_EVEN * (length.ilog2() as usize).max(1) {
            Method::Basis(Arc::new(FoldedBasis::new(length, harmonics)))
        } else {
            Method::Fast(DctPlanner::new().plan_dct2(length))
        };
        Self { length, harmonics, method }
    }

    pub(super) fn run(&self, pass: Pass<'_, T>, buffer: &mut Vec<T>) {
        let lines = pass.from.ncols();
        let piece = threads::piece_length(lines, lines * self.length)
            .next_multiple_of(CACHE_LINE / size_of::<T>());
        if piece >= lines || pass.is_stacked {
            return self.run_here(pass, buffer);
        }
        let Pass { direction, from, mut to, .. } = pass;
        let pieces =
            from.axis_chunks_iter(Axis(1), piece).zip(to.axis_chunks_iter_mut(Axis(1), piece));
        threads::for_each(pieces, |(from, to)| {
            self.run_here(Pass::new(direction, from, to), &mut Vec::new())
        });
    }

    fn run_here(&self, pass: Pass<'_, T>, buffer: &mut Vec<T>) {
        match &self.method {
            Method::Basis(basis) => kernel::multiply(basis, pass, buffer),
            Method::Fast(plan) => run_fast(plan.as_ref(), pass, buffer),
        }
    }
}

fn run_fast<T: Real>(plan: &dyn TransformType2And3<T>, pass: Pass<'_, T>, buffer: &mut Vec<T>) {
    let Pass { direction, from, mut to, .. } = pass;
    let length = plan.len();
    let tile = from.ncols().min(CACHE_LINE / size_of::<T>());
    let (lines, scratch) =
        grown(buffer, tile * length + plan.get_scratch_len()).split_at_mut(tile * length);
    let scale = T::of(normalisation(1, length));
    for (from, mut to) in
        from.axis_chunks_iter(Axis(1), tile).zip(to.axis_chunks_iter_mut(Axis(1), tile))
    {
        for (column, line) in from.columns().into_iter().zip(lines.chunks_exact_mut(length)) {
            line.iter_mut().zip(column).for_each(|(value, &source)| *value = source * scale);
            line[from.nrows()..].fill(T::zero());
            // `rustdct` leaves out the first harmonic's own weight, and halves it in type III.
            if direction == Direction::Forward {
                plan.process_dct2_with_scratch(line, scratch);
                line[0] *= T::FRAC_1_SQRT_2();
            } else {
                line[0] *= T::SQRT_2();
                plan.process_dct3_with_scratch(line, scratch);
            }
        }
        for (column, line) in to.columns_mut().into_iter().zip(lines.chunks_exact(length)) {
            column.into_iter().zip(line).for_each(|(value, &source)| *value = source);
        }
    }
}
