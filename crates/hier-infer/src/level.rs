//! One latent space of the hierarchy.

use ndarray::{Array2, ArrayView2};
use shared_gplvm::Gp;

/// One latent space, with its maps to each view and to the next finer level (figure 5).
#[derive(Debug, Clone)]
pub struct Level {
    pub(crate) latents: Array2<f64>,
    pub(crate) views: Vec<Gp>,
    pub(crate) to_finer: Option<Gp>,
}

impl Level {
    /// The latent point of each training sample.
    pub fn latents(&self) -> ArrayView2<'_, f64> {
        self.latents.view()
    }

    /// The number of latent dimensions.
    pub fn dimensions(&self) -> usize {
        self.latents.ncols()
    }

    /// The map to each view, in the order of training. The first gives shapes.
    pub fn views(&self) -> &[Gp] {
        &self.views
    }

    /// The map to the next finer level. The finest has none.
    pub fn to_finer(&self) -> Option<&Gp> {
        self.to_finer.as_ref()
    }
}
