//! What training decides from the data: whether the view changes, and how many modes to keep.

use affine_multiview::Procrustes;
use ndarray::{Array2, ArrayView1, Axis, s};
use shape_numerics::{Keep, Pca, least_squares, matmul};

use crate::Error;
use crate::basis::{LEAST_NOISE, stack_rows};

/// The t statistic of foreshortening above which the view is taken to change. Flat data passes it
/// by chance about once in 4000 sets.
const LEAST_SIGNIFICANCE: f64 = 3.5;

/// Very many samples make any slight nonlinearity significant, so the correlation must reach this.
const LEAST_CORRELATION: f64 = 0.1;

/// The most modes that are chosen unasked.
const MOST_MODES: usize = 20;

/// Samples needed for each mode that is tried unasked. With fewer, the modes absorb the noise.
const SAMPLES_A_MODE: usize = 4;

/// The share of the variance above the noise that the chosen modes hold.
const KEPT_SHARE: f64 = 0.98;

/// How many times its variance by chance a mode must have.
const NOISE_MARGIN: f64 = 2.0;

/// Whether the samples foreshorten as a turning object does.
///
/// To first order a turn is a deformation like any other: each landmark moves by its depth times
/// the angle. But a turn also narrows the picture along that motion, by half the squared angle. The
/// test correlates the samples' stretch with the square of their main non-affine motion.
pub(crate) fn view_changes(procrustes: &Procrustes) -> Result<bool, Error> {
    let Procrustes { mean, aligned, .. } = procrustes;
    let (samples, count, _) = aligned.dim();
    // A row for each sample's x, and one for its y.
    let rows = Array2::from_shape_fn((2 * samples, count), |(row, point)| {
        aligned[[row / 2, point, row % 2]]
    });
    let inverse = least_squares(matmul(mean.t(), mean.view()).view(), mean.t())?;
    let affine = matmul(rows.view(), inverse.t());
    let parallax = rows - matmul(affine.view(), mean.t());
    let motion = Pca::fit(parallax.view(), Keep::Components(1))?.project(parallax.view());
    if motion.is_empty() {
        return Ok(false);
    }
    let measures = |sample: usize| {
        let (map, x, y) = (
            affine.slice(s![2 * sample.., ..]),
            motion[[2 * sample, 0]],
            motion[[2 * sample + 1, 0]],
        );
        [
            1.0,
            x,
            y,
            map[[0, 0]] - map[[1, 1]],
            map[[0, 1]] + map[[1, 0]],
            y * y - x * x,
            -2.0 * x * y,
        ]
    };
    let measures = stack_rows(&(0..samples).map(measures).collect::<Vec<_>>(), 7);
    let (linear, rest) = measures.view().split_at(Axis(1), 3);
    let rest = &rest - matmul(linear, least_squares(linear, rest)?.view());
    let (stretch, predicted) = rest.view().split_at(Axis(1), 2);

    // One stray sample must not decide, so the most favourable one is left out.
    let products = (&stretch * &predicted).sum_axis(Axis(1));
    let stray = (0..samples).max_by(|&a, &b| products[a].total_cmp(&products[b])).unwrap_or(0);
    let others = |values: ArrayView1<f64>| values.sum() - values[stray];
    let [a, b] = [stretch, predicted].map(|part| others(part.pow2().sum_axis(Axis(1)).view()));
    let correlation = others(products.view()) / (a * b).sqrt();
    let freedom = samples.saturating_sub(5) as f64;
    let significant = correlation.powi(2) * freedom
        > LEAST_SIGNIFICANCE.powi(2) * (1.0 - correlation.powi(2)).max(0.0);
    Ok(a > LEAST_NOISE && correlation > LEAST_CORRELATION && significant)
}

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
