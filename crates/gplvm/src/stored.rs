//! The stored forms of the models. They hold what is costly to compute, and are checked on loading.

use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use crate::error::{check_data, check_positive, check_size};
use crate::expansion::Expansion;
use crate::hyperparameters::per_dimension;
use crate::{Error, Gp, Hyperparameters, LatentSpace, MAX_EXACT_ROWS};

#[derive(Serialize, Deserialize)]
struct StoredMatrix {
    columns: usize,
    /// Row by row.
    values: Vec<f64>,
}

impl StoredMatrix {
    fn new(matrix: ArrayView2<'_, f64>) -> Self {
        Self { columns: matrix.ncols(), values: matrix.iter().copied().collect() }
    }

    fn load(self, name: &'static str) -> Result<Array2<f64>, Error> {
        let (found, rows) = (self.values.len(), self.values.len() / self.columns.max(1));
        let misfit = Error::Size { what: "stored values", expected: rows * self.columns, found };
        let matrix =
            Array2::from_shape_vec((rows, self.columns), self.values).map_err(|_| misfit)?;
        check_data(name, matrix.view())?;
        Ok(matrix)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredExpansion {
    centres: StoredMatrix,
    length_scales: Vec<f64>,
    weights: StoredMatrix,
    offset: Vec<f64>,
}

impl StoredExpansion {
    fn new(expansion: &Expansion, length_scales: &[f64]) -> Self {
        Self {
            centres: StoredMatrix::new(expansion.centres.view()),
            length_scales: length_scales.to_vec(),
            weights: StoredMatrix::new(expansion.weights.view()),
            offset: expansion.offset.to_vec(),
        }
    }

    fn load(self) -> Result<Expansion, Error> {
        let (centres, weights) =
            (self.centres.load("stored centres")?, self.weights.load("stored weights")?);
        let offset = ndarray::Array1::from(self.offset);
        check_data("stored means", offset.view().insert_axis(Axis(0)))?;
        check_size("rows of stored weights", centres.nrows(), weights.nrows())?;
        check_size("stored means", weights.ncols(), offset.len())?;
        if self.length_scales.len() != 1 {
            check_size("stored length scales", centres.ncols(), self.length_scales.len())?;
        }
        self.length_scales
            .iter()
            .try_for_each(|&length| check_positive("a stored length scale", length))?;
        let length_scales = per_dimension(&self.length_scales, centres.ncols());
        let expansion = Expansion::new(centres, length_scales, weights, offset);
        check_data("stored centres over their length scales", expansion.points.coordinates().t())?;
        Ok(expansion)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredGp {
    mean: StoredExpansion,
    variance: f64,
    noise: f64,
    /// Only with inducing points.
    restored: Option<StoredMatrix>,
}

impl From<Gp> for StoredGp {
    fn from(gp: Gp) -> Self {
        let Hyperparameters { variance, length_scales, noise } = gp.hyperparameters;
        let restored = gp.restored.map(|factor| StoredMatrix::new(factor.view()));
        Self { mean: StoredExpansion::new(&gp.mean, &length_scales), variance, noise, restored }
    }
}

impl TryFrom<StoredGp> for Gp {
    type Error = Error;

    fn try_from(stored: StoredGp) -> Result<Self, Error> {
        let hyperparameters =
            Hyperparameters::new(stored.variance, &stored.mean.length_scales, stored.noise);
        let mean = stored.mean.load()?;
        let (size, dimensions) = mean.centres.dim();
        hyperparameters.check(dimensions)?;
        if size > MAX_EXACT_ROWS {
            return Err(Error::TooManyRows(size));
        }
        let restored =
            stored.restored.map(|factor| factor.load("stored variance factor")).transpose()?;
        if let Some(factor) = &restored {
            check_size("rows of the stored variance factor", size, factor.nrows())?;
            check_size("columns of the stored variance factor", size, factor.ncols())?;
        }
        Ok(Self { mean, hyperparameters, explained: OnceLock::new(), restored, training: None })
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSpace {
    latents: StoredMatrix,
    /// Each view's process, and the fingerprints of its training rows.
    views: Vec<(StoredGp, Vec<u64>)>,
    back_constraint: Option<(usize, StoredExpansion)>,
}

impl From<LatentSpace> for StoredSpace {
    fn from(space: LatentSpace) -> Self {
        let store = |(view, map): (usize, Expansion)| {
            (view, StoredExpansion::new(&map, &[map.length_scales[0]]))
        };
        Self {
            latents: StoredMatrix::new(space.latents.view()),
            views: space.views.into_iter().map(StoredGp::from).zip(space.fingerprints).collect(),
            back_constraint: space.back_constraint.map(store),
        }
    }
}

impl TryFrom<StoredSpace> for LatentSpace {
    type Error = Error;

    fn try_from(stored: StoredSpace) -> Result<Self, Error> {
        let latents = stored.latents.load("stored latents")?;
        let (rows, dimensions) = latents.dim();
        if stored.views.is_empty() {
            return Err(Error::Empty("stored views"));
        }
        let mut space = Self {
            latents,
            views: Vec::new(),
            fingerprints: Vec::new(),
            back_constraint: None,
            training: None,
        };
        for (process, fingerprints) in stored.views {
            let process = Gp::try_from(process)?;
            check_size("inputs of a stored view", dimensions, process.input_dimensions())?;
            check_size("rows of a stored view", rows, fingerprints.len())?;
            space.views.push(process);
            space.fingerprints.push(fingerprints);
        }
        if let Some((view, map)) = stored.back_constraint {
            let map = map.load()?;
            check_size(
                "inputs of the stored back-constraint",
                space.view(view)?.output_dimensions(),
                map.centres.ncols(),
            )?;
            check_size("outputs of the stored back-constraint", dimensions, map.offset.len())?;
            space.back_constraint = Some((view, map));
        }
        Ok(space)
    }
}
