//! Following the object from one frame of a video to the next.

use std::sync::Arc;

use bibby_reid_energy::Histograms;
use ndarray::{Array1, ArrayView3};
use shape_appearance::{Window, knob};

use super::boxed::histograms;
use super::sighting::{Guess, Sighting, Source};
use super::view::{BEYOND, View, chance_of};
use crate::placing::{in_input, in_window};
use crate::scan::Reach;
use crate::{Error, Model, Pose};

/// Samples in the working image of a frame.
const SAMPLES: f64 = 16_000.0;
/// How far the object may move between frames, in its own sizes, without a search of the whole frame.
const MOTION: f64 = 0.15;
/// The object is lost when its confidence falls below this share of the usual one.
const LOST: f64 = 0.6;
/// The weight of each new frame in the usual confidence.
const FORGETTING: f64 = 0.1;

/// What is known from the last frame in which the object was seen. Places are in that frame.
#[derive(Debug)]
pub(crate) struct Memory {
    frame: (usize, usize, usize),
    bounds: Window,
    pose: Pose,
    latent: Array1<f64>,
    turned: bool,
    colours: Histograms,
    usual_confidence: f64,
}

impl Memory {
    /// The memory for the next frame. A frame without the object leaves it as it was.
    pub(super) fn after(before: Option<&Arc<Self>>, sighting: &Sighting) -> Result<Option<Arc<Self>>, Error> {
        let Sighting { view, fit, confidence, .. } = sighting;
        let Some(bounds) = sighting.bounds().filter(|_| before.is_none_or(|before| before.accepts(sighting))) else {
            return Ok(before.cloned());
        };
        let usual = before.map_or(*confidence, |before| before.usual_confidence);
        Ok(Some(Arc::new(Self {
            frame: (view.photo_size.0, view.photo_size.1, view.image.dim().2),
            bounds,
            pose: in_input(&view.window, &fit.pose),
            latent: fit.latent.clone(),
            turned: sighting.turned || fit.pose.angle.cos() < 0.95,
            colours: histograms(view, &chance_of(&sighting.level, 1.0))?,
            usual_confidence: usual + FORGETTING * (confidence - usual),
        })))
    }

    /// Whether it can be from this model and an earlier frame of this video.
    pub(super) fn suits(&self, model: &Model, frame: ArrayView3<'_, u8>) -> bool {
        self.frame == frame.dim() && self.latent.len() == model.hierarchy.finest().dimensions()
    }

    fn accepts(&self, sighting: &Sighting) -> bool {
        sighting.confidence >= (LOST * self.usual_confidence).max(knob("LOSTAT", 0.25).into())
    }
}

impl Model {
    pub(super) fn track(&self, frame: ArrayView3<'_, u8>, memory: &Memory) -> Result<Sighting, Error> {
        let view = View::new(frame, &memory.bounds.grown(MOTION), knob("VPIX", SAMPLES as f32).into())?;
        let level = memory.colours.log_odds(view.image.view())?.mapv(|odds| odds.clamp(-3.0, 3.0));
        let reach = Reach { steps: 3, stride: 2, scales: [1.0, 1.0], sizes: 1, rough: true };
        let start = self.templates.scan(level.view(), BEYOND, &in_window(&view.window, &memory.pose), &reach)?[0];
        let latent = if knob("PREV", 0.0) > 0.0 { memory.latent.clone() } else { self.latent_of(start.example) };
        let fit = self.fit_level(&level, &start.pose, latent.view())?;
        let near = self.settle(view, Guess { level, source: Source::Colours }, fit, memory.turned)?;
        if memory.accepts(&near) {
            return Ok(near);
        }
        // Colours from a frame without the object would never find it.
        let trusted = memory.usual_confidence > f64::from(knob("TRUST", 0.4));
        let far = self.anywhere(frame, trusted.then_some(&memory.colours))?;
        Ok(if far.confidence > near.confidence { far } else { near })
    }
}
