#![doc = include_str!("../README.md")]

mod energy;
mod error;
mod hierarchy;
mod level;
mod options;
mod problem;
mod search;
#[cfg(feature = "serde")]
mod stored;
#[cfg(test)]
mod tests;

pub use energy::Energy;
pub use error::Error;
pub use hierarchy::Hierarchy;
pub use level::Level;
pub use ndarray;
pub use options::{Options, SearchOptions};
pub use search::Fit;
pub use shared_gplvm::{Gp, Observer, Progress, StopReason, View, unobserved};
