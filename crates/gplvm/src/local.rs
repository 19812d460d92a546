//! The posterior and its derivatives at one point.

use ndarray::{Array1, Array2, ArrayView1, Axis};
use shape_numerics::{Part, Store, matmul, triangular_matmul_into};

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
        let terms = self.gp.variance_factors().map(|(sign, factor)| {
            let rotated = times((factor.view(), Part::Lower), &self.correlations);
            sign * rotated.column(0).dot(&rotated.column(0))
        });
        self.gp.variance_from(1.0 + terms.sum::<f64>())
    }

    /// The variance and its gradient.
    pub fn variance_with_gradient(&self) -> (f64, Array1<f64>) {
        let mut share = 1.0;
        let mut per_centre = Array2::zeros(self.correlations.dim());
        for (sign, factor) in self.gp.variance_factors() {
            let rotated = times((factor.view(), Part::Lower), &self.correlations);
            share += sign * rotated.column(0).dot(&rotated.column(0));
            per_centre.scaled_add(2.0 * sign, &times((factor.t(), Part::Upper), &rotated));
        }
        let gradient = self.correlation_slopes().dot(&per_centre.column(0));
        (self.gp.variance_from(share), gradient * self.gp.hyperparameters.variance)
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

fn times(triangle: (ndarray::ArrayView2<'_, f64>, Part), column: &Array2<f64>) -> Array2<f64> {
    let mut out = Array2::zeros(column.dim());
    triangular_matmul_into(
        (out.view_mut(), Part::Full),
        triangle,
        (column.view(), Part::Full),
        1.0,
        Store::Replace,
    );
    out
}
