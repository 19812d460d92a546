//! Factorisations on faer.

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor as llt;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::svd::{self as singular, ComputeSvdVectors};
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder};

use crate::faer_view::{as_faer, as_faer_mut, threads_for};
use crate::{Error, Svd};

/// Overwrites the lower triangle with its Cholesky factor.
pub(crate) fn cholesky_in_place(matrix: ArrayViewMut2<'_, f64>) -> Result<(), Error> {
    let size = matrix.nrows();
    let threads = threads_for(size.pow(3) / 6);
    let scratch = llt::cholesky_in_place_scratch::<f64>(size, threads, Default::default());
    llt::cholesky_in_place(
        as_faer_mut(matrix),
        Default::default(),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map(drop)
    .map_err(|_| Error::NotPositiveDefinite)
}

/// Ascending eigenvalues, and eigenvectors as columns, from the lower triangle.
pub(crate) fn symmetric_eigen(
    matrix: ArrayView2<'_, f64>,
) -> Result<(Array1<f64>, Array2<f64>), Error> {
    let size = matrix.nrows();
    let threads = threads_for(size.pow(3) / 16);
    let (mut values, mut vectors) = (Array1::zeros(size), Array2::zeros((size, size).f()));
    let wanted = ComputeEigenvectors::Yes;
    let scratch = evd::self_adjoint_evd_scratch::<f64>(size, wanted, threads, Default::default());
    evd::self_adjoint_evd(
        as_faer(matrix),
        as_diagonal(&mut values),
        Some(as_faer_mut(vectors.view_mut())),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok((values, vectors))
}

/// The thin singular value decomposition.
pub(crate) fn svd(matrix: ArrayView2<'_, f64>) -> Result<Svd, Error> {
    let (rows, columns) = matrix.dim();
    let size = rows.min(columns);
    let threads = threads_for(rows * columns * size / 16);
    let mut values = Array1::zeros(size);
    let (mut u, mut v) = (Array2::zeros((rows, size).f()), Array2::zeros((columns, size).f()));
    let thin = ComputeSvdVectors::Thin;
    let scratch =
        singular::svd_scratch::<f64>(rows, columns, thin, thin, threads, Default::default());
    singular::svd(
        as_faer(matrix),
        as_diagonal(&mut values),
        Some(as_faer_mut(u.view_mut())),
        Some(as_faer_mut(v.view_mut())),
        threads,
        MemStack::new(&mut MemBuffer::new(scratch)),
        Default::default(),
    )
    .map_err(|_| Error::NoConvergence)?;
    Ok(Svd { u, values, vt: v.reversed_axes() })
}

fn as_diagonal(values: &mut Array1<f64>) -> DiagMut<'_, f64> {
    as_faer_mut(values.view_mut().insert_axis(Axis(1))).col_mut(0).as_diagonal_mut()
}
