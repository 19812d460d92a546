#![doc = include_str!("../README.md")]

mod colours;
mod correlation;
mod cut;
mod error;
mod learned;
mod network;
mod silhouettes;
mod window;

pub use colours::LocalColours;
pub use correlation::Correlator;
pub use cut::{CutOptions, cut};
pub use error::Error;
#[cfg(feature = "serde")]
pub use learned::StoredAppearance;
pub use learned::{Appearance, AppearanceOptions, Prior};
pub use shape_numerics::{Observer, Progress, unobserved};
#[cfg(feature = "serde")]
pub use silhouettes::StoredSilhouettes;
pub use silhouettes::{BOX_SLACK, Silhouettes};
pub use window::Window;
