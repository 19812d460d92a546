//! What the search minimises.

use ndarray::{ArrayView1, ArrayView2, ArrayViewMut2};

/// How badly a shape under a pose explains the data: `f(Φ, I)` of section 3.
///
/// The shape is a row of the hierarchy's first view. The pose is any vector, and may be empty.
pub trait Energy {
    /// The energy, or infinity where it is undefined.
    fn value(&mut self, shape: ArrayView1<'_, f64>, pose: &[f64]) -> f64;

    /// Adds the gradient and the Gauss-Newton matrix at the latest call to [`value`](Self::value) to
    /// buffers that arrive zeroed. Both list the latent dimensions first and then the pose.
    ///
    /// `shape_jacobian` has a row for each element of the shape and a column for each latent
    /// dimension. Only the matrix's lower triangle is read.
    fn linearise(
        &mut self,
        shape_jacobian: ArrayView2<'_, f64>,
        gradient: &mut [f64],
        matrix: ArrayViewMut2<'_, f64>,
    );
}
