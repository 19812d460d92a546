//! What a search returns.

use std::sync::Arc;

use levelset_dct::{Mesh, Pose, grid_to_mask};
use ndarray::{Array1, Array2};

use crate::photo::Memory;
use crate::solids::SolidCodec;
use crate::{Error, Estimate, StopReason};

/// The explanations of one input.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Found {
    /// Most likely first. A search returns at least one.
    pub hypotheses: Vec<Hypothesis>,
    /// For the next frame of a video.
    pub(crate) memory: Option<Arc<Memory>>,
}

impl Found {
    /// The most likely hypothesis.
    ///
    /// # Panics
    /// If the caller has emptied the list.
    pub fn best(&self) -> &Hypothesis {
        &self.hypotheses[0]
    }
}

/// One explanation of an input: a whole silhouette, where it lies, and its parameters.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Hypothesis {
    /// From 0 to 1: how well the input agrees with a shape of the trained class. It falls with rank.
    pub confidence: f64,
    /// Places the model's grid in the input.
    pub pose: Pose,
    /// The share of the final mask that the model supplied where the input did not show the object.
    pub filled_share: f64,
    /// One for each of [`Model::parameter_columns`](crate::Model::parameter_columns).
    pub parameters: Vec<Estimate>,
    /// The point of the finest latent space that gives [`shape`](Self::shape).
    pub latent: Array1<f64>,
    /// Why the search for that point stopped.
    pub stop: StopReason,
    pub(crate) mask: Outline,
    pub(crate) shape: Outline,
    pub(crate) solid: Option<(Arc<SolidCodec>, Array1<f64>)>,
}

impl Hypothesis {
    /// The final mask, of the input's size: the evidence where it is good, and the model elsewhere.
    pub fn mask(&self) -> Array2<bool> {
        self.mask.draw()
    }

    /// The model's own shape, of the input's size. It is smoother than [`mask`](Self::mask), and less exact.
    pub fn shape(&self) -> Array2<bool> {
        self.shape.draw()
    }

    /// The 3D solid as a closed mesh in the training meshes' coordinates, if the model has solids.
    /// It is computed on each call.
    ///
    /// # Errors
    /// The predicted solid encloses no volume.
    pub fn solid(&self) -> Result<Option<Mesh>, Error> {
        Ok(self.solid.as_ref().map(|(codec, scores)| codec.decode(scores.view())).transpose()?)
    }
}

/// A mask in a form that is cheap to keep, whatever the input's size.
#[derive(Debug, Clone)]
pub(crate) enum Outline {
    Pixels(Arc<Array2<bool>>),
    /// A field that is positive inside, its finite pose in the input, and the input's rows and columns.
    Field(Arc<Array2<f32>>, Pose, (usize, usize)),
}

impl Outline {
    pub(crate) fn draw(&self) -> Array2<bool> {
        match self {
            Self::Pixels(pixels) => Array2::clone(pixels),
            Self::Field(field, pose, size) => {
                grid_to_mask(field.view(), pose, *size).unwrap_or_else(|_| Array2::default(*size))
            }
        }
    }
}
