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
pub use silhouettes::{BOX_SLACK, Silhouettes};
#[cfg(feature = "serde")]
pub use silhouettes::StoredSilhouettes;
pub use window::Window;

/// TEMPORARY
pub static KNOBS: std::sync::RwLock<std::collections::BTreeMap<String, f32>> = std::sync::RwLock::new(std::collections::BTreeMap::new());
/// TEMPORARY
pub fn knob(name: &str, default: f32) -> f32 {
    if let Some(v) = KNOBS.read().unwrap().get(name) { return *v; }
    let v = std::env::var(name).map_or(default, |v| v.parse().unwrap());
    KNOBS.write().unwrap().insert(name.into(), v);
    v
}
