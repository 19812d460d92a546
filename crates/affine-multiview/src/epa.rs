use ndarray::{Array2, ArrayView3, Axis};
use rayon::prelude::*;
use shape_numerics::StopReason;

use crate::points::squared_distance;
use crate::{AlignOptions, BasisViews, Error, Extent, Similarity, ViewPair};

/// A round must at least halve the RMS step of the means. What remains after that is drift, which
/// draws the two views together.
const LEAST_SQUARED_GAIN: f64 = 4.0;

/// Options of [`ExtendedProcrustes::align`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EpaOptions {
    /// How each view is aligned.
    pub align: AlignOptions,
    /// The most updates of the means. The default is 20; two or three are usual.
    pub max_rounds: usize,
}

impl Default for EpaOptions {
    fn default() -> Self {
        Self { align: AlignOptions::default(), max_rounds: 20 }
    }
}

/// Extended Procrustes Alignment (EPA): the mean shape in two views, and every view aligned to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExtendedProcrustes {
    /// The mean basis views, each with centroid 0 and RMS radius 1.
    pub basis: BasisViews,
    /// Each input's shape in the two basis views.
    pub aligned: Vec<ViewPair>,
    /// Why the rounds ended.
    pub stop: StopReason,
}

impl ExtendedProcrustes {
    /// Aligns the complete views of `[view, point, xy]`, starting from two references such as
    /// [`virtual_references`](crate::virtual_references) or the views that
    /// [`reference_pair`](crate::reference_pair) names.
    ///
    /// # Errors
    /// [`Error::InView`] if a view is unusable or misses a point; [`Error::NoDepth`] if the means
    /// lose their baseline.
    pub fn align(
        views: ArrayView3<f64>,
        references: &BasisViews,
        options: &EpaOptions,
    ) -> Result<Self, Error> {
        Extent::of_each(views, 1)?;
        let stable = Some(references.stable());
        let [first, second] = references.means();
        let second = Similarity::between(second.view(), first.view())?.apply(second.view());
        let mut basis = BasisViews::new([normalized(first)?, normalized(&second)?], stable)?;
        let mut aligned = align_each(views, &basis, &options.align)?;
        let mut last_step = f64::INFINITY;
        for _ in 0..options.max_rounds {
            let sum = |side: usize| {
                aligned.iter().fold(Array2::zeros(first.dim()), |sum, pair| sum + &pair[side])
            };
            let means = [normalized(&sum(0))?, normalized(&sum(1))?];
            let step: f64 =
                means.iter().zip(basis.means()).map(|(new, old)| squared_distance(new, old)).sum();
            if step * LEAST_SQUARED_GAIN >= last_step {
                return Ok(Self { basis, aligned, stop: StopReason::Converged });
            }
            (basis, last_step) = (BasisViews::new(means, stable)?, step);
            aligned = align_each(views, &basis, &options.align)?;
        }
        Ok(Self { basis, aligned, stop: StopReason::IterationLimit })
    }
}

fn normalized(view: &Array2<f64>) -> Result<Array2<f64>, Error> {
    Ok(Extent::of(view.view())?.normalize(view.view()))
}

fn align_each(
    views: ArrayView3<f64>,
    basis: &BasisViews,
    options: &AlignOptions,
) -> Result<Vec<ViewPair>, Error> {
    let align =
        |i| basis.align(views.index_axis(Axis(0), i), options).map_err(|error| error.in_view(i));
    (0..views.len_of(Axis(0))).into_par_iter().map(align).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scene, stack};

    #[test]
    fn the_means_lose_the_references_deformation_and_keep_their_baseline() {
        let mut scene = Scene::new(22, 20);
        let rest = scene.shape[[19, 1]];
        let views: Vec<_> = (0..22)
            .map(|i| {
                scene.shape[[19, 1]] = rest + [0.2, -0.2][i % 2];
                scene.placed_view(5.0 * (i / 2) as f64 - 25.0, 0.0)
            })
            .collect();
        let references = BasisViews::new([views[0].clone(), views[20].clone()], None).unwrap();
        let options = EpaOptions { max_rounds: 200, ..EpaOptions::default() };
        let found = ExtendedProcrustes::align(stack(&views).view(), &references, &options).unwrap();
        assert_eq!(found.stop, StopReason::Converged);

        scene.shape[[19, 1]] = rest;
        for (side, yaw) in [-25.0, 25.0].into_iter().enumerate() {
            let truth = scene.view(yaw, 0.0);
            let [before, after] = [&references, &found.basis].map(|basis| {
                let mean = basis.means()[side].view();
                squared_distance(
                    &Similarity::between(mean, truth.view()).unwrap().apply(mean),
                    &truth,
                )
            });
            assert!(after < before / 4.0, "{before} to {after}");
        }
    }
}
