//! The last steps of every search: a second look at the photo, and the cut.

use ndarray::{Array2, ArrayView1};
use shape_appearance::{Appearance, Prior, Window};

use super::confidence::confidence;
use super::maps::{CLEAR, blend, bounded, chance_of, level_of, loose_box};
use super::view::{BEYOND, View};
use crate::latent_fit::{Fitter, ShapeFit};
use crate::{Error, Model, Pose};

/// The most that an object may be turned, in radians, for the learned appearance to know it.
const FAMILIAR_TURN: f64 = 0.5;
/// The weights of the learned appearance and of this photo's own colours, which are sharper.
const LEARNED_WEIGHT: f32 = 1.5;
const COLOUR_WEIGHT: f32 = 0.8;

/// One attempt at the object. Maps and poses are among the view's samples.
pub(super) struct Sighting {
    pub view: View,
    /// What the photo says, without the shape prior.
    pub evidence: Array2<f32>,
    /// The final contour is where this is zero.
    pub level: Array2<f32>,
    pub fit: ShapeFit,
    /// Whether the object's angle was searched for, and is not just the slight lean of a fit.
    pub turned: bool,
    pub confidence: f64,
}

impl Sighting {
    /// A loose box around the mask, in the photo.
    pub(super) fn bounds(&self) -> Option<Window> {
        loose_box(&self.level).map(|region| self.view.in_photo(&region))
    }
}

/// What is believed before a shape is fitted.
pub(super) struct Guess {
    pub level: Array2<f32>,
    pub source: Source,
}

pub(super) enum Source {
    /// The learned appearance's first look.
    Learned,
    /// Colours, and this consensus of training masks.
    Consensus(Array2<f32>),
    /// Colours alone.
    Colours,
}

impl Model {
    /// A few steps in the finest latent space, from a good start.
    pub(super) fn fit_level(
        &self,
        level: &Array2<f32>,
        pose: &Pose,
        latent: ArrayView1<'_, f64>,
    ) -> Result<ShapeFit, Error> {
        let mut fitter = Fitter::new(self, bounded(level, CLEAR).view(), BEYOND, pose)?;
        (fitter.options.steps, fitter.options.closing_steps) = (2, 0);
        fitter.refine(latent)
    }

    /// Looks at the photo again, given a shape fitted to the guess, and cuts the contour.
    pub(super) fn settle(
        &self,
        view: View,
        guess: Guess,
        fit: ShapeFit,
        turned: bool,
    ) -> Result<Sighting, Error> {
        let shape = view.shape(fit.level_set.view(), &fit.pose)?;
        let familiar = self.aligned || !turned || fit.pose.angle.cos() > FAMILIAR_TURN.cos();
        let (evidence, level) =
            if let Some(appearance) = self.looks.appearance.as_ref().filter(|_| familiar) {
                let evidence = second_look(appearance, &view, &guess, &shape)?;
                let level = view.cut(&evidence)?;
                (evidence, level)
            } else {
                let (prior, level) = match guess.source {
                    Source::Consensus(consensus) => (consensus, guess.level),
                    _ => {
                        let prior = chance_of(&shape, CLEAR);
                        let level = guess.level + level_of(&prior);
                        (prior, level)
                    }
                };
                let evidence = view.colour_odds(&blend(&level, &prior))?;
                let level = view.cut(&(level_of(&prior) + &evidence))?;
                (evidence, level)
            };
        let confidence = confidence(&view.image, &evidence, &level, &shape);
        Ok(Sighting { view, evidence, level, fit, turned, confidence })
    }
}

/// The learned appearance with the fitted shape as its prior, joined by the photo's own colours.
fn second_look(
    appearance: &Appearance,
    view: &View,
    guess: &Guess,
    shape: &Array2<f32>,
) -> Result<Array2<f32>, Error> {
    let first = matches!(guess.source, Source::Learned).then_some(&guess.level);
    let region = loose_box(first.unwrap_or(shape)).unwrap_or(view.region);
    let prior = (chance_of(shape, 0.5) + chance_of(&guess.level, 1.0)) * 0.5;
    let mut learned =
        appearance.log_odds(view.image.view(), &region, Prior::Shape(prior.view()))?;
    if let Some(first) = first {
        learned = (learned + first) * 0.5;
    }
    let mut evidence = view.colour_odds(&chance_of(&learned, 2.0))? * COLOUR_WEIGHT;
    evidence.scaled_add(LEARNED_WEIGHT, &bounded(&learned, 2.0 * CLEAR));
    Ok(view.confined(evidence))
}
