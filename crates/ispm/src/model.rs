use ndarray::{Array2, ArrayView2, ArrayView3, Axis};
use shape_numerics::{Observer, StopReason, unobserved};

use crate::basis::{Basis, add_projection, as_points, energy};
use crate::detail::Detail;
use crate::paper::Paper;
use crate::solve::Specimen;
use crate::{Error, Fit, Method, Options, Pose, Samples};

/// A trained model of how a set of landmarks varies in shape and in view.
///
/// A sample is `camera(mean + sum_k shape_k mode_k) + noise`, with the mean and the modes in 3D and
/// each shape parameter standard normal. A flat model has no depth, and its cameras are
/// similarities.
///
/// With the `serde` feature a model is `Serialize` and `Deserialize`, and is validated on loading.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(into = "crate::stored::StoredModel", try_from = "crate::stored::StoredModel")
)]
pub struct Model {
    pub(crate) basis: Basis,
    pub(crate) detail: Detail,
    pub(crate) paper: Option<Paper>,
    pub(crate) summary: Summary,
}

/// What a model was trained on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many samples it learned from.
    pub samples: usize,
    /// How many shapes they showed: fewer than the samples if some were tied.
    pub specimens: usize,
    /// The RMS angle of the views to the side of the mean view, in radians.
    pub yaw_spread: f64,
    /// The same above and below it.
    pub pitch_spread: f64,
    /// The samples that a 3D model did not learn from, since no view of the object comes within a
    /// fifth of their RMS radius. Their landmarks are likely out of order or far astray.
    pub left_out: Vec<usize>,
    /// Why training ended.
    pub stop: StopReason,
}

impl Model {
    /// Trains a model.
    ///
    /// # Errors
    /// [`Error::InSample`] names a sample that is unusable. [`Error::Geometry`] tells of a landmark
    /// that is never present, or of data without depth where a 3D method was asked for. There must
    /// be two samples that differ.
    pub fn fit(samples: &Samples, options: &Options) -> Result<Self, Error> {
        Self::fit_with_progress(samples, options, &unobserved)
    }

    /// [`fit`](Self::fit), reporting each round to an observer.
    ///
    /// # Errors
    /// Also [`Error::Cancelled`].
    pub fn fit_with_progress(
        samples: &Samples,
        options: &Options,
        observer: Observer,
    ) -> Result<Self, Error> {
        crate::train::train(samples, options, observer)
    }

    /// Finds the shape and the view of an n x 2 sample. A landmark with a NaN is missing.
    ///
    /// # Errors
    /// The sample has another number of landmarks, under four that are present, or no spread.
    pub fn fit_sample(&self, points: ArrayView2<f64>) -> Result<Fit, Error> {
        Ok(self.fit_specimen(points.insert_axis(Axis(0)))?.swap_remove(0))
    }

    /// Fits `[view, landmark, xy]` as one shape in several views.
    ///
    /// # Errors
    /// As for [`fit_sample`](Self::fit_sample), for any of the views.
    pub fn fit_specimen(&self, views: ArrayView3<f64>) -> Result<Vec<Fit>, Error> {
        let mut specimen = Specimen::new(&self.basis, views.outer_iter())?;
        // The paper's method is direct, and needs the search only to fill gaps.
        let stop = if self.paper.is_none() || specimen.has_gaps() {
            specimen.settle(&self.basis)
        } else {
            StopReason::Converged
        };
        let completed = self.detail.complete(&specimen);
        if let Some(paper) = &self.paper {
            paper.estimate(&self.basis, &mut specimen, &completed)?;
        }
        let fit = |i: usize| {
            let fit = Fit::new(
                &self.basis,
                [&specimen.views[i], &completed[i]],
                &specimen.shape,
                &specimen.poses[i],
                stop,
            );
            if fit.points.iter().all(|value| value.is_finite()) {
                Ok(fit)
            } else {
                Err(Error::NotFinite)
            }
        };
        (0..completed.len()).map(fit).collect()
    }

