//! What callers choose.

use ndarray::{Array2, ArrayView2};

use crate::Hyperparameters;

/// Whether the kernel treats all input dimensions alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum LengthScales {
    /// One length scale for all dimensions.
    #[default]
    Shared,
    /// One for each (automatic relevance determination): a dimension that does not matter gets a
    /// long one.
    PerDimension,
}

/// Options of [`Gp::fit`](crate::Gp::fit).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct GpOptions {
    /// Hyperparameters to use as they are. Default `None`: maximise the marginal likelihood.
    pub hyperparameters: Option<Hyperparameters>,
    /// The length scales to learn. Default [`LengthScales::Shared`].
    pub length_scales: LengthScales,
    /// Approximate with this many inducing points, where there are more rows. Default `None`: exact.
    pub inducing_points: Option<usize>,
    /// The most L-BFGS steps. Default 100.
    pub iterations: usize,
    /// The least noise to learn, as a share of the signal variance. Default 1e-8.
    pub noise_floor: f64,
}

impl Default for GpOptions {
    fn default() -> Self {
        Self {
            hyperparameters: None,
            length_scales: LengthScales::Shared,
            inducing_points: None,
            iterations: 100,
            noise_floor: 1e-8,
        }
    }
}

/// Options for learning a latent space.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Latent dimensions. Data of lower rank gets fewer, unless starting latents are given. Default 2.
    pub dimensions: usize,
    /// The most L-BFGS steps. Default 200.
    pub iterations: usize,
    /// Where the latents start: a row for each sample and a column for each dimension. Default
    /// `None`: the principal components.
    pub starting_latents: Option<Array2<f64>>,
    /// The length scales to learn. Default [`LengthScales::Shared`].
    pub length_scales: LengthScales,
    /// Approximate with this many inducing points, where there are more rows. Default `None`: exact.
    pub inducing_points: Option<usize>,
    /// Makes the latents a smooth function of this view, so that rows alike in it stay together.
    /// A [`Gplvm`](crate::Gplvm)'s data is view 0. Default `None`.
    pub back_constraint: Option<usize>,
    /// The length scale of that function, over the rows' RMS distance from their mean. Default 0.5.
    pub back_constraint_width: f64,
}

impl Options {
    /// The defaults, with this many latent dimensions.
    pub fn new(dimensions: usize) -> Self {
        Self {
            dimensions,
            iterations: 200,
            starting_latents: None,
            length_scales: LengthScales::Shared,
            inducing_points: None,
            back_constraint: None,
            back_constraint_width: 0.5,
        }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new(2)
    }
}

/// One set of observations of the samples, and how much it counts.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct View<'a> {
    /// A row for each sample. The columns share one variance, so they should be in like units.
    pub data: ArrayView2<'a, f64>,
    /// Multiplies the view's log-likelihood, which grows with its number of columns: one over that
    /// number makes views count equally. Only ratios matter.
    pub weight: f64,
    /// The least noise to learn, as a share of the signal variance. Raise it for a noise-free view of
    /// few columns, which the latents could otherwise copy at the others' expense. Default 1e-6.
    pub noise_floor: f64,
}

impl<'a> View<'a> {
    /// A view of `data` whose log-likelihood is multiplied by `weight`.
    pub fn new(data: ArrayView2<'a, f64>, weight: f64) -> Self {
        Self { data, weight, noise_floor: 1e-6 }
    }
}
