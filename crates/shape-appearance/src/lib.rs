#![doc = include_str!("../README.md")]

mod correlation;
mod cut;
mod error;
mod window;

pub use correlation::Correlator;
pub use cut::{CutOptions, cut};
pub use error::Error;
pub use window::Window;
