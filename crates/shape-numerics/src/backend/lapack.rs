//! Factorisations on the system's LAPACK, through `ndarray-linalg`.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};
use ndarray_linalg::{CholeskyInto, EighInto, JobSvd, SVDDCInto, UPLO};

use crate::{Error, Svd};

/// Overwrites the lower triangle with its Cholesky factor.
pub(crate) fn cholesky_in_place(mut matrix: ArrayViewMut2<'_, f64>) -> Result<(), Error> {
    let factor = column_major(matrix.view()).cholesky_into(UPLO::Lower);
    matrix.assign(&factor.map_err(|_| Error::NotPositiveDefinite)?);
    Ok(())
}

/// Ascending eigenvalues, and eigenvectors as columns, from the lower triangle.
pub(crate) fn symmetric_eigen(
    matrix: ArrayView2<'_, f64>,
) -> Result<(Array1<f64>, Array2<f64>), Error> {
    column_major(matrix).eigh_into(UPLO::Lower).map_err(|_| Error::NoConvergence)
}

/// The thin singular value decomposition.
pub(crate) fn svd(matrix: ArrayView2<'_, f64>) -> Result<Svd, Error> {
    match column_major(matrix).svddc_into(JobSvd::Some) {
        Ok((Some(u), values, Some(vt))) => Ok(Svd { u, values, vt }),
        _ => Err(Error::NoConvergence),
    }
}

/// LAPACK takes only contiguous matrices, and in this order its triangles are ours.
fn column_major(matrix: ArrayView2<'_, f64>) -> Array2<f64> {
    let mut copy = Array2::zeros(matrix.dim().f());
    copy.assign(&matrix);
    copy
}
