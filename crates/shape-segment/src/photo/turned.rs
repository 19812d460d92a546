//! The search in every orientation.

use ndarray::Array2;
use shape_appearance::Window;

use super::boxed::is_clearly_better;
use super::maps::{MATCHED, bounded, chance_of};
use super::sighting::{Guess, Sighting, Source};
use super::view::{BEYOND, View};
use crate::placing::in_input;
use crate::scan::Reach;
use crate::{Error, Model};

/// Below this confidence, other orientations are tried.
const POOR: f64 = 0.4;
/// By what share a turned shape must match better than any upright one to be followed up.
const BETTER_MATCH: f32 = 0.1;
/// The confidence that it must then gain.
const MORE_CONFIDENT: f64 = 0.25;
/// A turn below this, in radians, is within the reach of an upright fit.
const SLIGHT_TURN: f64 = 0.25;
/// Samples in the image on which orientations are scanned.
const SAMPLES: f64 = 6_000.0;

impl Model {
    /// If a sighting is poor, tries every angle and the mirror image.
    pub(super) fn widened(&self, upright: Sighting) -> Result<Sighting, Error> {
        if upright.turned || upright.confidence > POOR {
            return Ok(upright);
        }
        let coarse = View::new(upright.view.image.view(), &upright.view.region, SAMPLES)?;
        let level = shapeless(&coarse)?;
        let (around, map) = (self.pose_of(&coarse, &level), bounded(&level, MATCHED));
        let reach = Reach { steps: 1, stride: 1, scales: [1.0; 2], sizes: 1, rough: true };
        let score = self.templates.scan(map.view(), BEYOND, &around, &reach)?[0].score;
        let start = self.templates.scan_orientations(map.view(), BEYOND, &around, &reach, None)?[0];
        let is_slight = start.pose.angle.cos() > SLIGHT_TURN.cos()
            && start.pose.mirrored == upright.fit.pose.mirrored;
        if is_slight || !is_clearly_better(start.score, score, BETTER_MATCH) {
            return Ok(upright);
        }
        let level =
            Window::whole(upright.view.size()).within(&coarse.window).crop_map(map.view())?;
        let pose = in_input(&coarse.window, &start.pose);
        let fit = self.fit_level(&level, &pose, self.latent_of(start.example).view())?;
        let first =
            self.settle(upright.view.clone(), Guess { level, source: Source::Colours }, fit, true)?;
        let fit = self.fit_level(&first.evidence, &first.fit.pose, first.fit.latent.view())?;
        let turned = self.settle(
            first.view,
            Guess { level: first.evidence, source: Source::Colours },
            fit,
            true,
        )?;
        Ok(if turned.confidence > upright.confidence + MORE_CONFIDENT { turned } else { upright })
    }
}

/// What differs in colour from the box's surroundings. The upright search's own evidence will not
/// do, since it has learned the colours under an upright shape.
fn shapeless(view: &View) -> Result<Array2<f32>, Error> {
    const ROUNDS: usize = 3;
    let Window { left, top, width, height, .. } = view.region;
    let mut level = Array2::from_shape_fn(view.size(), |(row, column)| {
        let (x, y) = ((column as f64 - left) / width - 0.5, (row as f64 - top) / height - 0.5);
        (1.5 - 16.0 * (x * x + y * y)) as f32
    });
    for _ in 0..ROUNDS {
        level = view.cut(&view.colour_odds(&chance_of(&level, 1.5))?)?;
    }
    Ok(level)
}
