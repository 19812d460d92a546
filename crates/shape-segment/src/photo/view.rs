//! The working image, and the steps that turn its colours and edges into maps.
//!
//! A *level* is a map of log-odds, positive on the object. A *chance* runs from 0 to 1.

use levelset_dct::{Border, Pose};
use ndarray::{Array2, Array3, ArrayView2, ArrayView3, s};
use shape_appearance::{CutOptions, LocalColours, Window, cut, knob};
use shape_numerics::ln_in_place;

use crate::Error;
use crate::placing::on_image;

/// The log-odds beyond the working image, for a shape that leaves it.
pub(super) const BEYOND: f32 = -1.0;
/// The log-odds outside the box.
const OUTSIDE: f32 = -6.0;
/// A small box is enlarged to this many samples, so that smoothing does not erase its object.
const FEWEST_SAMPLES: f64 = 6_000.0;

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
    pub(super) fn new<T: Copy + Into<f32>>(photo: ArrayView3<'_, T>, region: &Window, samples: f64) -> Result<Self, Error> {
        let photo_size = (photo.dim().0, photo.dim().1);
        let around = region.grown(knob("MARGIN", 0.12).into()).clipped(photo_size);
        let area = around.width * around.height;
        let step = (area / area.max(FEWEST_SAMPLES).min(samples)).sqrt();
        let [columns, rows] = [around.width, around.height].map(|extent| (extent / step).ceil());
        // On a pixel's edge, so that a step of 1 does not blur.
        let [left, top] = [around.left, around.top].map(|edge| (edge + 0.5).floor() - 0.5);
        let window = Window { left, top, width: columns * step, height: rows * step, rows: rows as usize, columns: columns as usize };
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
        let fp = knob("FP", 0.0);
 let (object, background) = (chance.mapv(|c| c * (c + fp * (1.0 - c))), chance.mapv(|chance| (1.0 - chance).powi(2)));
        let mut odds = self.colours.log_odds(object.view(), background.view())?;
        // A thin object has few colours, which would claim too much of a wide background.
        let share = chance.sum() / chance.len() as f32;
        let bias = knob("BIAS", -0.2) + knob("AR", 0.7) * (share.max(0.01) / 0.3).ln();
        let most = knob("CC", 4.0);
        odds.mapv_inplace(|odds| odds.clamp(-most, most) + bias);
        Ok(self.confined(odds))
    }

    /// With everything outside the box ruled out.
    pub(super) fn confined(&self, odds: Array2<f32>) -> Array2<f32> {
        let Window { left, top, width, height, .. } = self.region.grown(knob("CONF", 0.02).into());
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
    pub(super) fn shape(&self, level_set: ArrayView2<'_, f32>, pose: &Pose) -> Result<Array2<f32>, Error> {
        let far = level_set.fold(-1.0_f32, |least, &level| least.min(level));
        on_image(level_set, pose, Border::Constant(far.max(-4.0)), self.size())
    }

    /// The level after the cut along edges.
    pub(super) fn cut(&self, level: &Array2<f32>, steps: usize) -> Result<Array2<f32>, Error> { self.cut_by(level, steps, knob("EW", 6.0)) }
    pub(super) fn cut_by(&self, level: &Array2<f32>, steps: usize, weight: f32) -> Result<Array2<f32>, Error> {
        let mut options = CutOptions::default();
        options.steps = steps;
        options.edge_weight = weight;
        options.smoothness = knob("SM", 0.1);
        Ok(cut(self.image.view(), level.view(), &options)?)
    }
}

/// A straight ramp in place of the logistic curve, from 0 at `-width` to 1 at `width`.
pub(super) fn chance_of(level: &Array2<f32>, width: f32) -> Array2<f32> {
    level.mapv(|level| (0.5 + level * (0.5 / width)).clamp(0.0, 1.0))
}

/// The log-odds of a shape prior, bounded so that clear evidence can overrule it.
pub(super) fn level_of(chance: &Array2<f32>) -> Array2<f32> {
    let doubt = knob("PE", 0.03);
    let mut odds = chance.mapv(|chance| (chance + doubt) / (1.0 - chance + doubt));
    ln_in_place(odds.as_slice_memory_order_mut().expect("a new array is contiguous"));
    odds * knob("PW", 0.7)
}
