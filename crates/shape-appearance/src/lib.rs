#![doc = include_str!("../README.md")]

mod correlation;
mod cut;
mod error;
mod learned;
mod network;
mod window;

pub use correlation::Correlator;
pub use cut::{CutOptions, cut};
pub use error::Error;
#[cfg(feature = "serde")]
pub use learned::StoredAppearance;
pub use learned::{Appearance, AppearanceOptions, Prior};
pub use shape_numerics::{Observer, Progress, unobserved};
pub use window::Window;
