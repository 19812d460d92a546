//! Filling in the unknown part of a map whose known part is sound.

use levelset_dct::Pose;

use super::canvas::signed;
use super::completion::{Bending, Completion};
use super::search::{Explanation, Search};
use crate::Error;
use crate::scan::{Match, Reach};

const FILLING: Bending = Bending { examples: 80, stiffness: 0.5 };

/// How far an example may lean to either side, in radians.
const LEAN: f64 = 0.15;

impl Search<'_> {
    /// The mean of many bent examples. Orientations that explain the known part about equally well
    /// all supply some, so the answer does not stake everything on one of them.
    pub(super) fn filled(&self, sound: &Explanation) -> Result<Completion, Error> {
        let known = self.canvas.probabilities.view();
        let (evidence, pose) = (signed(known), sound.completion.pose);
        let mut chosen = Vec::new();
        for around in [pose].iter().chain(&sound.rivals) {
            let mut matches: Vec<Match> = Vec::new();
            for lean in [0.0, -LEAN, LEAN] {
                let leaning = Pose { angle: around.angle + lean, ..*around };
                matches.extend(self.scan(evidence.view(), &leaning, &Reach::NEAR)?);
            }
            matches.sort_by(|a, b| b.score.total_cmp(&a.score));
            let mut is_taken = vec![false; self.model.scores.nrows()];
            matches.retain(|found| !std::mem::replace(&mut is_taken[found.example], true));
            chosen.extend(matches.into_iter().take(FILLING.examples / (1 + sound.rivals.len())));
        }
        self.model.bend_onto(known, &sound.completion, &pose, &chosen, FILLING.stiffness)
    }
}
