//! The RBF correlation `exp(−½ ‖x − x′‖²)` between points measured in length scales, and its gradient.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis, ShapeBuilder};
use pulp::{Arch, Simd, WithSimd};
use rayon::prelude::*;
use shape_numerics::exp_in_place;

use crate::rows::squared_distance;

/// Fewer points than this are not worth waking other threads for.
const THREADED_POINTS: usize = 400;
/// Fixed, so that the sum does not depend on the thread count.
const GRADIENT_TASKS: usize = 16;
/// Vectors of distances summed at once, to hide the latency of each.
const RUN: usize = 4;
/// Exponents stop here. The correlation is then far below round-off, yet its powers stay clear of
/// the subnormal numbers that slow a factorisation.
const LOWEST_EXPONENT: f64 = -70.0;

/// Points divided by the length scales. Each dimension is one contiguous row, for SIMD.
#[derive(Debug, Clone)]
pub(crate) struct Points(Array2<f64>);

impl Points {
    pub(crate) fn new(rows: ArrayView2<'_, f64>, length_scales: &Array1<f64>) -> Self {
        let mut scaled = rows.t().as_standard_layout().into_owned();
        scaled /= &length_scales.view().insert_axis(Axis(1));
        Self(scaled)
    }

    pub(crate) fn len(&self) -> usize {
        self.0.ncols()
    }

    /// One row for each dimension.
    pub(crate) fn coordinates(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }

    /// A gradient of zero, in the layout of the coordinates.
    pub(crate) fn zeros(&self) -> Array2<f64> {
        Array2::zeros(self.0.dim())
    }

    /// The correlations of `point` with the last `out.len()` points.
    pub(crate) fn correlate(&self, point: ArrayView1<'_, f64>, out: &mut [f64]) {
        Arch::new().dispatch(Exponents { points: self, point, out });
        exp_in_place(out);
    }

    /// The correlations with other points: a row for each of those.
    pub(crate) fn cross(&self, others: &Self) -> Array2<f64> {
        let mut matrix = Array2::zeros((others.len(), self.len()));
        for (point, row) in others.0.columns().into_iter().zip(matrix.rows_mut()) {
            self.correlate(point, contiguous(row));
        }
        matrix
    }

    /// Fills the lower triangle of a column-major matrix with the correlations among the points,
    /// plus `added` on the diagonal.
    pub(crate) fn fill_lower(&self, matrix: &mut Array2<f64>, added: f64) {
        let columns = matrix.as_slice_memory_order_mut().expect("the matrix is contiguous");
        let fill = |(index, column): (usize, &mut [f64])| {
            self.correlate(self.0.column(index), &mut column[index..]);
            column[index] += added;
        };
        if self.len() < THREADED_POINTS {
            columns.chunks_mut(self.len()).enumerate().for_each(fill);
        } else {
            columns.par_chunks_mut(self.len()).enumerate().for_each(fill);
        }
    }

    /// The gradient of `½ Σ Gᵢⱼ Cᵢⱼ`, for the correlations `C` among the points and a symmetric `G`
    /// in the lower triangle of a column-major matrix.
    pub(crate) fn symmetric_gradient(&self, slopes: &Array2<f64>) -> Array2<f64> {
        if self.len() < THREADED_POINTS {
            return self.gradient_from_columns(slopes, 0, 1);
        }
        let share = |first| self.gradient_from_columns(slopes, first, GRADIENT_TASKS);
        let shares: Vec<_> = (0..GRADIENT_TASKS).into_par_iter().map(share).collect();
        shares.iter().fold(self.zeros(), |sum, share| sum + share)
    }

    /// The part of that gradient from every `step`th column.
    fn gradient_from_columns(
        &self,
        slopes: &Array2<f64>,
        first: usize,
        step: usize,
    ) -> Array2<f64> {
        let mut gradient = self.zeros();
        let mut on_point = Array1::zeros(self.0.nrows());
        let mut scratch = vec![0.0; self.len()];
        for (index, column) in slopes.columns().into_iter().enumerate().skip(first).step_by(step) {
            let below = &column.to_slice().expect("the matrix is column-major")[index + 1..];
            on_point.fill(0.0);
            self.pull(
                self.0.column(index),
                below,
                &mut scratch,
                on_point.view_mut(),
                &mut gradient,
            );
            gradient.column_mut(index).scaled_add(1.0, &on_point);
        }
        gradient
    }

    /// The gradients of `Σ Gᵢⱼ Cᵢⱼ` for these points and for the others, where `C` is
    /// [`cross`](Self::cross) and `G` is row-major.
    pub(crate) fn cross_gradients(
        &self,
        others: &Self,
        slopes: &Array2<f64>,
    ) -> (Array2<f64>, Array2<f64>) {
        let (mut on_these, mut on_others) = (self.zeros(), others.zeros());
        let mut scratch = vec![0.0; self.len()];
        for (index, row) in slopes.rows().into_iter().enumerate() {
            let row = row.to_slice().expect("the matrix is row-major");
            self.pull(
                others.0.column(index),
                row,
                &mut scratch,
                on_others.column_mut(index),
                &mut on_these,
            );
        }
        (on_these, on_others)
    }

