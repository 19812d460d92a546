//! Eigenvalues, singular values and linear least squares.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::error::{check_matrix, check_square};
use crate::{Error, backend, check_finite, matmul};

/// The decomposition `A = V diag(values) Vᵀ` of a symmetric matrix.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct SymmetricEigen {
    /// The eigenvalues, largest first.
    pub values: Array1<f64>,
    /// The unit eigenvectors, one a column.
    pub vectors: Array2<f64>,
}

/// The thin decomposition `A = U diag(values) Vᵀ`, with `k = min(rows, columns)` values.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Svd {
    /// The left singular vectors, one a column: `rows x k`.
    pub u: Array2<f64>,
    /// The singular values, largest first.
    pub values: Array1<f64>,
    /// The right singular vectors, one a row: `k x columns`.
    pub vt: Array2<f64>,
}

/// The eigenvalues and eigenvectors of a symmetric matrix, from its lower triangle.
///
/// # Errors
/// If the matrix is empty, not square or not finite.
pub fn symmetric_eigen(matrix: ArrayView2<'_, f64>) -> Result<SymmetricEigen, Error> {
    check_square(matrix)?;
    let (scaled, scale) = to_unit_scale(matrix);
    let (values, vectors) = backend::symmetric_eigen(scaled.view())?;
    Ok(SymmetricEigen {
        values: values.iter().rev().map(|value| value * scale).collect(),
        vectors: vectors.slice(s![.., ..;-1]).as_standard_layout().into_owned(),
    })
}

/// The thin singular value decomposition.
///
/// # Errors
/// If the matrix is empty or not finite.
pub fn svd(matrix: ArrayView2<'_, f64>) -> Result<Svd, Error> {
    check_matrix(matrix)?;
    let (scaled, scale) = to_unit_scale(matrix);
    let mut result = backend::svd(scaled.view())?;
    result.values *= scale;
    Ok(result)
}

/// The matrix over its largest magnitude, and that magnitude. The iterations' tests for
/// convergence are not all relative.
fn to_unit_scale(matrix: ArrayView2<'_, f64>) -> (Array2<f64>, f64) {
    let scale = matrix.fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    (&matrix / scale, scale)
}

/// The `X` that minimises `‖A X − B‖`, and the smallest such `X` where `A` lacks full rank.
///
/// # Errors
/// If `a` is empty, either is not finite, or they differ in their number of rows.
pub fn least_squares(a: ArrayView2<'_, f64>, b: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
    if a.nrows() != b.nrows() {
        return Err(Error::Shape { expected: (a.nrows(), b.ncols()), found: b.dim() });
    }
    check_finite(b)?;
    let Svd { u, values, vt } = svd(a)?;
    let round_off = values[0] * f64::EPSILON * a.nrows().max(a.ncols()) as f64;
    let inverse = values.mapv(|value| if value > round_off { value.recip() } else { 0.0 });
    let rotated = matmul(u.t(), b) * inverse.insert_axis(Axis(1));
    Ok(matmul(vt.t(), rotated.view()))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::testing::{assert_close, random};

    #[test]
    fn decompositions_rebuild_the_matrix_at_any_scale() {
        for (rows, columns) in [(1, 1), (3, 7), (40, 5), (150, 160)] {
            for scale in [1e-30, 1.0, 1e30] {
                let a = random(rows, columns, 1) * scale;
                let Svd { u, values, vt } = svd(a.view()).unwrap();
                assert_close(&((&u * &values).dot(&vt) / scale), &(&a / scale), 1e-11);
                assert!(values.iter().rev().is_sorted());

                let eigen = symmetric_eigen((a.dot(&a.t()) / scale).view()).unwrap();
                let leading = &eigen.values.slice(s![..values.len()]) / scale;
                assert_close(&leading, &(values / scale).pow2(), 1e-10);
                let rebuilt = (&eigen.vectors * &eigen.values).dot(&eigen.vectors.t());
                assert_close(&(rebuilt / scale), &(a.dot(&a.t()) / scale / scale), 1e-10);
            }
        }
    }

    #[test]
    fn least_squares_fits_a_line_and_shares_between_equal_columns() {
        let a = array![[1.0, 0.0, 0.0], [1.0, 1.0, 1.0], [1.0, 2.0, 2.0], [1.0, 3.0, 3.0]];
        let x = least_squares(a.view(), array![[1.0], [2.0], [2.0], [5.0]].view()).unwrap();
        assert_close(&x, &array![[0.7], [0.6], [0.6]], 1e-12);
        let zero = least_squares(Array2::zeros((4, 2)).view(), a.view()).unwrap();
        assert_eq!(zero, Array2::<f64>::zeros((2, 3)));
    }
}
