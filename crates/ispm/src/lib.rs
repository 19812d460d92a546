#![doc = include_str!("../README.md")]

mod basis;
mod coupled;
mod detail;
mod error;
mod fit;
mod flat;
mod folds;
mod linearize;
mod model;
mod modes;
mod observation;
mod options;
mod paper;
mod pose;
mod refine;
mod rigid;
mod samples;
mod solve;
#[cfg(feature = "serde")]
mod stored;
mod strays;
#[cfg(test)]
mod tests;
mod train;
mod turning;
mod update;
mod validation;

pub use coupled::CoupledViewModel;
pub use error::Error;
pub use fit::Fit;
pub use model::{Model, Summary};
pub use ndarray;
pub use options::{Method, Options, PaperOptions};
pub use pose::{Angles, Pose};
pub use samples::Samples;
pub use shape_numerics::{Observer, Progress, StopReason};
pub use validation::{Errors, HeldOut, Validation, ValidationOptions, cross_validate};
