//! The parameters of the kernel.

use ndarray::Array1;

use crate::Error;
use crate::error::{check_positive, check_size};

/// The parameters of `k(x, x′) = variance · exp(−½ Σ ((xᵢ − x′ᵢ) / ℓᵢ)²) + noise · δ(x, x′)`, in
/// the units of the data.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Hyperparameters {
    /// The variance of the signal.
    pub variance: f64,
    /// The length scales `ℓ`: one for all input dimensions, or one for each.
    pub length_scales: Vec<f64>,
    /// The variance of the noise.
    pub noise: f64,
}

impl Hyperparameters {
    /// Takes one length scale for all input dimensions, or one for each.
    pub fn new(variance: f64, length_scales: &[f64], noise: f64) -> Self {
        Self { variance, length_scales: length_scales.to_vec(), noise }
    }

    pub(crate) fn check(&self, dimensions: usize) -> Result<(), Error> {
        check_positive("the signal variance", self.variance)?;
        if !(self.noise >= 0.0 && self.noise_ratio().is_finite()) {
            return Err(Error::Option {
                name: "the noise",
                needs: "finite and not negative",
                value: self.noise,
            });
        }
        if self.length_scales.len() != 1 {
            check_size("length scales", dimensions, self.length_scales.len())?;
        }
        self.length_scales.iter().try_for_each(|&length| check_positive("a length scale", length))
    }

    pub(crate) fn noise_ratio(&self) -> f64 {
        self.noise / self.variance
    }
}

/// A length scale for each dimension, from one for all or one for each.
pub(crate) fn per_dimension(length_scales: &[f64], dimensions: usize) -> Array1<f64> {
    length_scales.iter().copied().cycle().take(dimensions).collect()
}

/// The gradient for `count` length scales, from that for one in each dimension.
pub(crate) fn tie_slopes(slopes: Array1<f64>, count: usize) -> Vec<f64> {
    if count == 1 { vec![slopes.sum()] } else { slopes.to_vec() }
}
