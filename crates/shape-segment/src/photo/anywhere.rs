//! The search without a box, and in every orientation.

use bibby_reid_energy::Histograms;
use ndarray::{Array2, ArrayView3, Zip};
use shape_appearance::{Prior, Window, knob};

use super::boxed::histograms;
use super::sighting::{Guess, Sighting, Source, loose_box};
use super::start::is_usable;
use super::view::{BEYOND, View};
use crate::scan::Reach;
use crate::{Error, Model};

/// Samples in the image on which boxes are proposed.
const OVERVIEW_SAMPLES: f64 = 50_000.0;
/// Samples in the image on which a box is drawn in around its object.
const ROUGH_SAMPLES: f64 = 10_000.0;
/// Boxes that are tried.
const CANDIDATES: usize = 3;
/// A box has settled when it overlaps the one before by this much, or after this many moves.
const SETTLED: f64 = 0.9;
const MOST_MOVES: usize = 5;

impl Model {
    /// `colours` are the object's, if it has been seen before.
    pub(super) fn anywhere(&self, photo: ArrayView3<'_, u8>, colours: Option<&Histograms>) -> Result<Sighting, Error> {
        let whole = Window::whole((photo.dim().0, photo.dim().1));
        let overview = View::new(photo, &whole, OVERVIEW_SAMPLES)?;
        let odds = match colours {
            Some(colours) => colours.log_odds(overview.image.view())?,
            None => self.stands_out(&overview)?,
        };
        let (most, lean) = (knob("AC", 2.0), knob("AL", 0.0));
        let mut best: Option<Sighting> = None;
        for region in self.looks.silhouettes.locate(odds.mapv(|odds| (odds + lean).clamp(-most, most)).view(), knob("CAND", CANDIDATES as f32) as usize)? {
            let region = self.drawn_in(photo, overview.in_photo(&region).grown(knob("AG", 0.1).into()))?;
            let sighting = self.in_box(photo, &region)?;
            // The correlation's order stands unless a later box is clearly better.
            if best.as_ref().is_none_or(|best| sighting.confidence > best.confidence + f64::from(knob("AM", 0.05))) {
                best = Some(sighting);
            }
            if best.as_ref().is_some_and(|best| best.confidence > f64::from(knob("SURE", 0.7))) {
                break;
            }
        }
        self.widened(best.expect("correlation gives at least one box"))
    }

    /// The search in a box that a caller drew, which may be far too loose or around a turned object.
    pub(super) fn boxed(&self, photo: ArrayView3<'_, u8>, region: &Window) -> Result<Sighting, Error> {
        let first = self.in_box(photo, region)?;
        let whole = Window::whole(first.view.photo_size);
        let second = if region.overlap(&whole) > 0.99 {
            self.anywhere(photo, None)?
        } else if first.bounds().is_some_and(|seen| seen.overlap(region) < knob("LOOSE", 0.65).into()) {
            self.in_box(photo, &self.drawn_in(photo, *region)?)?
        } else {
            return self.widened(first);
        };
        self.widened(if second.confidence > first.confidence { second } else { first })
    }

    /// The log-odds of the object all over an image: by the learned appearance, on the whole and on
    /// overlapping tiles; or else by how much rarer a colour is at the border than within.
    fn stands_out(&self, view: &View) -> Result<Array2<f32>, Error> {
        let (size, whole) = (view.size(), Window::whole(view.size()));
        let Some(appearance) = &self.looks.appearance else {
            let inner = whole.within(&whole.grown(-0.08));
            let chance = inner.crop_map_or(Array2::ones(size).view(), 0.0)?;
            return Ok(histograms(view, &chance)?.log_odds(view.image.view())? - knob("SB", 0.5));
        };
        let mut odds = appearance.log_odds(view.image.view(), &whole, Prior::Anywhere)?;
        let (width, height) = (whole.width / 2.0, whole.height / 2.0);
        for (row, column) in ndarray::indices((3, 3)) {
            if knob("TILES", 1.0) == 0.0 { break; }
            let (left, top) = (whole.left + column as f64 * width / 2.0, whole.top + row as f64 * height / 2.0);
            let tile = appearance.log_odds(view.image.view(), &Window { left, top, width, height, ..whole }, Prior::Anywhere)?;
            Zip::from(&mut odds).and(&tile).for_each(|odds, &tile| *odds = odds.max(tile));
        }
        Ok(odds)
    }

    /// Moves a box until it lies around what is seen in it.
    fn drawn_in(&self, photo: ArrayView3<'_, u8>, region: Window) -> Result<Window, Error> {
        let size = (photo.dim().0, photo.dim().1);
        let mut region = region.clipped(size);
        for _ in 0..knob("MOVES", MOST_MOVES as f32) as usize {
            let view = View::new(photo, &region, ROUGH_SAMPLES)?;
            let seen = loose_box(&view.cut(&self.guess(&view)?.level, 20)?);
            let Some(seen) = seen.map(|seen| view.in_photo(&seen).clipped(size)).filter(is_usable) else { break };
            if std::mem::replace(&mut region, seen).overlap(&seen) > SETTLED {
                break;
            }
        }
        Ok(region)
    }

    /// If a sighting is poor, tries every angle and the mirror image.
    pub(super) fn widened(&self, upright: Sighting) -> Result<Sighting, Error> {
        if upright.turned || upright.confidence > f64::from(knob("POOR", 0.55)) {
            return Ok(upright);
        }
        let evidence = upright.evidence.mapv(|odds| odds.clamp(-2.0, 2.0));
        let around = self.pose_of(&upright.view, &upright.level);
        let reach = Reach { steps: 1, stride: 2, scales: [1.05, 1.05], sizes: 1, rough: true };
        let score = self.templates.scan(evidence.view(), BEYOND, &around, &reach)?[0].score;
        let start = self.templates.scan_orientations(evidence.view(), BEYOND, &around, &reach, None)?[0];
        if start.score - score <= knob("TG", 0.05) * score.abs() || !start.pose.mirrored && start.pose.angle.cos() > 0.97 {
            return Ok(upright);
        }
        let (mut view, mut level) = (upright.view.clone(), upright.evidence.clone());
        let (mut pose, mut latent) = (start.pose, self.latent_of(start.example));
        for round in 1.. {
            let fit = self.fit_level(&level, &pose, latent.view())?;
            let turned = self.settle(view, Guess { level, source: Source::Colours }, fit, true)?;
            if round == knob("TR", 2.0) as usize {
                return Ok(if turned.confidence > upright.confidence + f64::from(knob("TM", 0.08)) { turned } else { upright });
            }
            (view, level, pose, latent) = (turned.view, turned.evidence, turned.fit.pose, turned.fit.latent);
        }
        unreachable!()
    }
}
