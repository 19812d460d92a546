//! The posterior and its derivatives at one point.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use pulp::{Arch, Simd, WithSimd};
use shape_numerics::matmul;

use crate::Gp;

/// A [`Gp`] at one point, from [`Gp::at`]. Its methods share the point's kernel values.
#[derive(Debug, Clone)]
pub struct Local<'a> {
    gp: &'a Gp,
    /// The point in length scales.
    scaled: Array1<f64>,
    /// One column: the correlation with each centre.
    correlations: Array2<f64>,
}

impl<'a> Local<'a> {
    pub(crate) fn new(gp: &'a Gp, point: ArrayView1<'_, f64>) -> Self {
        let scaled = &point / &gp.mean.length_scales;
        let mut correlations = vec![0.0; gp.mean.points.len()];
        gp.mean.points.correlate(scaled.view(), &mut correlations);
        Self { gp, scaled, correlations: Array1::from(correlations).insert_axis(Axis(1)) }
    }

    /// The posterior mean of each output.
    pub fn mean(&self) -> Array1<f64> {
        let mean = &self.gp.mean;
        matmul(mean.weights.t(), self.correlations.view()).remove_axis(Axis(1)) + &mean.offset
    }

    /// The derivatives of the mean: a row for each output and a column for each input dimension.
    pub fn mean_jacobian(&self) -> Array2<f64> {
        matmul(self.gp.mean.weights.t(), self.correlation_slopes().t())
    }

    /// The posterior variance, without the noise. It is always positive.
    pub fn variance(&self) -> f64 {
        self.sum_variance(None)
    }

    /// The variance and its gradient.
    pub fn variance_with_gradient(&self) -> (f64, Array1<f64>) {
        let mut per_centre = vec![0.0; self.correlations.len()];
        let variance = self.sum_variance(Some(&mut per_centre));
        let gradient = self.correlation_slopes().dot(&Array1::from(per_centre));
        (variance, gradient * (2.0 * self.gp.hyperparameters.variance))
    }

    fn sum_variance(&self, mut half_slopes: Option<&mut [f64]>) -> f64 {
        let vector = self.correlations.as_slice().expect("the column is contiguous");
        let terms = self.gp.variance_factors().map(|(sign, factor)| {
            Arch::new().dispatch(QuadraticForm {
                sign,
                factor,
                vector,
                half_slopes: half_slopes.as_deref_mut(),
            })
        });
        self.gp.variance_from(1.0 + terms.sum::<f64>())
    }

    /// `Jᵀ direction` for the mean's Jacobian `J`, without forming it.
    pub(crate) fn mean_gradient(&self, direction: ArrayView1<'_, f64>) -> Array1<f64> {
        let per_centre = matmul(self.gp.mean.weights.view(), direction.insert_axis(Axis(1)));
        self.correlation_slopes().dot(&per_centre.column(0))
    }

    /// The derivative of each correlation (a column) along each input dimension (a row).
    fn correlation_slopes(&self) -> Array2<f64> {
        let mean = &self.gp.mean;
        let mut slopes = mean.points.coordinates().to_owned();
        for (dimension, mut row) in slopes.rows_mut().into_iter().enumerate() {
            let (here, per_unit) = (self.scaled[dimension], mean.length_scales[dimension].recip());
            row.zip_mut_with(&self.correlations.column(0), |x, c| *x = (*x - here) * per_unit * c);
        }
        slopes
    }
}

/// `sign ‖F v‖²` for a row-major lower triangle `F`. Half its gradient in `v` is added up in the
/// same pass, since the time goes to fetching `F` from memory.
struct QuadraticForm<'a> {
    sign: f64,
    factor: &'a Array2<f64>,
    vector: &'a [f64],
    half_slopes: Option<&'a mut [f64]>,
}

impl WithSimd for QuadraticForm<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> f64 {
        let rows = self
            .factor
            .as_slice()
            .expect("the factor is row-major")
            .chunks_exact(self.vector.len());
        let mut total = 0.0;
        for (index, row) in rows.enumerate() {
            let row = &row[..=index];
            let product = dot(simd, row, &self.vector[..=index]);
            total += product * product;
            if let Some(slopes) = &mut self.half_slopes {
                let scale = self.sign * product;
                for (slope, value) in slopes.iter_mut().zip(row) {
                    *slope += scale * value;
                }
            }
        }
        self.sign * total
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_tail), (b, b_tail)) = (S::as_simd_f64s(a), S::as_simd_f64s(b));
    // Swapping two sums lets each multiply-add start before the last has ended.
    let (mut this, mut next) = (simd.splat_f64s(0.0), simd.splat_f64s(0.0));
    for (&a, &b) in a.iter().zip(b) {
        (this, next) = (next, simd.mul_add_e_f64s(a, b, this));
    }
    let tail: f64 = a_tail.iter().zip(b_tail).map(|(a, b)| a * b).sum();
    simd.reduce_sum_f64s(simd.add_f64s(this, next)) + tail
}
