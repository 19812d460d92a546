#![doc = include_str!("../README.md")]

mod basis_views;
mod camera;
mod catt;
mod correspondence;
mod epa;
mod error;
mod factorization;
mod fundamental;
mod points;
mod procrustes;
mod rank;
mod reference;
mod similarity;
mod stable;
#[cfg(test)]
mod testing;

pub use basis_views::{AlignOptions, BasisViews, ViewPair};
pub use camera::Camera;
pub use catt::Catt;
pub use epa::{EpaOptions, ExtendedProcrustes};
pub use error::Error;
pub use factorization::Factorization;
pub use fundamental::{Fundamental, Line};
pub use ndarray;
pub use points::Extent;
pub use procrustes::Procrustes;
pub use reference::{reference_pair, virtual_references};
pub use shape_numerics::StopReason;
pub use similarity::Similarity;
pub use stable::{StableOptions, stable_points};
