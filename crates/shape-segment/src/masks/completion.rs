//! The whole shape that a partly known one most likely is: a mean of training shapes bent onto it.
//!
//! A latent space of ten dimensions draws an unseen shape only roughly. Bent examples follow the
//! known contour closely, so they meet it where the unknown part begins.

use levelset_dct::{Border, Pose};
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use super::canvas::{SHOWN, decided, levels, signed};
use super::deform::{Bent, Target};
use crate::placing::{into, on_grid, on_image};
use crate::scan::Match;
use crate::{Error, Model};

/// How many of the best matches a plain mean takes.
const BLENDED: usize = 7;

/// The distance between the nodes that bend an example, over the shape's radius.
const NODE_SPACING: f64 = 0.75;

/// An example's weight falls by `e` each time its misfit grows by the least misfit over this.
const SHARPNESS: f32 = 2.0;

/// How many of the best matches to bend, and how stiffly: see [`Target::bend`].
#[derive(Clone, Copy)]
pub(super) struct Bending {
    pub examples: usize,
    pub stiffness: f64,
}

/// A level set on the model's grid, placed on a canvas.
pub(super) struct Completion {
    pub pose: Pose,
    /// The mean of the examples.
    pub level_set: Array2<f32>,
    /// The standard deviation of the examples' levels.
    pub spread: Array2<f32>,
    /// How badly the best examples fit: see [`Bent::misfit`]. Infinite before they are bent.
    pub misfit: f32,
    /// Each example's level set, and its weight.
    pub members: Vec<(Array2<f32>, f32)>,
    /// The level set that they were bent onto, and the trust in each of its cells.
    pub observed: Option<(Array2<f32>, Array2<f32>)>,
}

impl Model {
    /// The plain mean of the best matches of one orientation, of which there is at least one.
    pub(super) fn blend(&self, matches: &[Match]) -> Result<Completion, Error> {
        let matches = &matches[..matches.len().min(BLENDED)];
        let pose = mean_pose(matches);
        let placed = matches.iter().map(|found| Ok((self.placed_example(found, &pose)?, 1.0)));
        let members = placed.collect::<Result<Vec<_>, Error>>()?;
        let (level_set, spread) = moments(&members);
        Ok(Completion { pose, level_set, spread, misfit: f32::INFINITY, members, observed: None })
    }

    /// Bends matches onto the `known` probabilities of a canvas, on the grid that `pose` places.
    /// The `last` completion stands in for what is unknown.
    pub(super) fn bend_onto(
        &self,
        known: ArrayView2<'_, f32>,
        last: &Completion,
        pose: &Pose,
        matches: &[Match],
        stiffness: f64,
    ) -> Result<Completion, Error> {
        let guess = decided(known, last.joined()?.view(), &last.pose)?;
        let Some(observed) = self.levels_of(guess, pose)? else { return self.blend(matches) };
        let trust = self.trust(known, pose)?;
        let target =
            Target::new(observed.view(), trust.view(), NODE_SPACING * self.basis.frame().radius);
        let bent = matches
            .par_iter()
            .map(|found| Ok(target.bend(&self.placed_example(found, pose)?, stiffness)));
        let bent = bent.collect::<Result<Vec<Bent>, Error>>()?;

        let least = bent.iter().map(|bent| bent.misfit).fold(f32::INFINITY, f32::min).max(1e-6);
        let weight = |misfit: f32| (SHARPNESS * (1.0 - misfit / least)).min(0.0).exp();
        let total: f32 = bent.iter().map(|bent| weight(bent.misfit)).sum();
        let misfit = bent.iter().map(|bent| weight(bent.misfit) * bent.misfit).sum::<f32>() / total;
        let weighted: Vec<_> =
            bent.into_iter().map(|bent| (bent.level_set, weight(bent.misfit))).collect();
        let (level_set, spread) = moments(&weighted);
        Ok(Completion {
            pose: *pose,
            members: weighted,
            observed: Some((observed, trust)),
            level_set,
            spread,
            misfit,
        })
    }

