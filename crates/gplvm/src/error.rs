//! The error type and the checks on what callers pass.

use ndarray::ArrayView2;

/// Magnitudes beyond this overflow when they are squared and summed.
const LARGEST_VALUE: f64 = 1e140;

/// Why a model could not be trained, used or loaded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array holds NaN, an infinity, or a value too large to square.
    #[error("{array}: the value at row {row}, column {column} is {value:e}")]
    Value {
        /// Which array.
        array: &'static str,
        /// The row, from 0.
        row: usize,
        /// The column, from 0.
        column: usize,
        /// What stands there.
        value: f64,
    },
    /// An array has no rows or no columns.
    #[error("{0}: there are no values")]
    Empty(&'static str),
    /// Two sizes that must agree do not.
    #[error("expected {expected} {what}, found {found}")]
    Size {
        /// What was counted.
        what: &'static str,
        /// The count needed.
        expected: usize,
        /// The count given.
        found: usize,
    },
    /// An option or hyperparameter is out of range.
    #[error("{name} must be {needs}, found {value}")]
    Option {
        /// Its name.
        name: &'static str,
        /// Its range.
        needs: &'static str,
        /// Its value.
        value: f64,
    },
    /// The rows, or the starting latents, are all alike.
    #[error("a latent space needs at least two rows that differ")]
    NoVariation,
    /// An exact model would need too much memory.
    #[error("{0} points exceed the limit of {max} for one kernel matrix; use a few hundred inducing points", max = crate::MAX_EXACT_ROWS)]
    TooManyRows(usize),
    /// A view was asked for that the model lacks.
    #[error("there is no view {view}: the model has {views}")]
    NoSuchView {
        /// The view asked for, from 0.
        view: usize,
        /// The number of views.
        views: usize,
    },
    /// One of several views is at fault.
    #[error("view {view}: {cause}")]
    InView {
        /// The view, from 0.
        view: usize,
        /// Its fault.
        cause: Box<Error>,
    },
    /// A factorisation failed.
    #[error(transparent)]
    Numerics(#[from] shape_numerics::Error),
}

pub(crate) fn check_values(array: &'static str, values: ArrayView2<'_, f64>) -> Result<(), Error> {
    let usable = |value: &f64| value.abs() <= LARGEST_VALUE;
    if values.fold(true, |all, value| all & usable(value)) {
        return Ok(());
    }
    let fault = values.indexed_iter().find(|(_, value)| !usable(value));
    fault.map_or(Ok(()), |((row, column), &value)| Err(Error::Value { array, row, column, value }))
}

/// Checks an array that a model is built from, which may not be empty.
pub(crate) fn check_data(array: &'static str, values: ArrayView2<'_, f64>) -> Result<(), Error> {
    if values.is_empty() {
        return Err(Error::Empty(array));
    }
    check_values(array, values)
}

pub(crate) fn check_size(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Size { what, expected, found }) }
}

pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    if value > 0.0 && value.is_normal() {
        return Ok(());
    }
    Err(Error::Option { name, needs: "positive and finite", value })
}
