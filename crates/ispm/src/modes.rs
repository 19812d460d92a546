//! How many modes to keep, and modes from a PCA.

use ndarray::{Array2, Axis, s};
use shape_numerics::Pca;

use crate::basis::LEAST_NOISE;

/// The most modes that are chosen unasked.
const MOST_MODES: usize = 20;

/// Samples needed for each mode that is tried unasked. With fewer, the modes absorb the noise.
const SAMPLES_A_MODE: usize = 4;

/// The share of the variance above the noise that the chosen modes hold.
const KEPT_SHARE: f64 = 0.98;

/// How many times its variance by chance a mode must have.
const NOISE_MARGIN: f64 = 2.0;

/// The rule for the number of modes.
pub(crate) struct ModeCount {
    asked: Option<usize>,
    /// How many modes to estimate.
    pub(crate) tried: usize,
    /// The variance of the largest mode that pure noise would give, in noise variances.
    by_chance: f64,
    freedom: usize,
}

impl ModeCount {
    /// For `freedom` coordinates a sample, once its pose is taken out.
    pub(crate) fn new(
        asked: Option<usize>,
        samples: usize,
        specimens: usize,
        freedom: usize,
    ) -> Self {
        let unasked = MOST_MODES.min(samples.div_ceil(SAMPLES_A_MODE)).min(freedom.div_ceil(2));
        let by_chance = (1.0 + (freedom as f64 / samples as f64).sqrt()).powi(2);
        Self {
            asked,
            tried: asked.unwrap_or(unasked).min(specimens - 1).min(freedom),
            by_chance,
            freedom,
        }
    }

    /// How many of a PCA's components to keep.
    pub(crate) fn keep_components(&self, pca: &Pca) -> usize {
        let variances: Vec<f64> = pca.variances().iter().take(self.tried).copied().collect();
        self.keep(&variances, noise_beyond(pca, variances.len(), self.freedom))
    }

    /// How many of the tried modes to keep, from their descending variances.
    pub(crate) fn keep(&self, variances: &[f64], noise: f64) -> usize {
        if self.asked.is_some() {
            return variances.len();
        }
        let real = variances
            .iter()
            .take_while(|&&variance| variance > NOISE_MARGIN * self.by_chance * noise);
        let needed = KEPT_SHARE * real.clone().sum::<f64>();
        let held_before =
            real.scan(0.0, |held, variance| Some(std::mem::replace(held, *held + variance)));
        held_before.take_while(|&held| held < needed).count()
    }
}

/// The fields of the leading principal components, each as long as its standard deviation.
/// Components at the level of rounding are left out.
pub(crate) fn scaled_components(pca: &Pca, most: usize) -> Array2<f64> {
    let count =
        pca.variances().iter().take(most).take_while(|&&variance| variance > LEAST_NOISE).count();
    &pca.components().slice(s![..count, ..])
        * &pca.variances().slice(s![..count]).sqrt().insert_axis(Axis(1))
}

/// The variance that the first `modes` components leave in each of the other of `freedom` directions.
pub(crate) fn noise_beyond(pca: &Pca, modes: usize, freedom: usize) -> f64 {
    let left = pca.total_variance() - pca.variances().iter().take(modes).sum::<f64>();
    (left / freedom.saturating_sub(modes).max(1) as f64).max(LEAST_NOISE)
}