    /// How far the level of each cell can be trusted, from 0 to 1.
    ///
    /// Beside an unknown region, a level depends on the guess within it. Trusting it would make the
    /// guess confirm itself: a limb that the guess lacks would seem to end where it is hidden.
    fn trust(&self, known: ArrayView2<'_, f32>, pose: &Pose) -> Result<Array2<f32>, Error> {
        // Full trust from 3 to 1, and none at mid-grey.
        let sure =
            known.mapv(|probability| ((probability - 0.5).abs() * 4.0 - 0.02).clamp(0.0, 1.0));
        let mut trust = on_grid(sure.view(), pose, Border::Constant(0.0), self.grid())?;
        let [most, least] =
            [1.0 - SHOWN, SHOWN].map(|above| known.mapv(|probability| probability > above));
        if most != least
            && let Some(most) = self.levels_of(most, pose)?
            && let Some(least) = self.levels_of(least, pose)?
        {
            trust.zip_mut_with(&(most - least), |trust, range| {
                *trust /= 1.0 + (range - 0.2).max(0.0).powi(2)
            });
        }
        Ok(trust)
    }

    /// A mask's level set on the grid that `pose` places, if it has a contour there.
    fn levels_of(&self, mask: Array2<bool>, pose: &Pose) -> Result<Option<Array2<f32>>, Error> {
        use levelset_dct::Error::OffGrid;
        match self.basis.descriptor.describe_at(mask.view(), pose) {
            Ok(described) => Ok(Some(described.level_set)),
            Err(OffGrid) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// A matched example's level set, on the grid that `pose` places.
    fn placed_example(&self, found: &Match, pose: &Pose) -> Result<Array2<f32>, Error> {
        let level_set = self.basis.level_set(self.scores.row(found.example))?;
        let outside = Border::Constant(-self.basis.depth());
        on_image(level_set.view(), &into(pose, self.grid(), &found.pose), outside, self.grid())
    }
}

impl Completion {
    /// The share of the shape's contour that lies where the mask was trusted.
    pub(super) fn support(&self) -> f32 {
        let Some((_, trust)) = &self.observed else { return 0.0 };
        let on_contour = self.level_set.mapv(|level| f32::from(level.abs() < 1.0));
        (&on_contour * trust).sum() / on_contour.sum().max(1.0)
    }

    /// The mask in which the shape overturns even known pixels that lie over a cell and a half from
    /// its contour. Parameters are read from it, since what is left of damage would mislead them.
    pub(super) fn smoothed(&self, known: ArrayView2<'_, f32>) -> Result<Array2<bool>, Error> {
        let levels = levels(self.level_set.view(), &self.pose, known.dim())?;
        Ok((signed(known) + levels * 0.7).mapv(|value| value > 0.0))
    }
}

/// The mean pose of the best few.
pub(super) fn mean_pose(matches: &[Match]) -> Pose {
    let best = &matches[..matches.len().min(5)];
    let mean = |of: fn(&Pose) -> f64| {
        best.iter().map(|found| of(&found.pose)).sum::<f64>() / best.len() as f64
    };
    Pose { x: mean(|p| p.x), y: mean(|p| p.y), scale: mean(|p| p.scale), ..best[0].pose }
}

/// The weighted mean and standard deviation at each cell.
fn moments(level_sets: &[(Array2<f32>, f32)]) -> (Array2<f32>, Array2<f32>) {
    let total: f32 = level_sets.iter().map(|(_, weight)| weight).sum();
    let mut mean = Array2::zeros(level_sets[0].0.dim());
    let mut squares = mean.clone();
    for (level_set, weight) in level_sets {
        mean.scaled_add(weight / total, level_set);
        squares.zip_mut_with(level_set, |sum, level| *sum += weight / total * level * level);
    }
    squares
        .zip_mut_with(&mean, |squares, mean| *squares = (*squares - mean * mean).max(0.0).sqrt());
    (mean, squares)
}
