//! Choosing how to read a mask: upright or turned, sound or damaged.

use levelset_dct::Pose;
use ndarray::{ArrayView2, CowArray, Ix2};

use super::canvas::{Canvas, decided, signed};
use super::completion::{Bending, Completion};
use super::damage::Damage;
use crate::scan::{Match, Reach};
use crate::{Error, Model};

/// Around a pose that is nearly right.
pub(super) const NEAR: Reach =
    Reach { steps: 2, stride: 1, scales: [0.9, 1.11], sizes: 5, rough: false };
/// Around the pose of what shows, when a third of the object may be missing or false.
pub(super) const FAR: Reach =
    Reach { steps: 5, stride: 1, scales: [0.72, 1.5], sizes: 11, rough: true };
/// The same more coarsely, for every orientation.
const TURNED: Reach = Reach { steps: 2, stride: 2, scales: [0.9, 1.3], sizes: 4, rough: true };

/// The evidence beyond the input's border. Objects are mostly inside their picture, but may be cut.
pub(super) const BEYOND: f32 = -0.3;

/// Enough to judge a reading, and enough to fill in what is unknown.
const JUDGING: Bending = Bending { examples: 10, stiffness: 1.5 };
const FILLING: Bending = Bending { examples: 32, stiffness: 1.5 };

/// Other orientations are scanned when the upright misfit is this many deviations above the usual.
const POOR: f32 = 0.5;

/// One way to read a canvas.
pub(super) struct Explanation {
    pub completion: Completion,
    pub damage: Damage,
    /// Every example's best pose, best first.
    pub matches: Vec<Match>,
    /// Whether the damage is taken to be real.
    pub repaired: bool,
    /// How badly the examples fit the canvas as it is, before any repair.
    pub misfit: f32,
}

impl Explanation {
    /// The probabilities of the canvas or the input, in which `pose` places the completion, with
    /// whatever is repaired made unknown.
    pub(super) fn known<'a>(
        &self,
        probabilities: ArrayView2<'a, f32>,
        pose: &Pose,
    ) -> Result<CowArray<'a, f32, Ix2>, Error> {
        Ok(match self.repaired {
            true => self.damage.erased(probabilities, pose, Damage::CLOSE)?.into(),
            false => probabilities.into(),
        })
    }
}

pub(super) struct Search<'a> {
    pub model: &'a Model,
    pub canvas: &'a Canvas,
    /// Whether each example may be used. `None` for all.
    pub allowed: Option<&'a [bool]>,
}

