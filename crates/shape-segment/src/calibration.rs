//! How well sound shapes of the class fit the model, measured on held-out training masks.

use ndarray::Array2;
use rayon::prelude::*;

use crate::canvas::Canvas;
use crate::masks::Search;
use crate::{Error, Model, tune};

/// How many training masks are tested.
const PROBES: usize = 48;

/// Which examples to leave out while one is tested: itself, and those near it in the caller's order,
/// which are often frames of one video or views of one specimen.
pub(crate) struct HoldOut<'a> {
    /// The place in the caller's order of each example that the model keeps.
    pub rows: &'a [usize],
    /// How many the caller gave.
    pub given: usize,
}

impl HoldOut<'_> {
    /// Up to `count` examples, evenly spaced in the caller's order.
    pub(crate) fn probes(&self, count: usize) -> Vec<usize> {
        let mut examples: Vec<usize> = (0..self.rows.len()).collect();
        examples.sort_by_key(|&example| self.rows[example]);
        let count = count.min(examples.len());
        (0..count).map(|probe| examples[probe * examples.len() / count]).collect()
    }

    /// Whether each example may be used to explain `probe`. At least one may.
    pub(crate) fn allowed(&self, probe: usize) -> Vec<bool> {
        let beyond = |gap: usize| self.rows.iter().map(|row| row.abs_diff(self.rows[probe]) > gap).collect::<Vec<_>>();
        Some(beyond(self.given / 16)).filter(|allowed| allowed.contains(&true)).unwrap_or_else(|| beyond(0))
    }
}

#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Calibration {
    /// The median logarithm of the misfit.
    pub misfit: f32,
    /// Its standard deviation.
    pub misfit_spread: f32,
    /// The most severe damage that a sound mask may seem to have.
    pub severity: f32,
    /// Another orientation is tried if it leaves less than this share of the upright shortfall.
    pub turn: f32,
}

impl Calibration {
    pub(crate) fn measure(model: &Model, masks: &[Array2<bool>], poses: &[levelset_dct::Pose], hold_out: &HoldOut<'_>) -> Result<Self, Error> {
        let tested = hold_out.probes(PROBES).into_par_iter().map(|probe| {
            let row = hold_out.rows[probe];
            let canvas = Canvas::new(masks[row].view(), model.basis.frame())?;
            let search = Search { model, canvas: &canvas, allowed: Some(&hold_out.allowed(probe)) };
            let around = levelset_dct::Pose { angle: poses[row].angle, mirrored: poses[row].mirrored, ..canvas.shown };
            let sound = search.as_sound(&around)?;
            Ok(((sound.completion.misfit.clamp(1e-2, 1e2).ln(), sound.damage.severity), search.turn(&around)?.1))
        });
        let ((mut misfits, mut severities), mut turns): ((Vec<f32>, Vec<f32>), Vec<f32>) = tested.collect::<Result<_, Error>>()?;
        turns.sort_by(f32::total_cmp);
        misfits.sort_by(f32::total_cmp);
        severities.sort_by(f32::total_cmp);
        if tune("debug", 0.0) > 0.0 { eprintln!("{turns:.2?}"); }
        let quantile = |sorted: &[f32], share: f32| sorted[((sorted.len() - 1) as f32 * share).round() as usize];
        Ok(Self {
            misfit: quantile(&misfits, 0.5),
            misfit_spread: ((quantile(&misfits, 0.84) - quantile(&misfits, 0.16)) / 2.0).max(0.2),
            severity: quantile(&severities, 0.9),
            turn: quantile(&turns, 0.04).min(0.9),
        })
    }

    /// By how many standard deviations a misfit is worse than the usual one.
    pub(crate) fn surprise(&self, misfit: f32) -> f32 {
        (misfit.ln() - self.misfit) / self.misfit_spread
    }

    /// From 0 to 1, and one half at the misfit that about one sound shape in fifty exceeds.
    pub(crate) fn confidence(&self, misfit: f32) -> f64 {
        1.0 / (1.0 + f64::from(1.5 * (self.surprise(misfit) - 2.0)).exp())
    }

    pub(crate) fn is_damage(&self, severity: f32) -> bool {
        severity > (tune("sf", 2.0) as f32 * self.severity).max(tune("sm", 0.155) as f32)
    }
}