    /// The n x 2 landmarks of any shape in any view.
    ///
    /// # Errors
    /// There is not one parameter a mode, or a value is not finite.
    pub fn draw(&self, shape: &[f64], pose: &Pose) -> Result<Array2<f64>, Error> {
        self.draw_with(shape, pose, None)
    }

    /// The likeliest landmarks of a fitted sample in another view, such as another fit's pose. It
    /// carries along as much of the sample's residual as training showed to be shape, not noise.
    ///
    /// # Errors
    /// The fit is another model's, or the pose is not finite.
    pub fn transfer(&self, fit: &Fit, pose: &Pose) -> Result<Array2<f64>, Error> {
        self.draw_with(&fit.shape, pose, Some((&fit.detail, self.detail.share)))
    }

    /// A fitted sample in the mean view at size 1, with all its own detail. For a flat model these
    /// are its Procrustes coordinates.
    ///
    /// # Errors
    /// The fit is another model's.
    pub fn aligned(&self, fit: &Fit) -> Result<Array2<f64>, Error> {
        self.draw_with(&fit.shape, &Pose::default(), Some((&fit.detail, 1.0)))
    }

    /// The n x 3 landmarks of a shape at size 1: x and y as in the mean view, z away from the viewer.
    ///
    /// # Errors
    /// There is not one parameter a mode, or a value is not finite.
    pub fn shape_3d(&self, shape: &[f64]) -> Result<Array2<f64>, Error> {
        Error::check_count("shape parameters", self.modes(), shape.len())?;
        finite_points(&self.basis.combine(0, &self.basis.weights(shape, &Pose::default())), 3)
    }

    /// The kind of model.
    pub fn method(&self) -> Method {
        match &self.paper {
            Some(_) => Method::Paper,
            None if self.basis.is_flat() => Method::Flat,
            None => Method::Refined,
        }
    }

    /// How many landmarks a sample has.
    pub fn landmarks(&self) -> usize {
        self.basis.landmarks()
    }

    /// How many shape parameters there are.
    pub fn modes(&self) -> usize {
        self.basis.modes().nrows()
    }

    /// How far one standard deviation of each mode moves the landmarks in the mean view: an RMS
    /// distance, as a share of the RMS radius.
    pub fn mode_spreads(&self) -> Vec<f64> {
        let (count, first) = (self.landmarks(), self.basis.first_mode());
        (0..self.modes())
            .map(|mode| {
                (energy(&self.basis.field(first + mode)[..2 * count]) / count as f64).sqrt()
            })
            .collect()
    }

    /// The RMS distance by which the model expects to miss a landmark, as a share of the RMS radius.
    pub fn noise(&self) -> f64 {
        (2.0 * self.basis.noise).sqrt()
    }

    /// Whether the model found landmarks to be placed differently by view, as those on an outline are.
    pub fn has_view_terms(&self) -> bool {
        self.basis.view_terms > 0
    }

    /// What the model was trained on.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    fn draw_with(
        &self,
        shape: &[f64],
        pose: &Pose,
        detail: Option<(&[f64], f64)>,
    ) -> Result<Array2<f64>, Error> {
        Error::check_count("shape parameters", self.modes(), shape.len())?;
        let mut image = self.basis.draw(shape, pose);
        if let Some((field, share)) = detail {
            Error::check_count("landmarks", self.landmarks(), field.len() / 3)?;
            add_projection(
                &mut image,
                field,
                &pose.matrix().map(|row| row.map(|value| share * value)),
            );
        }
        finite_points(&image, 2)
    }
}

fn finite_points(values: &[f64], axes: usize) -> Result<Array2<f64>, Error> {
    let finite = values.iter().all(|value| value.is_finite());
    if finite {
        Ok(as_points(values, axes).as_standard_layout().into_owned())
    } else {
        Err(Error::NotFinite)
    }
}
