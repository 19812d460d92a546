//! The search in a box.

use ndarray::{Array2, ArrayView3, s};
use shape_appearance::{Prior, Window};

use super::confidence::confidence;
use super::maps::{CLEAR, MATCHED, blend, bounded, chance_of, level_of};
use super::sighting::{Guess, Sighting, Source};
use super::view::{BEYOND, View};
use crate::scan::{Reach, ideal_score};
use crate::{Error, Model, Pose};

/// Samples in the working image, and in the smaller one on which colours and masks take turns.
const SAMPLES: f64 = 32_000.0;
const COARSE_SAMPLES: f64 = 16_000.0;
/// Those turns.
const ROUNDS: usize = 4;
/// By what share a mirror image must match better to be preferred.
const MIRROR_MARGIN: f32 = 0.25;
/// A box that overlaps its object's by less than this is drawn in and searched again.
const TOO_LOOSE: f64 = 0.6;

impl Model {
    /// In a box that a caller drew, which may be far too loose or around a turned object.
    pub(super) fn boxed(
        &self,
        photo: ArrayView3<'_, u8>,
        region: &Window,
    ) -> Result<Sighting, Error> {
        let first = self.in_box(photo, region)?;
        let second = if region.overlap(&Window::whole(first.view.photo_size)) > 0.99 {
            self.anywhere(photo, None)?
        } else if let Some(seen) = first.bounds().filter(|seen| seen.overlap(region) < TOO_LOOSE) {
            self.in_box(photo, &self.drawn_in(photo, seen.grown(0.05))?)?
        } else {
            return self.widened(first);
        };
        self.widened(if second.confidence > first.confidence { second } else { first })
    }

    /// With the object taken to stand as in the training masks, or as their mirror image.
    pub(super) fn in_box(
        &self,
        photo: ArrayView3<'_, u8>,
        region: &Window,
    ) -> Result<Sighting, Error> {
        let view = View::new(photo, region, SAMPLES)?;
        let guess = self.guess(&view)?;
        let (around, map) = (self.pose_of(&view, &guess.level), bounded(&guess.level, MATCHED));
        let reach = Reach { steps: 1, stride: 1, scales: [1.03; 2], sizes: 1, rough: true };
        let start = if self.aligned {
            self.templates.scan_orientations(map.view(), BEYOND, &around, &reach, None)?[0]
        } else {
            let scan = |mirrored| {
                self.templates.scan(map.view(), BEYOND, &Pose { mirrored, ..around }, &reach)
            };
            let (plain, mirrored) = (scan(false)?[0], scan(true)?[0]);
            if is_clearly_better(mirrored.score, plain.score, MIRROR_MARGIN)
                && self.is_surely_mirrored(&map, &around)?
            {
                mirrored
            } else {
                plain
            }
        };
        let fit =
            self.fit_level(&guess.level, &start.pose, self.latent_of(start.example).view())?;
        self.settle(view, guess, fit, self.aligned)
    }

    /// Whether, in a closer scan, the mirror image gains more than held-out training masks did by
    /// chance. A false mirroring would change what the parameters mean.
    fn is_surely_mirrored(&self, map: &Array2<f32>, around: &Pose) -> Result<bool, Error> {
        let (reach, ideal) = (Reach { sizes: 3, ..Reach::NEAR }, ideal_score(map.view()));
        let shortfall = |mirrored| {
            let matches =
                self.templates.scan(map.view(), BEYOND, &Pose { mirrored, ..*around }, &reach)?;
            Ok::<_, Error>(matches[0].shortfall(ideal))
        };
        Ok(shortfall(true)? < self.calibration.turn * shortfall(false)?)
    }

