//! Shapes as a few scores: the principal components of their cosine coefficients.

use levelset_dct::{Descriptor, Frame, Scratch};
use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, s};
use shape_numerics::{Keep, Pca, matmul};

use crate::Error;

/// Enough to redraw a training shape with its thin parts.
const KEEP: Keep = Keep::VarianceUpTo { share: 0.998, components: 128 };

#[derive(Debug, Clone)]
pub(crate) struct Basis {
    pub descriptor: Descriptor,
    pub mean: Array1<f32>,
    /// Orthogonal rows, all of the length at which the training scores' variances sum to 1.
    pub components: Array2<f32>,
}

impl Basis {
    /// The basis of rows of coefficients, and their scores.
    pub(crate) fn fit(
        descriptor: Descriptor,
        coefficients: ArrayView2<'_, f64>,
    ) -> Result<(Self, Array2<f64>), Error> {
        /// Shapes whose level sets differ by less than this, summed over the grid, are one shape.
        const LEAST_SPREAD: f64 = 1e-2;
        let pca = Pca::fit(coefficients, KEEP)?;
        let spread = pca.total_variance().sqrt();
        if spread < LEAST_SPREAD {
            return Err(Error::TooFewShapes);
        }
        let mean = pca.mean().mapv(|value| value as f32);
        let components = pca.components().mapv(|value| (value * spread) as f32);
        Ok((Self { descriptor, mean, components }, pca.project(coefficients) / spread))
    }

    pub(crate) fn frame(&self) -> &Frame {
        self.descriptor.frame()
    }

    /// The level that the squashed distance tends to, far inside a shape.
    pub(crate) fn depth(&self) -> f32 {
        self.frame().squash.unwrap_or(self.frame().radius) as f32
    }

    pub(crate) fn scores(&self, coefficients: ArrayView2<'_, f32>) -> Array1<f32> {
        let first = self.components.row(0);
        self.components.dot(&(&coefficients.flatten() - &self.mean)) / first.dot(&first)
    }

    /// The level set of the leading scores. With none, that of the mean shape.
    pub(crate) fn level_set(&self, scores: ArrayView1<'_, f32>) -> Result<Array2<f32>, Error> {
        let coefficients = self.coefficients(scores.insert_axis(Axis(0))) + &self.mean;
        Ok(self.images(coefficients)?.remove_axis(Axis(0)))
    }

    /// How the level set changes with each row of changes to the leading scores.
    pub(crate) fn changes(&self, scores: ArrayView2<'_, f32>) -> Result<Array3<f32>, Error> {
        self.images(self.coefficients(scores))
    }

    fn coefficients(&self, scores: ArrayView2<'_, f32>) -> Array2<f32> {
        matmul(scores, self.components.slice(s![..scores.ncols(), ..]))
    }

    fn images(&self, coefficients: Array2<f32>) -> Result<Array3<f32>, Error> {
        let Frame { rows, columns, harmonics, .. } = *self.frame();
        let (mut images, mut scratch) =
            (Array3::zeros((coefficients.nrows(), rows, columns)), Scratch::default());
        for (row, image) in coefficients.outer_iter().zip(images.outer_iter_mut()) {
            let row = row.into_shape_with_order(harmonics).map_err(|_| Error::Inconsistent)?;
            self.descriptor.dct().inverse_into(row, image, &mut scratch)?;
        }
        Ok(images)
    }
}
