#![doc = include_str!("../README.md")]

mod basis;
mod columns;
mod cross_validation;
mod error;
mod examples;
mod found;
mod hold_out;
mod hypotheses;
mod latent_fit;
mod map;
mod masks;
mod model;
mod options;
mod orientation;
mod photo;
mod placing;
mod readout;
mod scan;
mod solids;
#[cfg(feature = "serde")]
mod stored;
#[cfg(test)]
mod tests;
mod train;

pub use columns::{
    ColumnKind, Crop, Estimate, ParameterColumn, ParameterError, Parameters, RESULT_COLUMNS,
};
pub use cross_validation::{
    CrossValidation, CrossValidationOptions, ParameterScore, Score, Suspect, cross_validate,
};
pub use error::Error;
pub use examples::Examples;
pub use found::{Found, Hypothesis};
pub use levelset_dct::{Mesh, Pose};
pub use map::{LatentMap, MapPlace};
pub use model::Model;
pub use ndarray;
pub use options::{Method, SearchOptions, TrainOptions};
pub use photo::{Rect, Start};
pub use shape_numerics::{Observer, Progress, StopReason, unobserved};
pub use solids::SolidsError;
