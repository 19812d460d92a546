//! From a flawed mask or a probability map to the whole silhouette.

mod calibration;
mod canvas;
mod cells;
mod completion;
mod damage;
mod deform;
mod filling;
mod join;
mod repair;
mod search;
mod turning;

use std::sync::Arc;

use levelset_dct::Pose;
use ndarray::{ArrayView2, Zip};

pub(crate) use calibration::Calibration;
use canvas::{Canvas, SHOWN, decided};
use search::{BEYOND, Explanation, Search};

use crate::found::Outline;
use crate::hypotheses::{Finished, Scene};
use crate::latent_fit::Fitter;
use crate::placing::in_input;
use crate::scan::ideal_score;
use crate::{Error, Found, Method, Model, SearchOptions};

/// The log-odds that a sure pixel has in the energy: 20 to 1.
const SURE: f32 = 3.0;

/// Above this filled share, alternatives are judged on the known part of the mask alone.
const PARTLY_GUESSED: f64 = 0.05;

impl Model {
    /// Restores the missing parts of a mask and drops its false blobs, without being told where they
    /// are. A mask that is a plausible shape of the class is returned as it is.
    ///
    /// # Errors
    /// The mask is empty, full or has no pixels, or an option is out of range.
    pub fn repair(
        &self,
        mask: ArrayView2<'_, bool>,
        options: &SearchOptions,
    ) -> Result<Found, Error> {
        Pose::of_mask(mask, 1.0)?;
        self.explain(mask, options)
    }

    /// [`repair`](Self::repair) for each pixel's probability of being object, in which 0.5 is unknown.
    /// The model decides where the map is unsure.
    ///
    /// # Errors
    /// A value is NaN or outside 0 to 1, none is above one half, or an option is out of range.
    pub fn complete(
        &self,
        probabilities: ArrayView2<'_, f32>,
        options: &SearchOptions,
    ) -> Result<Found, Error> {
        match probabilities.indexed_iter().find(|(_, value)| !(0.0..=1.0).contains(*value)) {
            Some(((row, column), &value)) => Err(Error::Probability { row, column, value }),
            None => self.explain(probabilities, options),
        }
    }

    fn explain<T: Copy + Into<f32>>(
        &self,
        input: ArrayView2<'_, T>,
        options: &SearchOptions,
    ) -> Result<Found, Error> {
        options.check()?;
        let canvas = Canvas::new(input, self.basis.frame())?;
        let search = Search { model: self, canvas: &canvas, allowed: None };
        let explanation = match options.method {
            Method::Refined => search.run()?,
            Method::Paper => search.as_sound(&canvas.shown)?,
        };
        self.conclude(input.mapv(Into::into).view(), &canvas, &explanation, options)
    }

    fn conclude(
        &self,
        input: ArrayView2<'_, f32>,
        canvas: &Canvas,
        explanation: &Explanation,
        options: &SearchOptions,
    ) -> Result<Found, Error> {
        let Explanation { completion, matches, .. } = explanation;
        let known = explanation.known(canvas.probabilities.view(), &completion.pose)?;
        let known_input = explanation.known(input, &in_input(&canvas.window, &completion.pose))?;
        let finish = |level_set: ArrayView2<'_, f32>, pose: &Pose| {
            let mask = decided(known_input.view(), level_set, &in_input(&canvas.window, pose))?;
            let (area, filled) = Zip::from(&mask).and(input).fold(
                (0_u32, 0_u32),
                |(area, filled), &inside, &shown| {
                    (area + u32::from(inside), filled + u32::from(inside & (shown < SHOWN)))
                },
            );
            Ok(Finished {
                outline: Outline::Pixels(Arc::new(mask)),
                working: decided(known.view(), level_set, pose)?,
                filled_share: f64::from(filled) / f64::from(area.max(1)),
            })
        };
        let mut best: Finished = finish(completion.joined()?.view(), &completion.pose)?;
        if explanation.repaired {
            best.working = completion.smoothed(known.view())?;
        }
        let evidence = canvas::signed(known.view());
        let shortfalls = (best.filled_share > PARTLY_GUESSED).then(|| {
            let ideal = ideal_score(evidence.view());
            let mut shortfalls = vec![f32::INFINITY; self.scores.nrows()];
            matches.iter().for_each(|found| shortfalls[found.example] = found.shortfall(ideal));
            shortfalls
        });
        let (start, latent) = match options.method {
            Method::Refined => (completion.pose, self.latent_of(matches[0].example)),
            Method::Paper => (canvas.shown, self.central_latent()),
        };
        let scene = Scene {
            window: canvas.window,
            size: input.dim(),
            fitter: &Fitter::new(self, (evidence * SURE).view(), BEYOND, &start)?,
            settles: false,
            latent,
            orientation: completion.pose,
            best,
            finish: &finish,
            confidence: self.calibration.confidence(explanation.misfit)
                * support(completion.support(), &in_input(&canvas.window, &completion.pose)),
            shortfalls,
            resemblance: None,
        };
        self.hypotheses(scene, options)
    }
}

/// From 0 to 1: whether enough of the contour was seen, and in enough pixels, for a good fit to mean
/// something. Half of it is enough, and a pixel for every three cells.
fn support(seen: f32, pose: &Pose) -> f64 {
    (2.0 * f64::from(seen)).min(1.0) * (3.0 * pose.scale).min(1.0)
}
