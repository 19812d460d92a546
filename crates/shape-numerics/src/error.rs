//! The error type and the checks that precede every factorisation.

use ndarray::ArrayView2;

/// Why a numerical routine gave no result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix holds NaN or an infinity.
    #[error("the value at row {row}, column {column} is {value}")]
    NotFinite {
        /// The row, from 0.
        row: usize,
        /// The column, from 0.
        column: usize,
        /// What stands there.
        value: f64,
    },
    /// A matrix has no rows or no columns.
    #[error("the matrix is empty: {rows} x {columns}")]
    Empty {
        /// Its rows.
        rows: usize,
        /// Its columns.
        columns: usize,
    },
    /// A matrix has a shape that does not suit the operation.
    #[error("expected a {} x {} matrix, found {} x {}", expected.0, expected.1, found.0, found.1)]
    Shape {
        /// The rows and columns needed.
        expected: (usize, usize),
        /// The rows and columns given.
        found: (usize, usize),
    },
    /// A Cholesky factorisation met a pivot that is not positive.
    #[error("the matrix is not positive definite")]
    NotPositiveDefinite,
    /// An eigenvalue or singular value iteration did not converge.
    #[error("the decomposition did not converge")]
    NoConvergence,
    /// A share of the variance lies outside `(0, 1]`.
    #[error("the share of variance to keep must be above 0 and at most 1, found {0}")]
    VarianceShare(f64),
}

/// Checks that a matrix holds no NaN or infinity.
///
/// # Errors
/// [`Error::NotFinite`] for the first such value, row by row.
pub fn check_finite(matrix: ArrayView2<'_, f64>) -> Result<(), Error> {
    // The fold follows memory order and vectorises; the search runs only on failure.
    if matrix.fold(true, |all, value| all & value.is_finite()) {
        return Ok(());
    }
    let fault = matrix.indexed_iter().find(|(_, value)| !value.is_finite());
    fault.map_or(Ok(()), |((row, column), &value)| Err(Error::NotFinite { row, column, value }))
}

/// Checks that a matrix is finite and not empty.
pub(crate) fn check_matrix(matrix: ArrayView2<'_, f64>) -> Result<(), Error> {
    let (rows, columns) = matrix.dim();
    if matrix.is_empty() {
        return Err(Error::Empty { rows, columns });
    }
    check_finite(matrix)
}

/// Checks that a matrix is square, finite and not empty.
pub(crate) fn check_square(matrix: ArrayView2<'_, f64>) -> Result<(), Error> {
    if !matrix.is_square() {
        let rows = matrix.nrows();
        return Err(Error::Shape { expected: (rows, rows), found: matrix.dim() });
    }
    check_matrix(matrix)
}
