//! The factorisations that a back end supplies. Inputs are already checked.

#[cfg(not(feature = "lapack"))]
mod faer;
#[cfg(feature = "lapack")]
mod lapack;

#[cfg(not(feature = "lapack"))]
pub(crate) use self::faer::{cholesky_in_place, svd, symmetric_eigen};
#[cfg(feature = "lapack")]
pub(crate) use self::lapack::{cholesky_in_place, svd, symmetric_eigen};
