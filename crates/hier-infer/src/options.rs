//! Settings of training and of the search.

/// Options of [`Hierarchy::fit`](crate::Hierarchy::fit).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The dimensions of each level, falling. Data of low rank gets fewer dimensions, and a level
    /// that would be no smaller than the one before is left out. Default `[10, 4, 2]`.
    pub levels: Vec<usize>,
    /// The most L-BFGS steps for each latent space. Default 50.
    pub iterations: usize,
    /// Makes the finest latents a smooth function of this view. Choose the parameters: constrained
    /// from the shapes, look-alikes get one point. Default `None`.
    pub back_constraint: Option<usize>,
    /// Approximates each process with this many inducing points. Default `None`: exact.
    pub inducing_points: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            levels: vec![10, 4, 2],
            iterations: 50,
            back_constraint: None,
            inducing_points: None,
        }
    }
}

/// Options of a search. It minimises `energy + variance_weight · ½ ln v`, where `v` is the variance
/// of the shape at the latent point, noise included.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SearchOptions {
    /// How many peaks of the similarity function to follow, at least 1. Default 3.
    pub hypotheses: usize,
    /// The most damped Gauss-Newton steps at the finest level. Default 8.
    pub steps: usize,
    /// The most steps at each other level. Default 3.
    pub coarse_steps: usize,
    /// The most steps without the variance term, after the others. Default 2.
    pub closing_steps: usize,
    /// The weight of the variance term, 0 or more. Default 1, as in equation 8.
    pub variance_weight: f64,
    /// A level is done when a step gains less than this share of the cost. Default 1e-3.
    pub tolerance: f64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            hypotheses: 3,
            steps: 8,
            coarse_steps: 3,
            closing_steps: 2,
            variance_weight: 1.0,
            tolerance: 1e-3,
        }
    }
}

impl SearchOptions {
    pub(crate) fn check(&self) -> Result<(), crate::Error> {
        let is_weight = |value: f64| (0.0..f64::INFINITY).contains(&value);
        let fault = if self.hypotheses == 0 {
            "a search needs at least one hypothesis"
        } else if !is_weight(self.variance_weight) {
            "the variance weight must be finite and not negative"
        } else if !is_weight(self.tolerance) {
            "the tolerance must be finite and not negative"
        } else {
            return Ok(());
        };
        Err(crate::Error::Option(fault))
    }
}
