//! The coarsest latent space as a picture (figures 8 and 11).

use levelset_dct::Pose;
use ndarray::{Array1, Array2};

use crate::{Error, Estimate, Model};

/// The plane of a model's coarsest latent space: its first two dimensions, with any others at 0.
#[derive(Debug, Clone, Copy)]
pub struct LatentMap<'a>(&'a Model);

/// What the model holds at one place of a [`LatentMap`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MapPlace {
    /// From near 0 among the training shapes to 1 far from them.
    pub variance: f64,
    /// The shape on the model's grid, positive inside.
    pub level_set: Array2<f32>,
    /// The parameters. Those measured in the image are in grid cells from the grid's centre.
    pub parameters: Vec<Estimate>,
}

impl Model {
    /// The model's latent space in two dimensions.
    pub fn map(&self) -> LatentMap<'_> {
        LatentMap(self)
    }
}

impl LatentMap<'_> {
    fn level(&self) -> &hier_infer::Level {
        let levels = self.0.hierarchy.levels();
        &levels[levels.len() - 1]
    }

    /// The `[x, y]` of each training example that the latent spaces learned from.
    pub fn points(&self) -> Array2<f64> {
        let latents = self.level().latents();
        Array2::from_shape_fn((latents.nrows(), 2), |at| latents.get(at).copied().unwrap_or(0.0))
    }

    /// The shape and parameters at `[x, y]`.
    ///
    /// # Errors
    /// The point is not finite.
    pub fn at(&self, point: [f64; 2]) -> Result<MapPlace, Error> {
        let level = self.level();
        let latent = Array1::from_shape_fn(level.dimensions(), |axis| {
            point.get(axis).copied().unwrap_or(0.0)
        });
        let shapes = &level.views()[0];
        let local = shapes.at(latent.view())?;
        Ok(MapPlace {
            variance: (local.variance() / shapes.hyperparameters().variance).min(1.0),
            level_set: self.0.basis.level_set(local.mean().mapv(|score| score as f32).view())?,
            parameters: self
                .0
                .estimates(&self.0.reading_at(level, latent.view())?, &Pose::new(0.0, 0.0, 1.0)),
        })
    }
}
