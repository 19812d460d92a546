#![doc = include_str!("../README.md")]

mod backend;
mod cholesky;
mod damped;
mod decompose;
mod elementwise;
mod error;
mod faer_view;
mod lbfgs;
mod pca;
mod product;
mod progress;
#[cfg(test)]
mod testing;
mod triangular;

pub use cholesky::{Cholesky, invert_cholesky_factor};
pub use damped::{DampedOptions, LeastSquaresProblem, damped_least_squares};
pub use decompose::{Svd, SymmetricEigen, least_squares, svd, symmetric_eigen};
pub use elementwise::{exp_in_place, ln_in_place, vectorised};
pub use error::{Error, check_finite};
pub use lbfgs::{LbfgsOptions, lbfgs};
pub use ndarray;
pub use pca::{Keep, Pca};
pub use product::{Store, matmul, matmul_into};
pub use progress::{Minimum, Observer, Progress, StopReason, unobserved};
pub use triangular::{Part, triangular_matmul_into};

/// `f32` or `f64`.
pub trait Real: ndarray::NdFloat + product::Multiply + elementwise::Elementwise {}

impl Real for f32 {}
impl Real for f64 {}
