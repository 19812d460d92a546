#![doc = include_str!("../README.md")]

mod energy;
mod error;
mod evidence;
mod histograms;

pub use energy::{Derivatives, Evaluation, POSE_PARAMETERS, interpolate};
pub use error::Error;
pub use evidence::Evidence;
pub use histograms::Histograms;
pub use levelset_dct::Pose;
pub use ndarray;
