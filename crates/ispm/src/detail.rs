//! What the modes leave of the training samples, and what that tells about new ones.

use shape_numerics::{Keep, Pca};

use crate::Error;
use crate::basis::{Basis, stack_rows};
use crate::modes::{noise_beyond, scaled_components};
use crate::observation::Observation;
use crate::refine::POSE_FREEDOM;
use crate::solve::Specimen;

/// The most further modes. More fill gaps slightly better, at a cost that grows as the cube.
const MOST_MODES: usize = 20;

/// Samples, and free coordinates a sample, needed for each further mode.
const DATA_A_MODE: usize = 3;

#[derive(Clone, Debug)]
pub(crate) struct Detail {
    /// The model's basis with further, finer modes, and the noise that those leave.
    pub(crate) basis: Basis,
    /// The share of a sample's residual that belongs to its shape, and so shows in other views.
    pub(crate) share: f64,
}

impl Detail {
    /// Learns from single views that are fitted to the basis. Also returns the variance of a
    /// coordinate's residual.
    pub(crate) fn learn(basis: &Basis, fitted: &[Specimen]) -> Result<(Self, f64), Error> {
        let lift = |one: &Specimen| one.views[0].lifted_residual(basis, &one.shape, &one.poses[0]);
        let residuals =
            stack_rows(&fitted.iter().map(lift).collect::<Vec<_>>(), basis.fields.ncols());
        let pca = Pca::fit(residuals.view(), Keep::All)?;
        let freedom = (2 * basis.landmarks()).saturating_sub(POSE_FREEDOM + basis.modes().nrows());
        let modes =
            scaled_components(&pca, MOST_MODES.min(freedom.min(fitted.len()) / DATA_A_MODE));
        let finer = Basis {
            noise: noise_beyond(&pca, modes.nrows(), freedom),
            ..basis.extended(modes.view())
        };

        // Noise is the same in every direction, and shape is not: the median variance is the noise's.
        let variances = pca.variances();
        let directions = variances.len().min(freedom);
        let noise = variances
            .get(directions / 2)
            .map_or(1.0, |median| median * directions as f64 / pca.total_variance());
        Ok((
            Self { basis: finer, share: (1.0 - noise).clamp(0.0, 1.0) },
            noise_beyond(&pca, 0, freedom),
        ))
    }

    /// A fitted specimen's views, with missing landmarks where the finer modes expect them.
    pub(crate) fn complete(&self, fitted: &Specimen) -> Vec<Observation> {
        if !fitted.has_gaps() {
            return fitted.views.clone();
        }
        let mut finer = fitted.clone();
        finer.shape.resize(self.basis.modes().nrows(), 0.0);
        finer.advance(&finer.step(&self.basis), 1.0);
        finer
            .views
            .iter()
            .zip(&finer.poses)
            .map(|(view, pose)| view.completed(&self.basis.draw(&finer.shape, pose)))
            .collect()
    }
}
