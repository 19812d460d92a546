//! The GP-LVM of one set of rows.

use ndarray::{Array2, ArrayView2};
use shape_numerics::{Observer, unobserved};

use crate::{Error, Gp, LatentSpace, Options, Prediction, Training, View};

/// A Gaussian process latent variable model: a low-dimensional point for each row of the data, and
/// a [`Gp`] from those points back to the rows.
///
/// Training minimises `½ (D ln det K + tr K⁻¹ Y Yᵀ + n D ln 2π)` over the latents and the
/// hyperparameters, for `n` centred rows `Y` of `D` columns and the latents' kernel matrix `K`.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Gplvm(LatentSpace);

impl Gplvm {
    /// Learns a latent point for each row of `data`.
    ///
    /// # Errors
    /// If the data is empty or not finite, its rows are all alike, or an option is out of range.
    pub fn fit(data: ArrayView2<'_, f64>, options: &Options) -> Result<Self, Error> {
        Self::fit_with_progress(data, options, &unobserved)
    }

    /// [`fit`](Self::fit), reporting each step to an observer that may cancel.
    pub fn fit_with_progress(
        data: ArrayView2<'_, f64>,
        options: &Options,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        LatentSpace::fit(&[View::new(data, 1.0)], options, observer).map(Self)
    }

    /// The latent point of each training row.
    pub fn latents(&self) -> ArrayView2<'_, f64> {
        self.0.latents()
    }

    /// The latent dimensions: those asked for, or as many as the data bears.
    pub fn dimensions(&self) -> usize {
        self.latents().ncols()
    }

    /// The process from latent points to rows, with its derivatives and hyperparameters.
    pub fn gp(&self) -> &Gp {
        &self.0.views()[0]
    }

    /// How training went. `None` for a loaded model.
    pub fn training(&self) -> Option<&Training> {
        self.0.training()
    }

    /// The row, and its variance, at each latent point.
    ///
    /// # Errors
    /// If the points have the wrong length or are not finite.
    pub fn decode(&self, latents: ArrayView2<'_, f64>) -> Result<Prediction, Error> {
        self.gp().predict(latents)
    }

    /// The latent point of each row: the training latent for a training row, and otherwise the
    /// back-constraint's value or, without one, the point where the row is most likely.
    ///
    /// # Errors
    /// If the rows have the wrong length or are not finite.
    pub fn encode(&self, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.0.encode(0, rows)
    }
}
