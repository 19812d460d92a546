//! Reading a mask as one that lacks parts and has false ones.
//!
//! Damage misleads a scan, often into a smaller shape that explains only what is left. So several
//! starts are tried. From the best, finding the damage and completing the shape without it take turns.

use levelset_dct::{Pose, signed_distance};
use ndarray::{Array2, ArrayView2, Zip};
use rayon::prelude::*;

use super::canvas::{Canvas, SHOWN, levels, signed};
use super::completion::Bending;
use super::damage::Damage;
use super::search::{Explanation, FAR, Search};
use crate::Error;
use crate::scan::{Reach, ideal_score};

const STARTS: usize = 6;
const ROUNDS: usize = 2;

/// Starts differ by this much in place, over the radius, plus ln scale.
const APART: f64 = 0.25;

/// Stiff while the damage is barely known, so that examples do not bend to it.
const TRIAL: Bending = Bending { examples: 5, stiffness: 4.0 };
const ROUND: Bending = Bending { examples: 14, stiffness: 2.0 };
const LAST: Bending = Bending { examples: 24, stiffness: 1.0 };

/// Whoever marks what is unknown has vouched for the rest, so damage must be this much more severe.
const VOUCHED: f32 = 8.0;

/// Bent examples can hide damage, by taking a cut for a contour. So from this severity on, an unusual
/// mask is tried for a repair even where the damage is no more than sound masks show.
const SUSPECT: f32 = 0.04;

/// Such a repair is kept if its severity, times the fall in the logarithm of the misfit, is above this.
const DISCOVERY: f32 = 0.22;

/// How much more evidence a repair needs for each unit of [`Damage::scatter`].
const SCATTER_DOUBT: f32 = 12.0;

/// By how much the logarithm of an upright repair's misfit may exceed that of a turned one.
const UPRIGHT_FAVOUR: f32 = 1.0;

/// A repair of plain damage is kept if it makes the shape plausible, or lowers its misfit by this many deviations.
/// An unusual but sound shape fits no better for having parts replaced.
const GAIN: f32 = 0.7;

