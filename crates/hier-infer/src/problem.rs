//! Equations 4 and 8: the cost of a latent point and a pose.

use gplvm::{Gp, Local};
use ndarray::{ArrayView1, ArrayViewMut2};
use shape_numerics::LeastSquaresProblem;

use crate::Energy;

/// The energy plus the variance term, over a point that is the latent point followed by the pose.
pub(crate) struct Problem<'a> {
    shapes: &'a Gp,
    energy: &'a mut dyn Energy,
    variance_weight: f64,
    /// The process at the latest point.
    latest: Option<Local<'a>>,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(shapes: &'a Gp, energy: &'a mut dyn Energy, variance_weight: f64) -> Self {
        Self { shapes, energy, variance_weight, latest: None }
    }
}

impl LeastSquaresProblem for Problem<'_> {
    fn cost(&mut self, point: &[f64]) -> f64 {
        let (latent, pose) = point.split_at(self.shapes.input_dimensions());
        self.latest = self.shapes.at(ArrayView1::from(latent)).ok();
        let Some(local) = &self.latest else { return f64::INFINITY };
        let mut cost = self.energy.value(local.mean().view(), pose);
        if self.variance_weight > 0.0 {
            // Relative to the noise, so that the term is never negative and has no unit.
            let variance = local.variance() / self.shapes.hyperparameters().noise;
            cost += 0.5 * self.variance_weight * variance.ln_1p();
        }
        cost
    }

    fn linearise(&mut self, _: &[f64], gradient: &mut [f64], mut matrix: ArrayViewMut2<'_, f64>) {
        let Some(local) = &self.latest else { return };
        self.energy.linearise(local.mean_jacobian().view(), gradient, matrix.view_mut());
        if self.variance_weight > 0.0 {
            let (variance, slope) = local.variance_with_gradient();
            let slope = slope / (variance + self.shapes.hyperparameters().noise);
            for (row, along) in slope.iter().enumerate() {
                gradient[row] += 0.5 * self.variance_weight * along;
                for (column, across) in slope.iter().enumerate() {
                    matrix[[row, column]] += 0.5 * self.variance_weight * along * across;
                }
            }
        }
    }
}
