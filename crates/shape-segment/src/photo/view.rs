//! The working image, and the steps that turn its colours and edges into maps.

use bibby_reid_energy::Histograms;
use levelset_dct::{Border, Pose};
use ndarray::{Array2, Array3, ArrayView2, ArrayView3, s};
use shape_appearance::{CutOptions, LocalColours, Window, cut};

use crate::Error;
use crate::placing::on_image;

/// The log-odds beyond the working image, for a shape that leaves it.
pub(super) const BEYOND: f32 = -1.0;
/// The log-odds outside the box.
const OUTSIDE: f32 = -6.0;
/// A small box is enlarged to this many samples, so that smoothing does not erase its object.
const FEWEST_SAMPLES: f64 = 6_000.0;
/// Under this many samples, parts are few samples wide and the cut is lighter.
const SMALL_VIEW: usize = 20_000;
/// The background that a view takes in beyond each side of its box, in box sizes.
const MARGIN: f64 = 0.12;
/// How far the object may reach out of its box, in box sizes.
const OVERHANG: f64 = 0.02;
/// The largest log-odds that a colour can give.
const COLOUR_CERTAINTY: f32 = 4.0;
/// A thin object's few colours would claim too much of a wide background. Their log-odds are
/// shifted by this weight times the logarithm of the object's share of the view over the neutral one.
const AREA_WEIGHT: f32 = 0.6;
const NEUTRAL_SHARE: f32 = 0.4;

/// The part of a photo around a box, in square samples.
#[derive(Clone)]
pub(super) struct View {
    pub window: Window,
    /// The photo's rows and columns.
    pub photo_size: (usize, usize),
    pub image: Array3<f32>,
    /// The box, among the samples.
    pub region: Window,
    colours: LocalColours,
}

impl View {
    /// Of about `samples` samples, or the photo's own pixels if those are fewer. Some of `region`
    /// must lie in the photo.
    pub(super) fn new<T: Copy + Into<f32>>(
        photo: ArrayView3<'_, T>,
        region: &Window,
        samples: f64,
    ) -> Result<Self, Error> {
        let photo_size = (photo.dim().0, photo.dim().1);
        let around = region.grown(MARGIN).clipped(photo_size);
        let area = around.width * around.height;
        let step = (area / area.max(FEWEST_SAMPLES).min(samples)).sqrt();
        let [columns, rows] = [around.width, around.height].map(|extent| (extent / step).ceil());
        // On a pixel's edge, so that a step of 1 does not blur.
        let [left, top] = [around.left, around.top].map(|edge| (edge + 0.5).floor() - 0.5);
        let window = Window {
            left,
            top,
            width: columns * step,
            height: rows * step,
            rows: rows as usize,
            columns: columns as usize,
        };
        let image = window.crop(photo)?;
        let colours = LocalColours::new(image.view())?;
        Ok(Self { window, photo_size, image, region: region.within(&window), colours })
    }

    pub(super) fn size(&self) -> (usize, usize) {
        (self.window.rows, self.window.columns)
    }

    /// A box among the samples, as a box in the photo.
    pub(super) fn in_photo(&self, region: &Window) -> Window {
        region.within(&Window::whole(self.photo_size).within(&self.window))
    }

    /// What the colours say, once they are counted under a chance of each sample's being the object.
    pub(super) fn colour_odds(&self, chance: &Array2<f32>) -> Result<Array2<f32>, Error> {
        // Squared, so that doubtful samples count towards neither side.
        let (object, background) = (chance.pow2(), chance.mapv(|chance| (1.0 - chance).powi(2)));
        let odds = self.colours.log_odds(object.view(), background.view())?;
        let share = chance.sum() / chance.len() as f32;
        let bias = AREA_WEIGHT * (share.max(0.01) / NEUTRAL_SHARE).ln();
        Ok(self.confined(
            odds.mapv_into(|odds| odds.clamp(-COLOUR_CERTAINTY, COLOUR_CERTAINTY) + bias),
        ))
    }

    /// The paper's colour models, under a chance of each sample's being the object.
    pub(super) fn histograms(&self, chance: &Array2<f32>) -> Result<Histograms, Error> {
        /// Keeps a region from being empty.
        const TRACE: f32 = 1e-6;
        let object = chance.mapv(|chance| chance.powi(2) + TRACE);
        let background = chance.mapv(|chance| (1.0 - chance).powi(2) + TRACE);
        Ok(Histograms::new(self.image.view(), object.view(), background.view())?)
    }

    /// With everything outside the box ruled out.
    pub(super) fn confined(&self, odds: Array2<f32>) -> Array2<f32> {
        let Window { left, top, width, height, .. } = self.region.grown(OVERHANG);
        let span = |edge: f64, extent: f64, samples: usize| {
            let [first, end] = [edge, edge + extent].map(|at| (at.ceil() as usize).min(samples));
            first..end
        };
        let inside = s![span(top, height, odds.nrows()), span(left, width, odds.ncols())];
        let mut confined = Array2::from_elem(odds.dim(), OUTSIDE);
        confined.slice_mut(inside).assign(&odds.slice(inside));
        confined
    }

    /// A level set of the model's grid on the samples.
    pub(super) fn shape(
        &self,
        level_set: ArrayView2<'_, f32>,
        pose: &Pose,
    ) -> Result<Array2<f32>, Error> {
        let far = level_set.fold(-1.0_f32, |least, &level| least.min(level));
        on_image(level_set, pose, Border::Constant(far.max(-4.0)), self.size())
    }

    /// The level after the cut along edges.
    pub(super) fn cut(&self, level: &Array2<f32>) -> Result<Array2<f32>, Error> {
        let mut options = CutOptions::default();
        if level.len() < SMALL_VIEW {
            (options.steps, options.edge_weight) = (20, 4.0);
        }
        Ok(cut(self.image.view(), level.view(), &options)?)
    }
}
