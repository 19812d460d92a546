//! What a kind of object looks like, learned from photos and their masks.

mod augment;
mod example;
mod features;
mod gallery;
#[cfg(feature = "serde")]
mod stored;
#[cfg(test)]
mod tests;
mod train;

use ndarray::{Array1, Array2, ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;
use shape_numerics::Observer;

use crate::error::{Error, check_size};
use crate::network::{Activations, Weights};
use crate::{BOX_SLACK, Window};
use example::{Example, THUMBNAIL};
use features::{Crop, flat_prior, placed, window_for};
use gallery::Gallery;
#[cfg(feature = "serde")]
pub use stored::StoredAppearance;

/// The log-odds beyond the region that the network has seen.
const OUTSIDE: f32 = -8.0;

/// How to train an [`Appearance`].
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct AppearanceOptions {
    /// Steps of 8 crops each. By default 8 for each photo, within 100 to 2000.
    pub steps: Option<usize>,
    /// Seeds the first weights and the crops.
    pub seed: u64,
}

/// What is known of the object before the network looks at a region.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Prior<'a> {
    /// It may be anywhere in the region, and spans at least a third of it.
    Anywhere,
    /// The region is a loose box around it.
    Boxed,
    /// The region is a loose box around it, and this shape has been fitted to it: from 0 outside
    /// to 1 inside, on the image's own pixels.
    Shape(ArrayView2<'a, f32>),
}

/// A classifier of pixels for one kind of object: a small convolutional network.
///
/// Images are `[row, column, channel]`, grey or RGB, with values from 0 to 255.
#[derive(Debug, Clone, PartialEq)]
pub struct Appearance {
    weights: Weights,
    /// The mean mask, within its box.
    mean_shape: Array2<f32>,
    gallery: Gallery,
}

impl Appearance {
    /// Learns from photos and their masks. The result does not depend on the number of threads.
    ///
    /// Each example takes up to 700 KB while training, so give a subset of a large collection.
    ///
    /// # Errors
    /// If there are fewer than two examples; if a mask is empty or not its photo's size; if a photo
    /// is neither grey nor RGB; or if the observer cancels.
    pub fn fit(
        examples: &[(ArrayView3<u8>, ArrayView2<bool>)],
        options: &AppearanceOptions,
        observer: Observer,
    ) -> Result<Self, Error> {
        let count = examples.len();
        if count < 2 {
            return Err(Error::TooFewExamples(count));
        }
        let shrunk: Vec<_> =
            examples.par_iter().map(|&(photo, mask)| Example::new(photo, mask)).collect();
        let named = |(index, example): (usize, Result<_, _>)| {
            example.map_err(|cause| Error::Example { index, cause: Box::new(cause) })
        };
        let shrunk: Vec<Example> =
            shrunk.into_iter().enumerate().map(named).collect::<Result<_, _>>()?;
        let total =
            shrunk.iter().fold(Array2::<f32>::zeros((THUMBNAIL, THUMBNAIL)), |sum, example| {
                sum + &example.thumbnail
            });
        let mean_shape = total.mapv(|sum| (sum / count as f32).min(1.0));

        let steps = options.steps.unwrap_or((8 * count).clamp(100, 2000));
        let weights =
            train::train(&shrunk, &mean_prior(&mean_shape), steps, options.seed, observer)?;

        let descriptors =
            examples.par_iter().map(|&(photo, mask)| gallery::describe(&weights, photo, mask));
        let descriptors = descriptors.collect::<Result<Vec<_>, _>>()?.concat();
        let descriptors =
            Array2::from_shape_vec((count, gallery::LENGTH), descriptors).expect("a row each");
        Ok(Self { weights, mean_shape, gallery: Gallery::new(descriptors) })
    }

    /// The number of photos that it learned from.
    pub fn examples(&self) -> usize {
        self.gallery.descriptors.nrows()
    }

    /// The log-odds of each pixel's being the object, strongly negative beyond `region`.
    ///
    /// The network sees the region at 96 x 96 samples, whatever its own number. It sees it mirrored
    /// under [`Prior::Shape`], so that the errors of a second look differ from those of the first.
    ///
    /// # Errors
    /// If the image is empty, not finite, or neither grey nor RGB; if the region has no area; or
    /// if a shape is not the image's size.
    pub fn log_odds<T: Copy + Into<f32>>(
        &self,
        image: ArrayView3<T>,
        region: &Window,
        prior: Prior,
    ) -> Result<Array2<f32>, Error> {
        let window = window_for(region);
        let fitted = matches!(prior, Prior::Shape(_));
        let prior = match prior {
            Prior::Anywhere => flat_prior(),
            Prior::Boxed => mean_prior(&self.mean_shape),
            Prior::Shape(shape) => {
                check_size("shape", image.dim(), shape.dim())?;
                window.crop_map(shape)?.into_raw_vec_and_offset().0
            }
        };
        let odds = self.classify(Crop::new(image, &window, prior, fitted)?);
        let (rows, columns, _) = image.dim();
        Window::whole((rows, columns)).within(&window).crop_map_or(odds.view(), OUTSIDE)
    }

    /// For each training photo, in order, how much the object under `mask` resembles it. The
    /// weights sum to 1, and a few hold nearly all of it.
    ///
    /// It compares gradients and the network's texture features, so it tells apart views that
    /// share an outline. The weights suit an average of, or a vote on, the photos' parameters.
    ///
    /// # Errors
    /// If the mask is empty or not the image's size, or the image is unfit for
    /// [`log_odds`](Self::log_odds).
    pub fn resemblance<T: Copy + Into<f32>>(
        &self,
        image: ArrayView3<T>,
        mask: ArrayView2<bool>,
    ) -> Result<Array1<f32>, Error> {
        Ok(self.gallery.weights(&gallery::describe(&self.weights, image, mask)?))
    }

    fn classify(&self, mut crop: Crop) -> Array2<f32> {
        if crop.fitted {
            crop.mirror();
        }
        let mut state = Activations::new();
        crop.encode(state.input_mut());
        self.weights.forward(&mut state);
        let mut odds = features::decode(state.output());
        if crop.fitted {
            odds.invert_axis(Axis(1));
        }
        odds
    }
}

/// The mean shape in a typical box.
fn mean_prior(mean_shape: &Array2<f32>) -> Vec<f32> {
    let bounds = Window::whole(mean_shape.dim());
    placed(mean_shape.view(), &bounds, &window_for(&bounds.grown(BOX_SLACK)))
}
