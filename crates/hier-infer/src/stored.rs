//! The hierarchy as it is saved.

use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shape_similarity::{Neighbours, SimilaritySpace};
use shared_gplvm::Gp;

use crate::{Error, Hierarchy, Level};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredHierarchy {
    levels: Vec<StoredLevel>,
    similarity: SimilaritySpace,
    to_similarity: Gp,
    neighbours: Neighbours,
}

#[derive(Serialize, Deserialize)]
struct StoredLevel {
    /// Sample by sample.
    latents: Vec<f64>,
    views: Vec<Gp>,
    to_finer: Option<Gp>,
}

impl From<Hierarchy> for StoredHierarchy {
    fn from(Hierarchy { levels, similarity, to_similarity, neighbours }: Hierarchy) -> Self {
        let store = |Level { latents, views, to_finer }| StoredLevel {
            latents: latents.into_iter().collect(),
            views,
            to_finer,
        };
        Self {
            levels: levels.into_iter().map(store).collect(),
            similarity,
            to_similarity,
            neighbours,
        }
    }
}

impl TryFrom<StoredHierarchy> for Hierarchy {
    type Error = Error;

    fn try_from(stored: StoredHierarchy) -> Result<Self, Error> {
        let StoredHierarchy { levels: stored_levels, similarity, to_similarity, neighbours } =
            stored;
        let (samples, similarity_dimensions) = similarity.latents().dim();
        let ends = |map: &Gp| (map.input_dimensions(), map.output_dimensions());
        let widths = |views: &[Gp]| views.iter().map(Gp::output_dimensions).collect::<Vec<_>>();
        let mut levels: Vec<Level> = Vec::new();
        for StoredLevel { latents, views, to_finer } in stored_levels {
            let dimensions = views.first().ok_or(Error::Inconsistent)?.input_dimensions();
            let finer = levels.last();
            let fits = latents.iter().all(|value| value.is_finite())
                && views.iter().all(|view| view.input_dimensions() == dimensions)
                && finer.is_none_or(|finer| widths(&finer.views) == widths(&views))
                && to_finer.as_ref().map(ends)
                    == finer.map(|finer| (dimensions, finer.dimensions()));
            let latents =
                Array2::from_shape_vec((samples, dimensions), latents).ok().filter(|_| fits);
            levels.push(Level { latents: latents.ok_or(Error::Inconsistent)?, views, to_finer });
        }
        let finest = levels.first().ok_or(Error::Inconsistent)?.dimensions();
        if ends(&to_similarity) != (finest, similarity_dimensions) || neighbours.shapes() != samples
        {
            return Err(Error::Inconsistent);
        }
        Ok(Self { levels, similarity, to_similarity, neighbours })
    }
}
