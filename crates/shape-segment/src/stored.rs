//! The model as it is saved. A change to these types is a new format version.

use std::sync::Arc;

use hier_infer::Hierarchy;
use levelset_dct::Descriptor;
use ndarray::{Array1, Array2};
use serde::{Deserialize, Serialize};

use crate::basis::Basis;
use crate::columns::Codec;
use crate::masks::Calibration;
use crate::photo::StoredLooks;
use crate::readout::{Readout, Settings};
use crate::scan::Templates;
use crate::solids::SolidCodec;
use crate::{Error, Model};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredModel {
    descriptor: Descriptor,
    mean: Vec<f32>,
    components: Matrix,
    scores: Matrix,
    template_cells: Vec<[u16; 2]>,
    template_components: Matrix,
    template_weights: Matrix,
    hierarchy: Hierarchy,
    stand_ins: Vec<usize>,
    columns: Codec,
    solids: Option<SolidCodec>,
    readout: Option<StoredReadout>,
    calibration: Calibration,
    looks: StoredLooks,
    aligned: bool,
    given: usize,
}

#[derive(Serialize, Deserialize)]
struct StoredReadout {
    targets: Matrix,
    settings: Settings,
    errors: Vec<f32>,
    usual_distance: f32,
}

/// Row by row. Its size follows from the other parts.
#[derive(Serialize, Deserialize)]
struct Matrix(Vec<f32>);

impl From<Array2<f32>> for Matrix {
    fn from(matrix: Array2<f32>) -> Self {
        Self(matrix.iter().copied().collect())
    }
}

impl Matrix {
    fn with_columns(self, columns: usize) -> Result<Array2<f32>, Error> {
        require(columns > 0 && !self.0.is_empty() && are_moderate(&self.0))?;
        Array2::from_shape_vec((self.0.len() / columns, columns), self.0)
            .map_err(|_| Error::Inconsistent)
    }
}

/// No trained value comes near this bound, and products of values within it stay finite.
fn are_moderate(values: &[f32]) -> bool {
    values.iter().fold(true, |all, value| all & (value.abs() < 1e6))
}

fn require(holds: bool) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Inconsistent)
}

impl From<Model> for StoredModel {
    fn from(model: Model) -> Self {
        Self {
            descriptor: model.basis.descriptor,
            mean: model.basis.mean.to_vec(),
            components: model.basis.components.into(),
            scores: model.scores.into(),
            template_cells: model.templates.cells,
            template_components: model.templates.components.into(),
            template_weights: model.templates.weights.into(),
            hierarchy: model.hierarchy,
            stand_ins: model.stand_ins,
            columns: model.columns,
            solids: model.solids.map(Arc::unwrap_or_clone),
            readout: model.readout.map(|readout| StoredReadout {
                errors: readout.errors.to_vec(),
                targets: readout.targets.into(),
                settings: readout.settings,
                usual_distance: readout.usual_distance,
            }),
            calibration: model.calibration,
            looks: StoredLooks::new(&model.looks),
            aligned: model.aligned,
            given: model.given,
        }
    }
}

impl TryFrom<StoredModel> for Model {
    type Error = Error;

    fn try_from(stored: StoredModel) -> Result<Self, Error> {
        let frame = *stored.descriptor.frame();
        let coefficients = frame.harmonics.iter().product();
        require(stored.mean.len() == coefficients && are_moderate(&stored.mean))?;
        require((1.0..frame.rows.max(frame.columns) as f64).contains(&frame.radius))?;
        let components = stored.components.with_columns(coefficients)?;
        require(components.row(0).dot(&components.row(0)) > 1e-6)?;
        let scores = stored.scores.with_columns(components.nrows())?;
        let basis = Basis { descriptor: stored.descriptor, mean: stored.mean.into(), components };

        let (size, cells) = (Templates::size_for(&frame), stored.template_cells);
        require(
            cells
                .iter()
                .all(|&[row, column]| usize::from(row) < size.0 && usize::from(column) < size.1),
        )?;
        let components = stored.template_components.with_columns(cells.len())?;
        let weights = stored.template_weights.with_columns(components.nrows())?;
        require(weights.nrows() == scores.nrows())?;

        let StoredModel { hierarchy, stand_ins, columns, solids, calibration, .. } = stored;
        require(columns.is_valid())?;
        let width = columns.dimensions() + solids.as_ref().map_or(0, SolidCodec::dimensions);
        let (views, samples) = (hierarchy.finest().views(), hierarchy.finest().latents().nrows());
        require(views[0].output_dimensions() <= scores.ncols())?;
        require(views.get(1).map_or(0, hier_infer::Gp::output_dimensions) == width)?;
        require(
            stand_ins.len() == scores.nrows() && stand_ins.iter().all(|&sample| sample < samples),
        )?;
        require(stored.readout.is_some() == (width > 0))?;
        let Calibration { misfit, misfit_spread, severity, turn, .. } = calibration;
        require(are_moderate(&[misfit, severity, misfit_spread, turn]) && misfit_spread > 0.0)?;

        Ok(Self {
            readout: stored.readout.map(|readout| readout.open(&scores, width)).transpose()?,
            templates: Templates { size, cells, components, weights },
            solids: solids.map(Arc::new),
            looks: stored.looks.open(scores.nrows())?,
            aligned: stored.aligned,
            given: stored.given,
            basis,
            scores,
            hierarchy,
            stand_ins,
            columns,
            calibration,
        })
    }
}

impl StoredReadout {
    fn open(self, scores: &Array2<f32>, width: usize) -> Result<Readout, Error> {
        let targets = self.targets.with_columns(width)?;
        require(
            targets.nrows() == scores.nrows()
                && self.errors.len() == width
                && are_moderate(&self.errors),
        )?;
        require((0.0..=1.0).contains(&self.settings.whitening) && self.usual_distance > 0.0)?;
        let mut readout = Readout::new(scores.view(), targets, self.settings);
        (readout.errors, readout.usual_distance) = (Array1::from(self.errors), self.usual_distance);
        Ok(readout)
    }
}
