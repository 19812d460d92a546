//! From a photo to the silhouette.

use std::sync::Arc;

use bibby_reid_energy::Histograms;
use levelset_dct::{Border, Pose};
use ndarray::{ArrayView2, ArrayView3};
use shape_appearance::{CutOptions, Window, cut};

use crate::found::Outline;
use crate::hypotheses::{Finished, Scene};
use crate::latent_fit::Fitter;
use crate::placing::{centred, in_input, on_image};
use crate::scan::Reach;
use crate::{Error, Found, Method, Model, SearchOptions};

/// A box in an image, in pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    /// The first column inside it.
    pub x: f64,
    /// The first row inside it.
    pub y: f64,
    /// How many columns it covers.
    pub width: f64,
    /// How many rows it covers.
    pub height: f64,
}

/// Where to look for the object in a photo.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Start<'a> {
    /// In a box that holds it, a little loosely if need be.
    Box(Rect),
    /// Near where it was in the previous frame of a video.
    Previous(&'a Found),
    /// Anywhere.
    Anywhere,
}

impl Model {
    /// Finds the object in a photo, `[row, column, channel]` with 1 or 3 channels.
    ///
    /// # Errors
    /// The photo is empty or has other channels, the box misses it, or an option is out of range.
    pub fn segment(&self, photo: ArrayView3<'_, u8>, start: Start<'_>, options: &SearchOptions) -> Result<Found, Error> {
        options.check()?;
        let size = (photo.dim().0, photo.dim().1);
        let rect = match start {
            Start::Box(rect) => rect,
            _ => Rect { x: 0.0, y: 0.0, width: size.1 as f64, height: size.0 as f64 },
        };
        let (left, top) = (rect.x.max(0.0), rect.y.max(0.0));
        let (width, height) = ((rect.x + rect.width).min(size.1 as f64) - left, (rect.y + rect.height).min(size.0 as f64) - top);
        if !(width >= 4.0 && height >= 4.0) {
            return Err(Error::Box { rect, photo: size });
        }
        let step = (width * height).sqrt() / 110.0;
        let (columns, rows) = ((1.2 * width / step).ceil() as usize, (1.2 * height / step).ceil() as usize);
        let window = Window { left: left - 0.5 - 0.1 * width, top: top - 0.5 - 0.1 * height, width: columns as f64 * step, height: rows as f64 * step, rows, columns };
        let image = window.crop(photo)?;
        let whole = centred((rows, columns));
        let mut pose = Pose { scale: 0.24 * width.hypot(height) / step / self.basis.frame().radius, ..whole };
        let mut level_set = self.basis.level_set(ndarray::ArrayView1::from(&[]))?;
        let prior = |level_set: ArrayView2<'_, f32>, pose: &Pose| on_image(level_set, pose, Border::Constant(-4.0), (rows, columns));
        let evidence = |level_set: ArrayView2<'_, f32>, pose: &Pose| -> Result<_, Error> {
            let levels = prior(level_set, pose)?;
            let (object, background) = (levels.mapv(|l| (l + 1.0).max(1e-4)), levels.mapv(|l| (-l - 1.0).max(1e-4)));
            Ok(Histograms::new(image.view(), object.view(), background.view())?.log_odds(image.view())?.mapv(|x| x.clamp(-3.0, 3.0)))
        };
        let mut log_odds = evidence(level_set.view(), &pose)?;
        let mut latent = self.central_latent();
        if options.method == Method::Refined {
            let reach = Reach { steps: 3, stride: 1, scales: [0.8, 1.2], sizes: 5, rough: true };
            let best = self.templates.scan(log_odds.view(), -1.0, &pose, &reach)?[0];
            (pose, latent) = (best.pose, self.latent_of(best.example));
        }
        for _ in 0..2 {
            let fit = Fitter::new(self, log_odds.view(), -1.0, &pose)?.refine(latent.view())?;
            (pose, latent, level_set) = (fit.pose, fit.latent, fit.level_set);
            log_odds = evidence(level_set.view(), &pose)?;
        }
        let finish = |level_set: ArrayView2<'_, f32>, pose: &Pose| {
            let field = cut(image.view(), (&log_odds + prior(level_set, pose)? * 0.5).view(), &CutOptions::default())?;
            let working = field.mapv(|value| value > 0.0);
            Ok(Finished { outline: Outline::Field(Arc::new(field), in_input(&window, &whole), size), working, filled_share: 0.0 })
        };
        let best = finish(level_set.view(), &pose)?;
        let agreeing = ndarray::Zip::from(&best.working).and(&log_odds).fold(0, |n, &inside, &x| n + usize::from(inside == (x > 0.0)));
        let scene = Scene {
            window,
            size,
            fitter: &Fitter::new(self, log_odds.view(), -1.0, &pose)?,
            latent,
            orientation: Pose { angle: 0.0, ..pose },
            best,
            finish: &finish,
            confidence: agreeing as f64 / log_odds.len() as f64,
            shortfalls: None,
            resemblance: None,
        };
        self.hypotheses(scene, options)
    }
}
