//! A weighted sum of RBF bumps: the form of both a posterior mean and a back-constraint.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;
use shape_numerics::matmul;

use crate::Error;
use crate::error::{check_size, check_values};
use crate::kernel::Points;

/// Inputs whose correlations are held at once.
const BLOCK_ROWS: usize = 256;

/// The function `offset + Σᵢ c(x, centreᵢ) weightsᵢ`.
#[derive(Debug, Clone)]
pub(crate) struct Expansion {
    pub(crate) centres: Array2<f64>,
    pub(crate) length_scales: Array1<f64>,
    /// The centres in length scales.
    pub(crate) points: Points,
    /// A row for each centre.
    pub(crate) weights: Array2<f64>,
    pub(crate) offset: Array1<f64>,
}

impl Expansion {
    pub(crate) fn new(
        centres: Array2<f64>,
        length_scales: Array1<f64>,
        weights: Array2<f64>,
        offset: Array1<f64>,
    ) -> Self {
        let points = Points::new(centres.view(), &length_scales);
        Self { centres, length_scales, points, weights, offset }
    }

    pub(crate) fn check_inputs(&self, inputs: ArrayView2<'_, f64>) -> Result<(), Error> {
        check_size("input dimensions", self.centres.ncols(), inputs.ncols())?;
        check_values("inputs", inputs)
    }

    /// The value at each row of `inputs`.
    pub(crate) fn values(&self, inputs: ArrayView2<'_, f64>) -> Array2<f64> {
        self.values_and(inputs, |_| ()).0
    }

    /// The values, and what `more` makes of the correlations of each block of rows.
    pub(crate) fn values_and<T: Send>(
        &self,
        inputs: ArrayView2<'_, f64>,
        more: impl Fn(&Array2<f64>) -> T + Sync,
    ) -> (Array2<f64>, Vec<T>) {
        let mut values = Array2::zeros((inputs.nrows(), self.offset.len()));
        let blocks = inputs.axis_chunks_iter(Axis(0), BLOCK_ROWS);
        let blocks: Vec<_> = blocks.zip(values.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS)).collect();
        let extras = blocks.into_par_iter().map(|(block, mut out)| {
            let correlations = self.points.cross(&Points::new(block, &self.length_scales));
            out.assign(&(matmul(correlations.view(), self.weights.view()) + &self.offset));
            more(&correlations)
        });
        let extras = extras.collect();
        (values, extras)
    }
}
