//! From a photo to the silhouette.
//!
//! Every start leads to a [`Sighting`]: evidence on a small working image, a shape fitted to it,
//! and a contour cut along the image's edges.

mod anywhere;
mod boxed;
mod confidence;
mod following;
mod looks;
mod maps;
mod sighting;
mod start;
#[cfg(test)]
mod tests;
mod turned;
mod view;

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, ArrayView3};

use crate::found::Outline;
use crate::hypotheses::{Finished, Scene};
use crate::latent_fit::Fitter;
use crate::placing::{centred, in_input};
use crate::{Error, Found, Method, Model, Pose, SearchOptions};
pub(crate) use following::Memory;
pub(crate) use looks::Looks;
#[cfg(feature = "serde")]
pub(crate) use looks::StoredLooks;
use maps::{CLEAR, bounded};
use sighting::Sighting;
pub use start::{Rect, Start};
use view::BEYOND;

impl Model {
    /// Finds the object in a photo, `[row, column, channel]` with 1 or 3 channels.
    ///
    /// A photo without the object is no error: its result has a low confidence.
    ///
    /// # Errors
    /// The photo is empty or has other channels, under 4 x 4 pixels of the box lie in it, or an
    /// option is out of range.
    pub fn segment(
        &self,
        photo: ArrayView3<'_, u8>,
        start: Start<'_>,
        options: &SearchOptions,
    ) -> Result<Found, Error> {
        options.check()?;
        let size = (photo.dim().0, photo.dim().1);
        let region = match start {
            Start::Box(rect) => rect.region(size)?,
            _ => Rect::whole(size).region(size)?,
        };
        let previous =
            if let Start::Previous(found) = start { found.memory.as_ref() } else { None };
        let memory = previous.filter(|memory| memory.suits(photo));
        let mut options = *options;
        let sighting = match (start, memory) {
            _ if options.method == Method::Paper => self.by_histograms(photo, &region)?,
            (Start::Box(_), _) => self.boxed(photo, &region)?,
            (_, Some(memory)) => {
                options.hypotheses = 1;
                self.track(photo, memory)?
            }
            _ => self.widened(self.anywhere(photo, None)?)?,
        };
        // A frame of video has no time for the last steps.
        let settles = options.method == Method::Refined && memory.is_none();
        let mut found = self.ranked(&sighting, &options, settles)?;
        found.memory = Memory::after(memory, sighting);
        Ok(found)
    }

    fn ranked(
        &self,
        sighting: &Sighting,
        options: &SearchOptions,
        settles: bool,
    ) -> Result<Found, Error> {
        let Sighting { view, evidence, fit, .. } = sighting;
        let finished = |level: Array2<f32>| {
            let working = level.mapv(|level| level > 0.0);
            let unseen =
                working.iter().zip(evidence).filter(|&(&inside, &odds)| inside && odds <= 0.0);
            let filled_share = unseen.count() as f64
                / working.iter().filter(|&&inside| inside).count().max(1) as f64;
            let pose = in_input(&view.window, &centred(level.dim()));
            Finished {
                outline: Outline::Field(Arc::new(level), pose, view.photo_size),
                working,
                filled_share,
            }
        };
        // Another hypothesis's shape decides wherever the first was in doubt.
        let finish = |level_set: ArrayView2<'_, f32>, pose: &Pose| {
            Ok(finished(view.shape(level_set, pose)? + &sighting.level))
        };
        let best = finished(sighting.level.clone());
        let resemblance = match &self.looks.appearance {
            // The training photos show the parameters of objects that stand as they do.
            Some(appearance)
                if self.readout.is_some()
                    && !sighting.turned
                    && !fit.pose.mirrored
                    && best.working.iter().any(|&inside| inside) =>
            {
                Some(appearance.resemblance(view.image.view(), best.working.view())?.to_vec())
            }
            _ => None,
        };
        let mut fitter =
            Fitter::new(self, bounded(&sighting.level, CLEAR).view(), BEYOND, &fit.pose)?;
        if options.method == Method::Refined {
            // These searches start from a fit, and the final mask does not depend on them.
            (fitter.options.steps, fitter.options.coarse_steps, fitter.options.closing_steps) =
                (1, 0, 0);
        }
        let scene = Scene {
            window: view.window,
            size: view.photo_size,
            fitter: &fitter,
            settles,
            latent: fit.latent.clone(),
            orientation: if sighting.turned { fit.pose } else { Pose { angle: 0.0, ..fit.pose } },
            best,
            finish: &finish,
            confidence: sighting.confidence,
            shortfalls: None,
            resemblance,
        };
        self.hypotheses(scene, options)
    }
}