impl Search<'_> {
    pub(super) fn run(&self) -> Result<Explanation, Error> {
        let mut best = self.as_sound(&self.canvas.shown)?;
        if self.model.aligned || self.model.calibration.surprise(best.misfit) > POOR {
            best = self.turned_if_better(best)?;
        }
        if let Some(repaired) = self.repaired_if_better(&best)? {
            return Ok(repaired);
        }
        if self.canvas.has_unknown {
            let known = self.canvas.probabilities.view();
            // The second round sees the first one's contour in the unknown part.
            for _ in 0..2 {
                best.completion = self.complete(known, &best.completion, &best.matches, FILLING)?;
            }
        }
        Ok(best)
    }

    /// Takes the canvas at its word, in the orientation of `around`.
    pub(super) fn as_sound(&self, around: &Pose) -> Result<Explanation, Error> {
        let known = self.canvas.probabilities.view();
        let evidence = signed(known);
        let around = if self.canvas.has_unknown {
            self.scan(evidence.view(), around, &FAR)?[0].pose
        } else {
            *around
        };
        let matches = self.scan(evidence.view(), &around, &NEAR)?;
        let completion = self.complete(known, &self.model.blend(&matches)?, &matches, JUDGING)?;
        let damage = self.damage(&completion)?;
        Ok(Explanation { misfit: completion.misfit, completion, damage, matches, repaired: false })
    }

    fn turned_if_better(&self, upright: Explanation) -> Result<Explanation, Error> {
        let Model { aligned, calibration, readout, .. } = self.model;
        let (orientations, shortfall) = self.orientations(&self.canvas.shown)?;
        // A false turn changes what parameters mean, so with them it needs clearer evidence.
        let (most_shortfall, most_misfit) = match (aligned, readout) {
            (true, _) => (f32::INFINITY, upright.misfit),
            (false, Some(_)) => (0.9 * calibration.turn, 0.85 * upright.misfit),
            (false, None) => (1.1 * calibration.turn, 0.85 * upright.misfit),
        };
        if shortfall >= most_shortfall {
            return Ok(upright);
        }
        let turned =
            orientations.iter().map(|pose| self.as_sound(pose)).collect::<Result<Vec<_>, _>>()?;
        let turned = turned.into_iter().min_by(|a, b| a.misfit.total_cmp(&b.misfit));
        // Damage too makes some other orientation fit a little better, but none fit well.
        let is_beyond_doubt = *aligned || shortfall < calibration.turn.powi(3);
        let is_better = |turned: &Explanation| {
            turned.misfit < most_misfit
                && (is_beyond_doubt || calibration.is_plausible(turned.misfit))
        };
        Ok(turned.filter(is_better).unwrap_or(upright))
    }

    /// The few likeliest orientations, and the shortfall of the best over that of `around`'s.
    pub(super) fn orientations(&self, around: &Pose) -> Result<(Vec<Pose>, f32), Error> {
        let evidence = signed(self.canvas.probabilities.view());
        let ideal = ideal_score(evidence.view());
        let peaks = self.model.templates.scan_orientations(
            evidence.view(),
            BEYOND,
            around,
            &TURNED,
            self.allowed,
        )?;
        let least = peaks.first().map_or(ideal, |best| shortfall(ideal, best));
        let close = peaks.iter().take(3).filter(|found| shortfall(ideal, found) < 1.3 * least);
        let poses = close.map(|found| Pose {
            angle: found.pose.angle,
            mirrored: found.pose.mirrored,
            ..*around
        });
        Ok((
            poses.collect(),
            least / shortfall(ideal, &self.scan(evidence.view(), around, &TURNED)?[0]),
        ))
    }

    pub(super) fn damage(&self, completion: &Completion) -> Result<Damage, Error> {
        Damage::find(self.canvas, completion, self.model.calibration.misfit.exp())
    }

    pub(super) fn scan(
        &self,
        evidence: ArrayView2<'_, f32>,
        around: &Pose,
        reach: &Reach,
    ) -> Result<Vec<Match>, Error> {
        Ok(Match::allowed(
            self.model.templates.scan(evidence, BEYOND, around, reach)?,
            self.allowed,
        ))
    }

    /// Bends the best matches onto what is known, with the last completion standing in for the rest.
    pub(super) fn complete(
        &self,
        known: ArrayView2<'_, f32>,
        last: &Completion,
        matches: &[Match],
        bending: Bending,
    ) -> Result<Completion, Error> {
        let guess = decided(known, last.joined()?.view(), &last.pose)?;
        // Full trust from 3 to 1, and none at mid-grey.
        let trust =
            known.mapv(|probability| ((probability - 0.5).abs() * 4.0 - 0.02).clamp(0.0, 1.0));
        self.model.bend_onto(guess.view(), trust.view(), matches, bending)
    }
}

/// The score of a shape that covers exactly the pixels with positive evidence.
pub(super) fn ideal_score(evidence: ArrayView2<'_, f32>) -> f32 {
    evidence.fold(0.0, |sum, &value| sum + value.max(0.0))
}

/// How far a match is from the ideal score. The templates' blur keeps even a perfect one 2% short.
pub(super) fn shortfall(ideal: f32, found: &Match) -> f32 {
    (ideal - found.score).max(0.02 * ideal)
}
