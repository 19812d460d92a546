//! How well sound shapes of the class fit the model, measured on held-out training masks.

use levelset_dct::Pose;
use ndarray::Array2;
use rayon::prelude::*;

use super::canvas::Canvas;
use super::search::Search;
use crate::hold_out::HoldOut;
use crate::{Error, Model};

/// How many training masks are tested.
const PROBES: usize = 48;

/// About one sound shape in fifty has a misfit this many deviations above the usual.
const RARE: f32 = 2.1;

/// Held-out masks are often more like the training masks than new ones are, so the measured spread
/// of the misfit and severity of damage are raised to at least these.
const LEAST_SPREAD: f32 = 0.2;
const LEAST_SEVERITY: f32 = 0.155;

#[derive(Debug, Clone, Copy, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Calibration {
    /// The median logarithm of the misfit.
    pub misfit: f32,
    /// Its standard deviation.
    pub misfit_spread: f32,
    /// Damage that is more severe than this is real.
    pub severity: f32,
    /// How much better than upright some other orientation may scan by chance, as a ratio of shortfalls.
    pub turn: f32,
    /// The most separate pieces that a sound mask has, but for rare ones.
    pub pieces: usize,
}

impl Calibration {
    pub(crate) fn measure(
        model: &Model,
        masks: &[Array2<bool>],
        poses: &[Pose],
        hold_out: &HoldOut<'_>,
    ) -> Result<Self, Error> {
        let tested = hold_out.probes(PROBES).into_par_iter().map(|probe| {
            let row = hold_out.rows[probe];
            let canvas = Canvas::new(masks[row].view(), model.basis.frame())?;
            let search = Search { model, canvas: &canvas, allowed: Some(&hold_out.allowed(probe)) };
            let around =
                Pose { angle: poses[row].angle, mirrored: poses[row].mirrored, ..canvas.shown };
            let sound = search.as_sound(&around)?;
            Ok([
                sound.misfit.clamp(1e-2, 1e2).ln(),
                sound.damage.severity,
                search.orientations(&around)?.1,
                sound.damage.pieces as f32,
            ])
        });
        let tested = tested.collect::<Result<Vec<_>, Error>>()?;
        let [misfits, severities, turns, pieces] = [0, 1, 2, 3].map(|measure| {
            let mut sorted: Vec<f32> = tested.iter().map(|probe| probe[measure]).collect();
            sorted.sort_by(f32::total_cmp);
            move |share: f32| sorted[((sorted.len() - 1) as f32 * share).round() as usize]
        });
        Ok(Self {
            misfit: misfits(0.5),
            misfit_spread: ((misfits(0.84) - misfits(0.16)) / 2.0).max(LEAST_SPREAD),
            severity: (2.0 * severities(0.9))
                .max(severities(1.0).clamp(LEAST_SEVERITY, 2.0 * LEAST_SEVERITY)),
            turn: turns(0.04).min(0.9),
            pieces: pieces(0.96) as usize,
        })
    }

    /// By how many standard deviations a misfit is worse than the usual one.
    pub(super) fn surprise(&self, misfit: f32) -> f32 {
        (misfit.ln() - self.misfit) / self.misfit_spread
    }

    pub(super) fn is_plausible(&self, misfit: f32) -> bool {
        self.surprise(misfit) < RARE
    }

    /// From 0 to 1, and one half where a shape stops being plausible.
    pub(super) fn confidence(&self, misfit: f32) -> f64 {
        1.0 / (1.0 + f64::from(1.5 * (self.surprise(misfit) - RARE)).exp())
    }

    pub(super) fn is_damage(&self, severity: f32) -> bool {
        severity > self.severity
    }
}
