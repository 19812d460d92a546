//! The trained model.

use std::fmt;
use std::sync::Arc;

use hier_infer::Hierarchy;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::basis::Basis;
use crate::columns::Codec;
use crate::masks::Calibration;
use crate::photo::Looks;
use crate::readout::Readout;
use crate::scan::Templates;
use crate::solids::SolidCodec;
use crate::{Error, ParameterColumn};

/// What a class of object looks like, and how its silhouettes go with their parameters.
///
/// It is immutable, and threads can share it. With the `serde` feature it is stored in an explicit
/// form that is checked on loading.
#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "crate::stored::StoredModel", into = "crate::stored::StoredModel")
)]
pub struct Model {
    pub(crate) basis: Basis,
    /// The scores of the examples that are kept. Any first few of them are well spread.
    pub(crate) scores: Array2<f32>,
    pub(crate) templates: Templates,
    /// Learned from the first examples. Its views are the leading scores, and the readout's targets.
    pub(crate) hierarchy: Hierarchy,
    /// For each example, the nearest of those that the hierarchy learned from.
    pub(crate) stand_ins: Vec<usize>,
    pub(crate) columns: Codec,
    pub(crate) solids: Option<Arc<SolidCodec>>,
    /// `None` without parameters and solids.
    pub(crate) readout: Option<Readout>,
    pub(crate) calibration: Calibration,
    pub(crate) looks: Looks,
    /// Whether the training masks were turned to match, so that no orientation is the usual one.
    pub(crate) aligned: bool,
    /// How many masks it was trained on.
    pub(crate) given: usize,
}

impl Model {
    /// The learned parameter columns, in the order of a hypothesis's parameters.
    pub fn parameter_columns(&self) -> &[ParameterColumn] {
        self.columns.columns()
    }

    /// The names of the columns that were not learned, such as identifiers and free text.
    pub fn left_out_parameters(&self) -> &[String] {
        self.columns.left_out()
    }

    /// Whether hypotheses come with a 3D solid.
    pub fn has_solids(&self) -> bool {
        self.solids.is_some()
    }

    /// The dimensions of the latent spaces, finest first: as many as asked for and the data bears.
    pub fn levels(&self) -> Vec<usize> {
        self.hierarchy.levels().iter().map(hier_infer::Level::dimensions).collect()
    }

    /// The rows and columns of the grid on which shapes are compared.
    pub(crate) fn grid(&self) -> (usize, usize) {
        self.basis.frame().shape()
    }

    /// The point of the finest latent space that stands for an example.
    pub(crate) fn latent_of(&self, example: usize) -> Array1<f64> {
        self.hierarchy.finest().latents().row(self.stand_ins[example]).to_owned()
    }

    pub(crate) fn central_latent(&self) -> Array1<f64> {
        let latents = self.hierarchy.finest().latents();
        latents.sum_axis(Axis(0)) / latents.nrows() as f64
    }

    /// The level set at a point of the finest latent space.
    pub(crate) fn level_set_at(&self, latent: ArrayView1<'_, f64>) -> Result<Array2<f32>, Error> {
        let scores = self.hierarchy.finest().views()[0].mean(latent)?;
        self.basis.level_set(scores.mapv(|score| score as f32).view())
    }
}

/// A few lines on what the model holds.
impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frame = self.basis.frame();
        let turned = if self.aligned { ", turned and mirrored to match each other" } else { "" };
        writeln!(f, "masks: {}{turned}; {} kept as examples", self.given, self.scores.nrows())?;
        let ([down, across], components) = (frame.harmonics, self.scores.ncols());
        writeln!(
            f,
            "grid: {} x {} cells, {across} x {down} harmonics, {components} components",
            frame.columns, frame.rows
        )?;
        let levels: Vec<String> = self.levels().iter().map(usize::to_string).collect();
        let samples = self.hierarchy.finest().latents().nrows();
        let reduced = if self.levels()[0] + 1 >= samples || self.levels()[0] >= components {
            ", as many as the data bears"
        } else {
            ""
        };
        write!(
            f,
            "latent spaces: {} dimensions{reduced}, from {samples} examples",
            levels.join("-")
        )?;
        if let Some(appearance) = &self.looks.appearance {
            write!(f, "\nappearance: learned from {} photos", appearance.examples())?;
        }
        if self.has_solids() {
            write!(f, "\nsolids: yes")?;
        }
        Ok(())
    }
}
