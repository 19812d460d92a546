#![doc = include_str!("../README.md")]

mod error;
mod overlap;
mod peaks;
mod space;

pub use error::Error;
pub use ndarray;
pub use overlap::{distributions, overlaps};
pub use peaks::Neighbours;
pub use shared_gplvm::{Observer, Options, Progress, unobserved};
pub use space::SimilaritySpace;
