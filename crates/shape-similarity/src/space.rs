//! The latent space that shapes share with their similarity functions (figure 3).

use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use shared_gplvm::{Observer, Options, SharedGplvm, View, unobserved};

use crate::error::{Error, check_count};
use crate::overlap::distributions;

const SHAPE: usize = 0;
const SIMILARITY: usize = 1;

/// A space in which each point gives a shape, and how like that shape each training shape is.
#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "SharedGplvm", into = "SharedGplvm")
)]
pub struct SimilaritySpace(SharedGplvm);

impl SimilaritySpace {
    /// Learns the space from a descriptor of each shape, a row, and the similarity of every pair,
    /// such as their [`overlaps`](crate::overlaps).
    ///
    /// # Errors
    /// The sizes disagree, a value is not finite, a similarity is negative, or all shapes are alike.
    pub fn fit(
        shapes: ArrayView2<'_, f64>,
        similarities: ArrayView2<'_, f64>,
        options: &Options,
    ) -> Result<Self, Error> {
        Self::fit_with_progress(shapes, similarities, options, &unobserved)
    }

    /// [`fit`](Self::fit), reporting each step to an observer that may end training early.
    ///
    /// # Errors
    /// As for `fit`.
    pub fn fit_with_progress(
        shapes: ArrayView2<'_, f64>,
        similarities: ArrayView2<'_, f64>,
        options: &Options,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        check_count("a column of similarities", similarities.nrows(), shapes.nrows())?;
        check_count("a row of similarities", similarities.ncols(), shapes.nrows())?;
        let distributions = distributions(similarities)?;
        let views = [shapes.view(), distributions.view()];
        let views = views.map(|view| View::new(view, 1.0 / view.ncols() as f64));
        Ok(Self(SharedGplvm::fit_with_progress(&views, options, observer)?))
    }

    /// The latent point of each training shape.
    pub fn latents(&self) -> ArrayView2<'_, f64> {
        self.0.latents()
    }

    /// The latent point of each shape, a row.
    ///
    /// # Errors
    /// The rows are not finite, or not as long as the training rows.
    pub fn encode(&self, shapes: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        Ok(self.0.encode(SHAPE, shapes)?)
    }

    /// The shape at a latent point.
    ///
    /// # Errors
    /// The point has the wrong length or is not finite.
    pub fn shape(&self, latent: ArrayView1<'_, f64>) -> Result<Array1<f64>, Error> {
        Ok(self.0.view(SHAPE).mean(latent)?)
    }

    /// The similarity function at a latent point: one value for each training shape.
    ///
    /// # Errors
    /// The point has the wrong length or is not finite.
    pub fn similarity(&self, latent: ArrayView1<'_, f64>) -> Result<Array1<f64>, Error> {
        Ok(self.0.view(SIMILARITY).mean(latent)?)
    }
}

/// Takes a shared space whose views are the shapes and their similarity distributions.
impl TryFrom<SharedGplvm> for SimilaritySpace {
    type Error = Error;

    fn try_from(space: SharedGplvm) -> Result<Self, Error> {
        let found = space.views().get(SIMILARITY).map_or(0, |view| view.output_dimensions());
        check_count("the similarity view", found, space.latents().nrows().max(1))?;
        Ok(Self(space))
    }
}

impl From<SimilaritySpace> for SharedGplvm {
    fn from(space: SimilaritySpace) -> Self {
        space.0
    }
}

#[cfg(test)]
mod tests {
    use levelset_dct::{Descriptor, Frame, FrameOptions};

    use super::*;
    use crate::{Neighbours, overlaps};

    /// Figure 4, on views that lie between the training views.
    #[test]
    fn a_turning_figure_yields_its_look_alike_views_as_separate_modes() {
        const VIEWS: usize = 72;
        let turning = shape_synth::figures::turning(2 * VIEWS, 128);
        let masks: Vec<_> = turning.masks.iter().map(|mask| mask.view()).collect();
        let frame = Frame::for_masks(&masks, &FrameOptions::default()).unwrap();
        let descriptor = Descriptor::new(frame).unwrap();
        let described: Vec<_> =
            masks.iter().map(|&mask| descriptor.describe(mask).unwrap()).collect();
        let rows = |values: Vec<f32>| {
            Array2::from_shape_vec((2 * VIEWS, values.len() / (2 * VIEWS)), values).unwrap()
        };
        let shapes =
            rows(described.iter().flat_map(|d| d.coefficients.clone()).collect()).mapv(f64::from);
        let inside =
            rows(described.iter().flat_map(|d| d.level_set.clone()).collect()).mapv(|l| l > 0.0);
        let training = ndarray::s![..;2, ..];

        let similarities = overlaps(inside.slice(training));
        let space =
            SimilaritySpace::fit(shapes.slice(training), similarities.view(), &Options::new(4));
        let space = space.unwrap();
        let neighbours = Neighbours::nearest(turning.parameters.slice(training), 4);

        for view in [7, 15, 43, 62] {
            let latent =
                space.encode(shapes.slice(ndarray::s![2 * view + 1..2 * view + 2, ..])).unwrap();
            let peaks = neighbours.peaks(space.similarity(latent.row(0)).unwrap().view()).unwrap();
            let has_peak_at = |wanted: usize| {
                peaks.iter().take(4).any(|peak| (peak + VIEWS + 3 - wanted) % VIEWS <= 6)
            };
            assert!(has_peak_at(view), "view {view} has peaks {peaks:?}");
            assert!(has_peak_at((view + VIEWS / 2) % VIEWS), "view {view} has peaks {peaks:?}");
        }
    }
}
