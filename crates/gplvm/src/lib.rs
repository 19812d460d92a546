#![doc = include_str!("../README.md")]

mod back_constraint;
mod encode;
mod error;
mod expansion;
mod gp;
mod hyperparameters;
mod kernel;
mod latent_space;
mod likelihood;
mod local;
mod model;
mod objective;
mod options;
mod regression;
mod rows;
mod start;
#[cfg(feature = "serde")]
mod stored;
mod term;
#[cfg(test)]
mod testing;

pub use error::Error;
pub use gp::{Gp, Prediction};
pub use hyperparameters::Hyperparameters;
pub use latent_space::LatentSpace;
pub use likelihood::{Evaluation, Likelihood, MAX_EXACT_ROWS};
pub use local::Local;
pub use model::Gplvm;
pub use ndarray;
pub use objective::Training;
pub use options::{GpOptions, LengthScales, Options, View};
pub use rows::well_spread_rows;
pub use shape_numerics::{Observer, Progress, StopReason, unobserved};
