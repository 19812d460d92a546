//! Choosing how to read a mask: upright or turned, sound or damaged.

use levelset_dct::Pose;
use ndarray::{ArrayView2, CowArray, Ix2};

use super::canvas::{Canvas, signed};
use super::completion::{Bending, Completion, mean_pose};
use super::damage::Damage;
use crate::scan::{Match, Reach};
use crate::{Error, Model};

/// Around the pose of what shows, when a third of the object may be missing or false.
pub(super) const FAR: Reach =
    Reach { steps: 5, stride: 1, scales: [0.72, 1.5], sizes: 11, rough: true };

/// The evidence beyond the input's border. Objects are mostly inside their picture, but may be cut.
pub(super) const BEYOND: f32 = -0.3;

/// Enough to judge a reading.
const JUDGING: Bending = Bending { examples: 10, stiffness: 1.5 };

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
    /// Poses in other orientations that fit nearly as well.
    pub rivals: Vec<Pose>,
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
            best.completion = self.filled(&best)?;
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
        let matches = self.scan(evidence.view(), &around, &Reach::NEAR)?;
        let completion = self.complete(known, &self.model.blend(&matches)?, &matches, JUDGING)?;
        let damage = self.damage(&completion)?;
        Ok(Explanation {
            misfit: completion.misfit,
            completion,
            damage,
            matches,
            repaired: false,
            rivals: Vec::new(),
        })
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

    /// Bends the best matches onto what is known.
    pub(super) fn complete(
        &self,
        known: ArrayView2<'_, f32>,
        last: &Completion,
        matches: &[Match],
        bending: Bending,
    ) -> Result<Completion, Error> {
        let matches = &matches[..matches.len().min(bending.examples)];
        self.model.bend_onto(known, last, &mean_pose(matches), matches, bending.stiffness)
    }
}