    /// Adds the gradients of `Σ slopeᵢ c(point, xᵢ)`, over the last `slopes.len()` points.
    /// Computing the correlations again is as quick as fetching them from memory.
    fn pull(
        &self,
        point: ArrayView1<'_, f64>,
        slopes: &[f64],
        scratch: &mut [f64],
        on_point: ArrayViewMut1<'_, f64>,
        on_points: &mut Array2<f64>,
    ) {
        let correlations = &mut scratch[..slopes.len()];
        self.correlate(point, correlations);
        Arch::new().dispatch(Pull {
            points: self,
            point,
            slopes,
            correlations,
            on_point,
            on_points,
        });
    }

    #[inline(always)]
    fn flat(&self) -> &[f64] {
        self.0.as_slice().expect("the coordinates are row-major")
    }
}

/// A square column-major matrix of zeros.
pub(crate) fn square(size: usize) -> Array2<f64> {
    Array2::zeros((size, size).f())
}

pub(crate) fn contiguous(lane: ArrayViewMut1<'_, f64>) -> &mut [f64] {
    lane.into_slice().expect("the lane is contiguous")
}

struct Exponents<'a, 'p> {
    points: &'a Points,
    point: ArrayView1<'p, f64>,
    out: &'a mut [f64],
}

impl WithSimd for Exponents<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { points, point, out } = self;
        let width = RUN * size_of::<S::f64s>() / size_of::<f64>();
        let (all, first) = (points.flat(), points.len() - out.len());
        if out.len() < width {
            for (index, out) in out.iter_mut().enumerate() {
                let squared = squared_distance(points.0.column(first + index), point);
                *out = (-0.5 * squared).max(LOWEST_EXPONENT);
            }
            return;
        }
        // The last run overlaps the one before, rather than leave a remainder.
        let last = out.len() - width;
        for start in (0..out.len()).step_by(width).map(|start| start.min(last)) {
            let mut sums = [simd.splat_f64s(0.0); RUN];
            for (dimension, &centre) in point.iter().enumerate() {
                let xs = &all[dimension * points.len() + first + start..][..width];
                for (sum, &x) in sums.iter_mut().zip(S::as_simd_f64s(xs).0) {
                    let offset = simd.sub_f64s(x, simd.splat_f64s(centre));
                    *sum = simd.mul_add_e_f64s(offset, offset, *sum);
                }
            }
            for (out, sum) in
                S::as_mut_simd_f64s(&mut out[start..start + width]).0.iter_mut().zip(sums)
            {
                *out = simd.max_f64s(
                    simd.mul_f64s(sum, simd.splat_f64s(-0.5)),
                    simd.splat_f64s(LOWEST_EXPONENT),
                );
            }
        }
    }
}

struct Pull<'a, 'p, 'g> {
    points: &'a Points,
    point: ArrayView1<'p, f64>,
    slopes: &'a [f64],
    correlations: &'a mut [f64],
    on_point: ArrayViewMut1<'g, f64>,
    on_points: &'a mut Array2<f64>,
}

impl WithSimd for Pull<'_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let count = self.slopes.len();
        for (correlation, slope) in self.correlations.iter_mut().zip(self.slopes) {
            *correlation *= slope;
        }
        let (weights, weights_tail) = S::as_simd_f64s(self.correlations);
        let (len, first) = (self.points.len(), self.points.len() - count);
        let gradients = self.on_points.as_slice_mut().expect("the gradient is row-major");
        let rows = self.points.flat().chunks_exact(len).zip(gradients.chunks_exact_mut(len));
        for (dimension, (coordinates, gradient)) in rows.enumerate() {
            let centre = self.point[dimension];
            let (xs, xs_tail) = S::as_simd_f64s(&coordinates[first..]);
            let (out, out_tail) = S::as_mut_simd_f64s(&mut gradient[first..]);
            let (centres, mut sums) = (simd.splat_f64s(centre), simd.splat_f64s(0.0));
            for ((out, &x), &weight) in out.iter_mut().zip(xs).zip(weights) {
                let force = simd.mul_f64s(weight, simd.sub_f64s(x, centres));
                *out = simd.sub_f64s(*out, force);
                sums = simd.add_f64s(sums, force);
            }
            let mut sum = simd.reduce_sum_f64s(sums);
            for ((out, x), weight) in out_tail.iter_mut().zip(xs_tail).zip(weights_tail) {
                let force = weight * (x - centre);
                *out -= force;
                sum += force;
            }
            self.on_point[dimension] += sum;
        }
    }
}
