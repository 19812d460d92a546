//! The factorisations that a back end supplies. Inputs are already checked.

mod faer;

pub(crate) use self::faer::{cholesky_in_place, invert_lower, svd, symmetric_eigen};
