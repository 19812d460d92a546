//! One attempt at the object, and how far it can be trusted.

use ndarray::{Array2, ArrayView2, Zip};
use shape_appearance::{BOX_SLACK, Prior, Window, knob};

use super::view::{BEYOND, View, chance_of, level_of};
use crate::latent_fit::{Fitter, ShapeFit};
use crate::{Error, Model, Pose};

/// The most that an object may be turned, in radians, for the learned appearance to know it.
const FAMILIAR_TURN: f64 = 0.5;

/// Maps and poses are among the view's samples.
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

/// What is believed before a shape is fitted.
pub(super) struct Guess {
    pub level: Array2<f32>,
    pub source: Source,
}

pub(super) enum Source {
    /// The level is the learned appearance's first look.
    Learned,
    /// The level is from colours and this consensus of training masks.
    Consensus(Array2<f32>),
    /// The level is from colours alone.
    Colours,
}

impl Model {
    pub(super) fn fit_level(&self, level: &Array2<f32>, pose: &Pose, latent: ndarray::ArrayView1<'_, f64>) -> Result<ShapeFit, Error> {
        let most = knob("FC", 3.0);
        let mut fitter = Fitter::new(self, level.mapv(|level| level.clamp(-most, most)).view(), BEYOND, pose)?;
        (fitter.options.steps, fitter.options.closing_steps) = (knob("FST", 3.0) as usize, 0);
        fitter.refine(latent)
    }

    /// Looks at the photo again, given a shape fitted to the guess, and cuts the contour.
    pub(super) fn settle(&self, view: View, guess: Guess, fit: ShapeFit, turned: bool) -> Result<Sighting, Error> {
        let shape = view.shape(fit.level_set.view(), &fit.pose)?;
        let appearance = self.looks.appearance.as_ref().filter(|_| self.knows_angle(turned, &fit.pose));
        let (evidence, prior) = if let Some(appearance) = appearance {
            let seen = if matches!(guess.source, Source::Learned) { &guess.level } else { &shape };
            let region = loose_box(seen).unwrap_or(view.region);
            let fed = knob("FEED", 1.0);
            let hint = chance_of(&shape, 0.5) * fed + chance_of(&guess.level, 1.0) * (1.0 - fed);
            let mut learned = if knob("SECOND", 1.0) > 0.0 { appearance.log_odds(view.image.view(), &region, Prior::Shape(hint.view()))? } else { guess.level.clone() };
            if matches!(guess.source, Source::Learned) {
                learned = (learned + &guess.level) * 0.5;
            }
            let colours = view.colour_odds(&chance_of(&learned, knob("NQ", 2.0)))?;
            let most = knob("NC", 6.0);
            (view.confined(learned.mapv(|l| l.clamp(-most, most)) * knob("NW", 1.5) + colours * knob("CW", 0.4)), &shape * knob("NS", 0.1))
        } else {
            let mut prior = chance_of(&shape, knob("SW", 3.0));
            let mut level = guess.level;
            if let Source::Consensus(consensus) = &guess.source {
                let share = knob("FS", 0.3);
                prior = prior * share + consensus * (1.0 - share);
            } else {
                level += &level_of(&prior);
            }
            (view.colour_odds(&blend(&level, &prior))?, level_of(&prior))
        };
        let level = view.cut(&(prior + &evidence), knob("CS", 30.0) as usize)?;
        let confidence = confidence(&view, &evidence, &level, &shape);
        Ok(Sighting { view, evidence, level, fit, turned, confidence })
    }

    fn knows_angle(&self, turned: bool, pose: &Pose) -> bool {
        self.aligned || !turned || pose.angle.cos() > FAMILIAR_TURN.cos()
    }
}

impl Sighting {
    /// Whether the object stands as those in the training photos do.
    pub(super) fn is_familiar(&self, model: &Model) -> bool {
        !self.turned && !model.aligned
    }

    /// The evidence as the cut left it, for further fits.
    pub(super) fn combined(&self) -> Array2<f32> {
        self.level.mapv(|level| level.clamp(-3.0, 3.0))
    }

    /// The level under another hypothesis's shape, which decides wherever the first was in doubt.
    pub(super) fn alternative(&self, level_set: ArrayView2<'_, f32>, pose: &Pose) -> Result<Array2<f32>, Error> {
        Ok(self.view.shape(level_set, pose)? * 0.7 + &self.level)
    }

    /// A loose box around the mask, in the photo.
    pub(super) fn bounds(&self) -> Option<Window> {
        loose_box(&self.level).map(|region| self.view.in_photo(&region))
    }
}

/// The chance under which colours are counted: mostly the level's, and a little the prior's, so
/// that a part that was missed can come back.
pub(super) fn blend(level: &Array2<f32>, prior: &Array2<f32>) -> Array2<f32> {
    let share = knob("MIX", 0.2);
    let mut chance = chance_of(level, knob("SH", 1.3)) * (1.0 - share);
    chance.scaled_add(share, prior);
    chance
}

pub(super) fn loose_box(level: &Array2<f32>) -> Option<Window> {
    Window::around(level.mapv(|level| level > 0.0).view()).map(|bounds| bounds.grown(BOX_SLACK))
}

pub(super) fn confidence(view: &View, evidence: &Array2<f32>, level: &Array2<f32>, shape: &Array2<f32>) -> f64 {
    let overlap = |a: &Array2<f32>, b: &Array2<f32>| {
        let shared = Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + a * b);
        f64::from(shared / (a.sum() + b.sum() - shared + 1.0))
    };
    let mask = level.mapv(|level| f32::from(level > 0.0));
    let seen = overlap(&mask, &chance_of(evidence, 3.0));
    let likely = overlap(&mask, &shape.mapv(|level| f32::from(level > 0.0)));
    let (mut on, mut length, mut all) = (0.0, 1.0, 0.0);
    let (rows, columns, channels) = view.image.dim();
    let image = view.image.as_slice().unwrap();
    let m = mask.as_slice().unwrap();
    if knob("FEAT", 0.0) > 0.0 { for offset in [1, columns] { for i in 0..rows * columns - offset {
        let d = (0..channels).map(|k| (image[i * channels + k] - image[(i + offset) * channels + k]).abs()).sum::<f32>();
        all += d;
        if m[i] != m[i + offset] { on += d; length += 1.0; }
    } }
    println!("F {seen} {likely} {} {} {}", (on / length + 1.0) / (all / (2 * rows * columns) as f32 + 1.0), overlap(&mask, &chance_of(level, 3.0)), mask.sum() / (view.region.width * view.region.height) as f32); }
    seen * likely
}
