//! Where the latents and the noise start.

use ndarray::{Array2, ArrayView2, Axis, concatenate};
use shape_numerics::{Keep, Pca};

use crate::error::{check_data, check_positive, check_size};
use crate::rows::variances;
use crate::term::Term;
use crate::{Error, Options, View};

/// The factor between the noise ratios that are tried as a start.
const NOISE_STEP: f64 = 30.0;
/// The gain, in nats for each value, that a step must bring. Clean data gains about 1.5. A slight
/// gain only means that a poor start is being fitted more tightly.
const CLEAR_GAIN: f64 = 0.5;
/// The most times that the starting noise is lowered.
const NOISE_STEPS: usize = 2;

/// The caller's starting latents, or else the principal components of the checked views.
pub(crate) fn starting_latents(
    views: &[View<'_>],
    options: &Options,
) -> Result<Array2<f64>, Error> {
    check_positive("the number of latent dimensions", options.dimensions as f64)?;
    let Some(given) = &options.starting_latents else {
        return principal_latents(views, options.dimensions);
    };
    check_size("rows of starting latents", views[0].data.nrows(), given.nrows())?;
    check_size("columns of starting latents", options.dimensions, given.ncols())?;
    check_data("starting latents", given.view())?;
    Ok(given.clone())
}

/// The leading principal components of all views side by side, each view scaled to its part in
/// the likelihood. Their mean variance is 1.
fn principal_latents(views: &[View<'_>], dimensions: usize) -> Result<Array2<f64>, Error> {
    let mut blocks = Vec::new();
    for view in views {
        // A view's own leading components are all that can matter much in the joint ones.
        let pca = Pca::fit(view.data, Keep::Components(dimensions.saturating_mul(views.len())))?;
        let influence = view.weight * view.data.ncols() as f64;
        blocks.push(pca.project(view.data) * (influence / pca.total_variance()).sqrt());
    }
    let blocks: Vec<_> = blocks.iter().map(|block| block.view()).collect();
    let joint = concatenate(Axis(1), &blocks).expect("the views have the same rows");
    let pca = Pca::fit(joint.view(), Keep::Components(dimensions))?;
    let scores = pca.project(joint.view());
    let spread = variances(scores.view()).mean().unwrap_or(1.0).sqrt();
    Ok(scores / spread)
}

/// Lowers the starting noise for as long as every view clearly prefers that. Under far more noise than the
/// data has, the latents gather in clumps, and a smooth manifold is torn before the noise has fallen.
pub(crate) fn lower_starting_noise(
    terms: &mut [Term],
    latents: ArrayView2<'_, f64>,
) -> Result<(), Error> {
    for _ in 0..NOISE_STEPS {
        for term in terms.iter_mut().filter(|term| term.influence() > 0.0) {
            let (excess, cost) = (term.noise_excess, term.starting_cost(latents)?);
            term.noise_excess /= NOISE_STEP;
            let lowered = term.starting_cost(latents);
            term.noise_excess = excess;
            let values = latents.nrows() * term.likelihood.outputs();
            if cost - lowered? < CLEAR_GAIN * values as f64 {
                return Ok(());
            }
        }
        terms.iter_mut().for_each(|term| term.noise_excess /= NOISE_STEP);
    }
    Ok(())
}