    /// The learned appearance's first look. Without one, rounds between the colours and the
    /// training masks that match them.
    pub(super) fn guess(&self, view: &View) -> Result<Guess, Error> {
        if let Some(appearance) = &self.looks.appearance {
            let level = appearance.log_odds(view.image.view(), &view.region, Prior::Boxed)?;
            return Ok(Guess { level, source: Source::Learned });
        }
        let coarse = View::new(view.image.view(), &view.region, COARSE_SAMPLES)?;
        let (plain, mirrored) =
            (self.round(&coarse, false, None)?, self.round(&coarse, true, None)?);
        let is_mirrored = is_clearly_better(mirrored.score, plain.score, MIRROR_MARGIN);
        let mut round = if is_mirrored { mirrored } else { plain };
        let cut = |round: &Round| coarse.cut(&(level_of(&round.consensus) + &round.odds));
        for _ in 1..ROUNDS {
            round =
                self.round(&coarse, is_mirrored, Some(blend(&cut(&round)?, &round.consensus)))?;
        }
        let fine = Window::whole(view.size()).within(&coarse.window);
        let source = Source::Consensus(fine.crop_map(round.consensus.view())?);
        Ok(Guess { level: fine.crop_map(cut(&round)?.view())?, source })
    }

    /// Counts the colours under `chance`, or at first under the mean mask, and matches masks to them.
    fn round(
        &self,
        view: &View,
        mirrored: bool,
        chance: Option<Array2<f32>>,
    ) -> Result<Round, Error> {
        let (silhouettes, mut region) = (&self.looks.silhouettes, view.region);
        if mirrored {
            region.left = view.size().1 as f64 - 1.0 - region.left - region.width;
        }
        let facing = |map: Array2<f32>| {
            if mirrored { map.slice(s![.., ..;-1]).as_standard_layout().into_owned() } else { map }
        };
        let chance = match chance {
            Some(chance) => chance,
            None => facing(silhouettes.mean(&region, view.size())?),
        };
        let odds = view.colour_odds(&chance)?;
        let consensus =
            facing(silhouettes.consensus(facing(bounded(&odds, MATCHED)).view(), &region)?);
        let score = (bounded(&odds, MATCHED) * &consensus).sum();
        Ok(Round { odds, consensus, score })
    }

    /// The upright pose of what a level shows, or of the box if it shows nothing.
    pub(super) fn pose_of(&self, view: &View, level: &Array2<f32>) -> Pose {
        let radius = self.basis.frame().radius;
        Pose::of_mask(level.mapv(|level| level > 0.0).view(), radius).unwrap_or_else(|_| {
            let Window { left, top, width, height, .. } = view.region;
            // The RMS radius of the ellipse in a box is a quarter of the diagonal.
            Pose::new(left + width / 2.0, top + height / 2.0, width.hypot(height) / 4.0 / radius)
        })
    }

    /// The paper's method: one pair of histograms, and a search from the latent space's centre.
    pub(super) fn by_histograms(
        &self,
        photo: ArrayView3<'_, u8>,
        region: &Window,
    ) -> Result<Sighting, Error> {
        let view = View::new(photo, region, SAMPLES)?;
        let mut shape = self.looks.silhouettes.mean(&view.region, view.size())? * 2.0 - 1.0;
        let odds = |shape: &Array2<f32>| {
            Ok::<_, Error>(view.histograms(&chance_of(shape, 1.0))?.log_odds(view.image.view())?)
        };
        let mut evidence = odds(&shape)?;
        let mut fit =
            self.fit_level(&evidence, &self.pose_of(&view, &shape), self.central_latent().view())?;
        for _ in 0..ROUNDS {
            fit = self.fit_level(&evidence, &fit.pose, fit.latent.view())?;
            shape = view.shape(fit.level_set.view(), &fit.pose)?;
            evidence = odds(&shape)?;
        }
        let level = view.cut(&(level_of(&chance_of(&shape, CLEAR)) + &evidence))?;
        let confidence = confidence(&view.image, &evidence, &level, &shape);
        Ok(Sighting { view, evidence, level, fit, turned: false, confidence })
    }
}

struct Round {
    odds: Array2<f32>,
    consensus: Array2<f32>,
    /// The log-odds that the consensus gathers.
    score: f32,
}

pub(super) fn is_clearly_better(score: f32, than: f32, margin: f32) -> bool {
    score - than > margin * than.abs()
}
