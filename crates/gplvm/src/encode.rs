//! The latent points of new rows.

use std::collections::HashMap;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use rayon::prelude::*;
use shape_numerics::{LbfgsOptions, Minimum, lbfgs, unobserved};

use crate::rows::squared_distance;
use crate::{Gp, Local};

/// Searches for each row. The likelihood has a peak wherever the manifold passes near it.
const STARTS: usize = 3;

/// A hash of a row that is the same on every platform and in every release.
pub(crate) fn fingerprint(row: ArrayView1<'_, f64>) -> u64 {
    const ODD_MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;
    row.iter().fold(0, |hash: u64, value| {
        // Adding zero makes both zeros one value.
        let mixed = (hash ^ (value + 0.0).to_bits()).wrapping_mul(ODD_MULTIPLIER);
        (mixed ^ (mixed >> 32)).wrapping_mul(ODD_MULTIPLIER).rotate_left(29)
    })
}

/// For each checked row, its training latent if it has one, or else the best of the searches from
/// the training latents that decode nearest to it.
pub(crate) fn encode(
    gp: &Gp,
    latents: ArrayView2<'_, f64>,
    fingerprints: &[u64],
    rows: ArrayView2<'_, f64>,
) -> Array2<f64> {
    let known: HashMap<u64, usize> =
        fingerprints.iter().copied().zip(0..fingerprints.len()).rev().collect();
    let decoded = gp.mean.values(latents);
    let mut encoded = Array2::zeros((rows.nrows(), latents.ncols()));
    let jobs: Vec<_> = rows.outer_iter().zip(encoded.outer_iter_mut()).collect();
    jobs.into_par_iter().for_each(|(row, mut out)| {
        if let Some(&index) = known.get(&fingerprint(row)) {
            return out.assign(&latents.row(index));
        }
        let mut nearest: Vec<_> =
            decoded.outer_iter().map(|other| squared_distance(row, other)).zip(0..).collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        let found =
            nearest.iter().take(STARTS).map(|&(_, index)| search(gp, row, latents.row(index)));
        if let Some(best) = found.min_by(|a, b| a.cost.total_cmp(&b.cost)) {
            out.assign(&(Array1::from(best.point) * &gp.mean.length_scales));
        }
    });
    encoded
}

/// Minimises the row's negative log predictive density per column, over points in length scales.
fn search(gp: &Gp, row: ArrayView1<'_, f64>, start: ArrayView1<'_, f64>) -> Minimum {
    let (length_scales, columns) = (&gp.mean.length_scales, row.len() as f64);
    let objective = |scaled: &[f64], gradient: &mut [f64]| {
        let local = Local::new(gp, (&ArrayView1::from(scaled) * length_scales).view());
        let (variance, variance_gradient) = local.variance_with_gradient();
        let variance = variance + gp.hyperparameters.noise;
        let residual = local.mean() - row;
        let misfit = residual.dot(&residual) / (columns * variance);
        let slopes = local.mean_gradient(residual.view()) / columns
            + variance_gradient * (0.5 * (1.0 - misfit));
        ndarray::aview_mut1(gradient).assign(&(slopes * length_scales / variance));
        0.5 * (misfit + (variance / gp.hyperparameters.variance).ln())
    };
    lbfgs(objective, &(&start / length_scales).to_vec(), &LbfgsOptions::default(), &unobserved)
}
