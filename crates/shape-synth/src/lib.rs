#![doc = include_str!("../README.md")]

mod canvas;
pub mod cars;
pub mod eyes;
pub mod figures;
pub mod heads;
mod photo;
pub mod plates;
mod random;
mod samples;

pub use ndarray;
pub use photo::{Photo, PhotoOptions, photo};
pub use samples::Samples;
