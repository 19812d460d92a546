//! The flexible shape model: PCA of Procrustes-aligned samples.

use affine_multiview::Procrustes;
use ndarray::{Array2, aview1, s};
use rayon::prelude::*;
use shape_numerics::{Keep, Pca, StopReason};

use crate::basis::{Basis, LEAST_NOISE};
use crate::modes::{ModeCount, noise_beyond, scaled_components};
use crate::samples::group_means;
use crate::solve::Specimen;
use crate::train::{Rounds, Trained};
use crate::{Error, Options, Samples};

/// A similarity's degrees of freedom.
const POSE_FREEDOM: usize = 4;

/// Filling ends when it moves the samples by less than this share of the noise's variance.
const FILL_TOLERANCE: f64 = 1e-3;

pub(crate) fn train(
    samples: &Samples,
    procrustes: &Procrustes,
    options: &Options,
    rounds: &Rounds,
) -> Result<Trained, Error> {
    let (count, groups) = (procrustes.mean.nrows(), samples.groups());
    let freedom = 2 * count - POSE_FREEDOM;
    let rule = ModeCount::new(options.modes, groups.len(), groups.len(), freedom);
    let aligned = &procrustes.aligned;
    let mut images = Array2::from_shape_fn((samples.len(), 2 * count), |(i, j)| {
        aligned[[i, j % count, j / count]]
    });
    let gapped: Vec<usize> = (0..samples.len())
        .filter(|&i| samples.view(i).iter().any(|value| value.is_nan()))
        .collect();

    let estimate = |images: &Array2<f64>| {
        let pca =
            Pca::fit(group_means(images.view(), &groups).view(), Keep::Components(rule.tried))?;
        if pca.total_variance() <= LEAST_NOISE {
            return Err(Error::NoVariation);
        }
        let modes = scaled_components(&pca, rule.keep_components(&pca));
        let mut fields = Array2::zeros((modes.nrows(), 3 * count));
        fields.slice_mut(s![.., ..2 * count]).assign(&modes);
        let mut basis = Basis::rigid(procrustes.mean.view()).extended(fields.view());
        basis.fields.slice_mut(s![0, ..2 * count]).assign(&pca.mean());
        Ok(Basis { noise: noise_beyond(&pca, modes.nrows(), freedom), ..basis })
    };
    let mut basis = estimate(&images)?;
    let stop = if gapped.is_empty() {
        StopReason::Converged
    } else {
        rounds.run("filling missing landmarks", || {
            let filled: Vec<_> = gapped
                .par_iter()
                .map(|&i| realign(&basis, samples, i))
                .collect::<Result<_, _>>()?;
            let mut change = 0.0;
            for (&i, field) in gapped.iter().zip(&filled) {
                change += (&images.row(i) - &field.slice(s![..2 * count])).pow2().sum();
                images.row_mut(i).assign(&field.slice(s![..2 * count]));
            }
            basis = estimate(&images)?;
            Ok(change < FILL_TOLERANCE * basis.noise * images.len() as f64)
        })?
    };
    Ok(Trained { basis, paper: None, stop })
}

/// A sample in the model's frame, with its missing landmarks where the model puts them.
fn realign(basis: &Basis, samples: &Samples, sample: usize) -> Result<ndarray::Array1<f64>, Error> {
    let mut specimen = Specimen::new(basis, std::iter::once(samples.view(sample)))?;
    specimen.settle(basis);
    let (shape, pose) = (&specimen.shape, &specimen.poses[0]);
    let residual = specimen.views[0].lifted_residual(basis, shape, pose);
    Ok(ndarray::Array1::from(basis.combine(0, &basis.weights(shape, pose))) + aview1(&residual))
}
