//! The search in a box.

use bibby_reid_energy::Histograms;
use ndarray::{Array2, ArrayView3};
use shape_appearance::{Prior, Window, knob};

use super::sighting::{Guess, Sighting, Source, blend, confidence};
use super::view::{BEYOND, View, chance_of, level_of};
use crate::scan::Reach;
use crate::{Error, Model, Pose};

/// Samples in the working image.
const SAMPLES: f64 = 40_000.0;

impl Model {
    /// With the object taken to stand as in the training masks.
    pub(super) fn in_box(&self, photo: ArrayView3<'_, u8>, region: &Window) -> Result<Sighting, Error> {
        let view = View::new(photo, region, knob("PIX", SAMPLES as f32).into())?;
        let guess = self.guess(&view)?;
        let (around, clear) = (self.pose_of(&view, &guess.level), guess.level.mapv(|level| level.clamp(-2.0, 2.0)));
        let reach = Reach { steps: 1, stride: 1, scales: [1.0, 1.1], sizes: 2, rough: true };
        let start = match self.aligned {
            true => self.templates.scan_orientations(clear.view(), BEYOND, &around, &reach, None)?[0],
            false => self.templates.scan(clear.view(), BEYOND, &around, &reach)?[0],
        };
        let fit = self.fit_level(&guess.level, &start.pose, self.latent_of(start.example).view())?;
        self.settle(view, guess, fit, self.aligned)
    }

    /// The learned appearance's first look. Without one, rounds between colours and the training
    /// masks that match them, starting from the mean mask.
    pub(super) fn guess(&self, view: &View) -> Result<Guess, Error> {
        let silhouettes = &self.looks.silhouettes;
        if let Some(appearance) = self.looks.appearance.as_ref() {
            let level = appearance.log_odds(view.image.view(), &view.region, Prior::Boxed)?;
            return Ok(Guess { level, source: Source::Learned });
        }
        let coarse = View::new(view.image.view(), &view.region, knob("GPIX", 12_000.0).into())?;
        let mut chance = silhouettes.mean(&coarse.region, coarse.size())?;
        let (mut level, mut consensus): (Array2<f32>, Array2<f32>) = Default::default();
        for _ in 0..knob("ROUNDS", 4.0) as usize {
            let odds = coarse.colour_odds(&chance)?;
            let most = knob("CL", 2.0);
            consensus = silhouettes.consensus(odds.mapv(|odds| odds.clamp(-most, most)).view(), &coarse.region)?;
            level = coarse.cut_by(&(odds + level_of(&consensus)), knob("CS0", 20.0) as usize, knob("EW0", 4.0))?;
            chance = blend(&level, &consensus);
        }
        let fine = Window::whole(view.size()).within(&coarse.window);
        Ok(Guess { level: fine.crop_map(level.view())?, source: Source::Consensus(fine.crop_map(consensus.view())?) })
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

    /// The paper's method: one pair of histograms, and the latent spaces' shape from their centre.
    pub(super) fn by_histograms(&self, photo: ArrayView3<'_, u8>, region: &Window) -> Result<Sighting, Error> {
        const ROUNDS: usize = 3;
        let view = View::new(photo, region, SAMPLES)?;
        let mean = self.looks.silhouettes.mean(&view.region, view.size())?;
        let mut evidence = histograms(&view, &mean)?.log_odds(view.image.view())?;
        let mut fit = self.fit_level(&evidence, &self.pose_of(&view, &(mean - 0.5)), self.central_latent().view())?;
        for _ in 1..ROUNDS {
            let shape = view.shape(fit.level_set.view(), &fit.pose)?;
            evidence = histograms(&view, &chance_of(&shape, 1.0))?.log_odds(view.image.view())?;
            fit = self.fit_level(&evidence, &fit.pose, fit.latent.view())?;
        }
        let shape = view.shape(fit.level_set.view(), &fit.pose)?;
        let level = view.cut(&(&evidence + level_of(&chance_of(&shape, 3.0))), 30)?;
        let confidence = confidence(&view, &evidence, &level, &shape);
        Ok(Sighting { view, evidence, level, fit, turned: false, confidence })
    }
}

/// The paper's colour models, under a chance of each sample's being the object.
pub(super) fn histograms(view: &View, chance: &Array2<f32>) -> Result<Histograms, Error> {
    /// Keeps a region from being empty.
    const TRACE: f32 = 1e-6;
    let object = chance.mapv(|chance| chance.powi(2) + TRACE);
    let background = chance.mapv(|chance| (1.0 - chance).powi(2) + TRACE);
    Ok(Histograms::new(view.image.view(), object.view(), background.view())?)
}
