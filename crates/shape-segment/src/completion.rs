//! The whole shape that a partly known one most likely is: a mean of training shapes bent onto it.
//!
//! A latent space of ten dimensions draws an unseen shape only roughly. Bent examples follow the
//! known contour closely, so they meet it where the unknown part begins.

use levelset_dct::{Border, Pose};
use ndarray::{Array2, ArrayView2, Axis, Zip};
use rayon::prelude::*;

use crate::deform::{Bent, Target};
use crate::placing::{into, on_grid, on_image};
use crate::scan::Match;
use crate::{Error, Model, tune};

/// A level set on the model's grid, placed on a canvas.
#[derive(Clone)]
pub(crate) struct Completion {
    pub pose: Pose,
    /// The mean of the examples.
    pub level_set: Array2<f32>,
    /// The standard deviation of the examples' levels.
    pub spread: Array2<f32>,
    /// How badly the best examples fit: see [`Bent::misfit`]. Infinite before they are bent.
    pub misfit: f32,
    pub misfits: Vec<f32>,
    /// The level set of the shape that they were bent onto, less their mean, and its trust.
    pub residual: Option<(Array2<f32>, Array2<f32>)>,
}

impl Model {
    /// The plain mean of matches of one orientation, of which there is at least one.
    pub(crate) fn blend(&self, matches: &[Match]) -> Result<Completion, Error> {
        let pose = mean_pose(matches);
        let placed = matches.iter().map(|found| Ok((self.placed_example(found, &pose)?, 1.0)));
        let (level_set, spread) = moments(&placed.collect::<Result<Vec<_>, Error>>()?);
        Ok(Completion { pose, level_set, spread, misfit: f32::INFINITY, residual: None, misfits: vec![] })
    }

    /// Bends matches of one orientation onto `guess`, a whole mask on the canvas, as far as each of
    /// its pixels has `trust`, from 0 to 1.
    pub(crate) fn bend_onto(
        &self,
        guess: ArrayView2<'_, bool>,
        trust: ArrayView2<'_, f32>,
        matches: &[Match],
        stiffness: f64,
    ) -> Result<Completion, Error> {
        let pose = mean_pose(matches);
        let observed = match self.basis.descriptor.describe_at(guess, &pose) {
            Ok(described) => described.level_set,
            Err(levelset_dct::Error::OffGrid) => return self.blend(matches),
            Err(error) => return Err(error.into()),
        };
        let trust = on_grid(trust, &pose, Border::Constant(tune("ot", 0.0) as f32), self.grid())?;
        let target = Target::new(observed.view(), trust.view(), tune("sp", 0.75) * self.basis.frame().radius);
        let bent = matches.par_iter().map(|found| Ok(target.bend(&self.placed_example(found, &pose)?, stiffness)));
        let bent = bent.collect::<Result<Vec<Bent>, Error>>()?;

        let least = bent.iter().map(|bent| bent.misfit).fold(f32::INFINITY, f32::min).max(1e-6);
        let weight = |misfit: f32| (tune("sharp", 3.0) as f32 * (1.0 - misfit / least)).min(0.0).exp();
        let total: f32 = bent.iter().map(|bent| weight(bent.misfit)).sum();
        let misfit = bent.iter().map(|bent| weight(bent.misfit) * bent.misfit).sum::<f32>() / total;
        let misfits = bent.iter().map(|b| b.misfit).collect();
        let weighted: Vec<_> = bent.into_iter().map(|bent| (bent.level_set, weight(bent.misfit))).collect();
        let (level_set, spread) = moments(&weighted);
        Ok(Completion { pose, residual: Some((observed - &level_set, trust)), level_set, spread, misfit, misfits })
    }

    /// A matched example's level set, on the grid that `pose` places.
    fn placed_example(&self, found: &Match, pose: &Pose) -> Result<Array2<f32>, Error> {
        let level_set = self.basis.level_set(self.scores.row(found.example))?;
        let outside = Border::Constant(-self.basis.depth());
        on_image(level_set.view(), &into(pose, self.grid(), &found.pose), outside, self.grid())
    }
}

impl Completion {
    /// The level set, shifted near the trusted contour so that it meets that without a step.
    pub(crate) fn joined(&self) -> Array2<f32> {
        let Some((residual, trust)) = &self.residual else { return self.level_set.clone() };
        let near_contour = Zip::from(trust).and(&self.level_set).and(residual).map_collect(|trust, level, residual| {
            trust.powi(4) * (1.0 - (level + residual).abs() / 2.5).max(0.0)
        });
        let decay = tune("decay", 0.7) as f32;
        let (sum, weight) = (spread_out(residual * &near_contour, decay), spread_out(near_contour, decay));
        &self.level_set + sum / (weight + tune("jw", 1.0) as f32)
    }
}

/// Convolves with `decay` to the power of the city-block distance.
fn spread_out(mut values: Array2<f32>, decay: f32) -> Array2<f32> {
    for axis in [Axis(0), Axis(1)] {
        let (mut forward, mut backward) = (values.clone(), values.clone());
        backward.invert_axis(axis);
        for sums in [&mut forward, &mut backward] {
            sums.accumulate_axis_inplace(axis, |&before, value| *value += decay * before);
        }
        backward.invert_axis(axis);
        values = forward + backward - values;
    }
    values
}

/// The mean pose of the best few.
fn mean_pose(matches: &[Match]) -> Pose {
    let best = &matches[..matches.len().min(5)];
    let mean = |of: fn(&Pose) -> f64| best.iter().map(|found| of(&found.pose)).sum::<f64>() / best.len() as f64;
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
    squares.zip_mut_with(&mean, |squares, mean| *squares = (*squares - mean * mean).max(0.0).sqrt());
    (mean, squares)
}