impl Search<'_> {
    /// A repair, if `sound` shows damage and the repair explains it.
    pub(super) fn repaired_if_better(
        &self,
        sound: &Explanation,
    ) -> Result<Option<Explanation>, Error> {
        let calibration = &self.model.calibration;
        let Canvas { is_marked, has_unknown, shown, .. } = *self.canvas;
        let severity = sound.damage.severity / if is_marked { VOUCHED } else { 1.0 };
        let is_broken = !has_unknown && sound.damage.pieces > calibration.pieces;
        let is_suspect =
            !is_marked && severity > SUSPECT && calibration.surprise(sound.misfit) > 0.0;
        if !(is_broken || is_suspect || calibration.is_damage(severity)) {
            return Ok(None);
        }
        let Pose { angle, mirrored, .. } = sound.completion.pose;
        let found = Pose { angle, mirrored, ..shown };
        let mut best = self.repaired(&found)?;
        // Damage can make a wrong orientation fit best.
        if found != shown && !self.model.aligned {
            let upright = self.repaired(&shown)?;
            let cost = |Explanation { misfit, damage, .. }: &Explanation| {
                misfit.ln() + 0.3 * damage.severity + damage.scatter
            };
            if cost(&upright) < cost(&best) + UPRIGHT_FAVOUR {
                best = upright;
            }
        }

        let (is_plausible, doubt) =
            (calibration.is_plausible(best.misfit), 1.0 + SCATTER_DOUBT * best.damage.scatter);
        let explains = if is_broken || calibration.is_damage(severity / doubt.sqrt()) {
            is_plausible
                || calibration.surprise(sound.misfit) - calibration.surprise(best.misfit) > GAIN
        } else {
            let gain = (sound.misfit / best.misfit).ln() * best.damage.severity;
            is_suspect && is_plausible && gain > DISCOVERY * doubt
        };
        let is_better = explains && calibration.is_damage(best.damage.severity);
        Ok(is_better.then_some(Explanation { misfit: sound.misfit, ..best }))
    }

    /// The best repair in the orientation of `around`.
    fn repaired(&self, around: &Pose) -> Result<Explanation, Error> {
        let mut best = self.best_start(around)?;
        for _ in 0..ROUNDS {
            let known = self.without_damage(&best, Damage::WIDE)?;
            best.matches =
                self.scan(signed(known.view()).view(), &best.completion.pose, &Reach::NEAR)?;
            best = self.completed(best, known.view(), ROUND)?;
        }
        let known = self.without_damage(&best, Damage::CLOSE)?;
        self.completed(best, known.view(), LAST)
    }

    /// Of a few different places and sizes, the one whose shape best follows the canvas's contour.
    fn best_start(&self, around: &Pose) -> Result<Explanation, Error> {
        let (evidence, judge) =
            (self.sceptical_evidence(2.2, 2.5), self.sceptical_evidence(3.0, 1.0));
        let radius = self.model.basis.frame().radius;
        let mut starts: Vec<Pose> = Vec::new();
        for pose in self.scan(evidence.view(), around, &FAR)?.iter().map(|found| found.pose) {
            let gap = |to: &Pose| {
                (to.x - pose.x).hypot(to.y - pose.y) / (radius * to.scale)
                    + (to.scale / pose.scale).ln().abs()
            };
            if starts.len() < STARTS && starts.iter().all(|start| gap(start) > APART) {
                starts.push(pose);
            }
        }
        let ideal = ideal_score(judge.view());
        let tried = starts.par_iter().map(|start| {
            let matches = self.scan(evidence.view(), start, &Reach::NEAR)?;
            let completion = self.model.blend(&matches)?;
            let damage = self.damage(&completion)?;
            let blended = Explanation {
                misfit: completion.misfit,
                completion,
                damage,
                matches,
                repaired: true,
                rivals: Vec::new(),
            };
            let known = self.without_damage(&blended, Damage::WIDE)?;
            let tried = self.completed(blended, known.view(), TRIAL)?;
            let levels =
                levels(tried.completion.level_set.view(), &tried.completion.pose, judge.dim())?;
            let score = Zip::from(&judge)
                .and(&levels)
                .fold(0.0, |sum, &evidence, &level| sum + evidence * f32::from(level > 0.0));
            Ok((0.1 * tried.misfit.ln() + 0.5 * tried.damage.scatter - score / ideal, tried))
        });
        let tried = tried.collect::<Result<Vec<_>, Error>>()?;
        Ok(tried.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("a scan has matches").1)
    }

    fn without_damage(&self, explanation: &Explanation, reach: f32) -> Result<Array2<f32>, Error> {
        explanation.damage.erased(
            self.canvas.probabilities.view(),
            &explanation.completion.pose,
            reach,
        )
    }

    fn completed(
        &self,
        last: Explanation,
        known: ArrayView2<'_, f32>,
        bending: Bending,
    ) -> Result<Explanation, Error> {
        let completion = self.complete(known, &last.completion, &last.matches, bending)?;
        let damage = self.damage(&completion)?;
        Ok(Explanation { misfit: completion.misfit, completion, damage, ..last })
    }

    /// Evidence that trusts the object's pixels ten times as much as the background's, and adds
    /// `weight` for those within about `width` cells of a contour.
    fn sceptical_evidence(&self, weight: f32, width: f64) -> Array2<f32> {
        let probabilities = &self.canvas.probabilities;
        let mut nearness = signed_distance::<f32, _>(probabilities.mapv(|p| p > SHOWN).view())
            .unwrap_or_else(|_| Array2::zeros(probabilities.dim()));
        let width = (width * self.canvas.shown.scale) as f32;
        nearness.mapv_inplace(|distance| -distance.abs() / width);
        shape_numerics::exp_in_place(nearness.as_slice_memory_order_mut().expect("a new array"));
        Zip::from(probabilities).and(&nearness).map_collect(|&p, &nearness| {
            (2.0 * p - 1.0) * (if p > 0.5 { 1.0 } else { 0.1 } + weight * nearness)
        })
    }
}
