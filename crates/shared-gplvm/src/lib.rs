#![doc = include_str!("../README.md")]

use gplvm::LatentSpace;
pub use gplvm::{
    Error, Gp, LengthScales, Observer, Options, Prediction, Progress, StopReason, Training, View,
    unobserved,
};
pub use ndarray;
use ndarray::{Array2, ArrayView2};

/// One latent point for each sample, and a Gaussian process from those points to each view.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct SharedGplvm(LatentSpace);

impl SharedGplvm {
    /// Learns the space from views whose rows are the same samples in the same order.
    ///
    /// # Errors
    /// If a view is empty or not finite, the views differ in their number of rows, all rows are
    /// alike, or a weight or option is out of range.
    pub fn fit(views: &[View<'_>], options: &Options) -> Result<Self, Error> {
        Self::fit_with_progress(views, options, &unobserved)
    }

    /// [`fit`](Self::fit), reporting each step to an observer that may cancel.
    pub fn fit_with_progress(
        views: &[View<'_>],
        options: &Options,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        LatentSpace::fit(views, options, observer).map(Self)
    }

    /// The latent point of each training sample.
    pub fn latents(&self) -> ArrayView2<'_, f64> {
        self.0.latents()
    }

    /// The latent dimensions: those asked for, or as many as the data bears.
    pub fn dimensions(&self) -> usize {
        self.latents().ncols()
    }

    /// The process from the latent space to each view, in the order of training.
    pub fn views(&self) -> &[Gp] {
        self.0.views()
    }

    /// The process from the latent space to one view.
    ///
    /// # Panics
    /// If there is no such view, like indexing [`views`](Self::views).
    pub fn view(&self, view: usize) -> &Gp {
        &self.views()[view]
    }

    /// How training went. `None` for a loaded model.
    pub fn training(&self) -> Option<&Training> {
        self.0.training()
    }

    /// The latent point of each row, seen in one view alone.
    ///
    /// A back-constrained view is mapped directly. Otherwise a training row gets its training
    /// latent, and any other the point where it is most likely.
    ///
    /// # Errors
    /// If there is no such view, or the rows have the wrong length or are not finite.
    pub fn encode(&self, view: usize, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.0.encode(view, rows)
    }

    /// What rows of the view `from` look like in the view `to`. Where a row has several
    /// explanations this is one of them, never their average. The variance is that of `to` at the
    /// encoded point.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode).
    pub fn predict(
        &self,
        from: usize,
        to: usize,
        rows: ArrayView2<'_, f64>,
    ) -> Result<Prediction, Error> {
        self.0.view(to)?.predict(self.encode(from, rows)?.view())
    }
}

#[cfg(test)]
mod tests;
