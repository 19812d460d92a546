//! Following the object from one frame of a video to the next.

use std::fmt;
use std::sync::Arc;

use bibby_reid_energy::Histograms;
use ndarray::{ArrayView3, Zip};
use shape_appearance::Window;

use super::maps::{CLEAR, bounded, chance_of};
use super::sighting::{Guess, Sighting, Source};
use super::view::{BEYOND, View};
use crate::placing::{in_input, in_window};
use crate::scan::Reach;
use crate::{Error, Model};

/// Samples in the working image of a frame.
const SAMPLES: f64 = 10_000.0;
/// How far the object may move between frames, in its own sizes, without a search of the whole frame.
const MOTION: f64 = 0.15;
/// The object is lost when its confidence falls below this share of the usual one.
const LOST: f64 = 0.7;
/// It is also lost below this confidence, whatever the usual one.
const HOPELESS: f64 = 0.15;
/// Above this usual confidence, the remembered colours are taken to be the object's.
const TRUSTED: f64 = 0.35;
/// The share of a mask that has the remembered colours if it is the same object.
const SAME_COLOURS: f64 = 0.8;
/// An object that is found again is doubted if its size has changed by more than this factor.
const SAME_SIZE: f64 = 1.25;
/// An object that has come to lean by more than this, in radians, counts as turned.
const LEAN: f64 = 0.3;
/// The weight of each new frame in the usual confidence.
const FORGETTING: f64 = 0.05;

/// The last frame in which the object was seen.
pub(crate) struct Memory {
    sighting: Sighting,
    bounds: Window,
    usual_confidence: f64,
}

impl fmt::Debug for Memory {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Memory").field("bounds", &self.bounds).finish_non_exhaustive()
    }
}

impl Memory {
    /// The memory for the next frame. A frame without the object leaves it as it was.
    pub(super) fn after(before: Option<&Arc<Self>>, sighting: Sighting) -> Option<Arc<Self>> {
        let Some(bounds) =
            sighting.bounds().filter(|_| before.is_none_or(|before| before.accepts(&sighting)))
        else {
            return before.cloned();
        };
        let usual = before.map_or(sighting.confidence, |before| before.usual_confidence);
        let usual_confidence = usual + FORGETTING * (sighting.confidence - usual);
        Some(Arc::new(Self { sighting, bounds, usual_confidence }))
    }

    /// Whether it can be from an earlier frame of this video.
    pub(super) fn suits(&self, frame: ArrayView3<'_, u8>) -> bool {
        let View { photo_size: (rows, columns), image, .. } = &self.sighting.view;
        frame.dim() == (*rows, *columns, image.dim().2)
    }

    fn accepts(&self, sighting: &Sighting) -> bool {
        sighting.confidence >= (LOST * self.usual_confidence).max(HOPELESS)
    }
}

impl Model {
    pub(super) fn track(
        &self,
        frame: ArrayView3<'_, u8>,
        memory: &Memory,
    ) -> Result<Sighting, Error> {
        let last = &memory.sighting;
        let colours = last.view.histograms(&chance_of(&last.level, 1.0))?;
        // Colours from a frame without the object would never find it.
        let trusted = (memory.usual_confidence > TRUSTED).then_some(&colours);

        let view = View::new(frame, &memory.bounds.grown(MOTION), SAMPLES)?;
        let level = bounded(&colours.log_odds(view.image.view())?, CLEAR);
        let around = in_window(&view.window, &in_input(&last.view.window, &last.fit.pose));
        let reach = Reach { steps: 2, stride: 2, scales: [1.0; 2], sizes: 1, rough: true };
        let start = self.templates.scan(level.view(), BEYOND, &around, &reach)?[0];
        let fit = self.fit_level(&level, &start.pose, self.latent_of(start.example).view())?;
        let turned = last.turned || fit.pose.angle.cos() < LEAN.cos();
        let near = recognised(
            self.settle(view, Guess { level, source: Source::Colours }, fit, turned)?,
            trusted,
        )?;
        if memory.accepts(&near) {
            return Ok(near);
        }
        let mut far = recognised(self.widened(self.anywhere(frame, trusted)?)?, trusted)?;
        let size = |sighting: &Sighting| in_input(&sighting.view.window, &sighting.fit.pose).scale;
        let growth = size(&far) / size(last);
        if trusted.is_some() {
            far.confidence *= (SAME_SIZE * growth.min(1.0 / growth)).clamp(0.5, 1.0);
        }
        Ok(if far.confidence > near.confidence { far } else { near })
    }
}

/// Lowers the confidence in something of other colours than the object had.
fn recognised(mut sighting: Sighting, colours: Option<&Histograms>) -> Result<Sighting, Error> {
    let Some(colours) = colours else { return Ok(sighting) };
    let odds = colours.log_odds(sighting.view.image.view())?;
    let (alike, area) =
        Zip::from(&sighting.level).and(&odds).fold((0, 1), |(alike, area), &level, &odds| {
            (alike + u32::from(level > 0.0 && odds > 0.0), area + u32::from(level > 0.0))
        });
    sighting.confidence *= (f64::from(alike) / f64::from(area) / SAME_COLOURS).min(1.0);
    Ok(sighting)
}
