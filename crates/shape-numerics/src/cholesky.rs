//! The Cholesky factorisation of a positive definite matrix.

use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, ShapeBuilder, s};

use crate::error::check_square;
use crate::faer_view::{as_faer, as_faer_mut, threads_for};
use crate::triangular::{invert_lower, mirror_lower};
use crate::{Error, Part, Store, backend, triangular_matmul_into};

/// The factorisation `A = L Lᵀ` of a symmetric positive definite matrix.
#[derive(Debug, Clone)]
pub struct Cholesky {
    lower: Array2<f64>,
}

impl Cholesky {
    /// Factorises a matrix, from its lower triangle.
    ///
    /// # Errors
    /// If the matrix is empty, not square, not finite or not positive definite.
    pub fn new(matrix: ArrayView2<'_, f64>) -> Result<Self, Error> {
        check_square(matrix)?;
        let mut lower = Array2::zeros(matrix.dim().f());
        lower.assign(&matrix);
        backend::cholesky_in_place(lower.view_mut())?;
        for column in 1..lower.ncols() {
            lower.slice_mut(s![..column, column]).fill(0.0);
        }
        Ok(Self { lower })
    }

    /// The factor `L`, with zeros above the diagonal.
    pub fn lower(&self) -> ArrayView2<'_, f64> {
        self.lower.view()
    }

    /// `A⁻¹ B`.
    ///
    /// # Panics
    /// If `b` and `A` differ in their number of rows.
    pub fn solve(&self, b: ArrayView2<'_, f64>) -> Array2<f64> {
        let mut solution = b.as_standard_layout().into_owned();
        let (lower, threads) = (as_faer(self.lower()), threads_for(b.len() * b.nrows() / 2));
        solve_lower_triangular_in_place(lower, as_faer_mut(solution.view_mut()), threads);
        solve_upper_triangular_in_place(
            lower.transpose(),
            as_faer_mut(solution.view_mut()),
            threads,
        );
        solution
    }

    /// `A⁻¹ b`.
    ///
    /// # Panics
    /// If the length of `b` is not the size of `A`.
    pub fn solve_vector(&self, b: ArrayView1<'_, f64>) -> Array1<f64> {
        self.solve(b.insert_axis(Axis(1))).remove_axis(Axis(1))
    }

    /// `A⁻¹`.
    pub fn inverse(&self) -> Array2<f64> {
        let mut root = Array2::zeros(self.lower.dim().f());
        invert_lower(root.view_mut(), self.lower.clone().view_mut());
        let mut inverse = Array2::zeros(root.dim());
        let out = (inverse.view_mut(), Part::Lower);
        triangular_matmul_into(
            out,
            (root.t(), Part::Upper),
            (root.view(), Part::Lower),
            1.0,
            Store::Replace,
        );
        mirror_lower(&mut inverse);
        inverse
    }

    /// `ln det A`.
    pub fn log_determinant(&self) -> f64 {
        log_determinant(self.lower())
    }
}

/// For inner loops that keep their buffers: writes `L⁻¹` to the lower triangle of `out`, where
/// `L Lᵀ` is the symmetric matrix in the lower triangle of `matrix`, and returns `ln det (L Lᵀ)`.
///
/// `matrix` is overwritten. Column-major buffers are the quickest.
///
/// # Errors
/// [`Error::NotPositiveDefinite`], also for a matrix that is not finite.
///
/// # Panics
/// If the two are not square and of one size.
pub fn invert_cholesky_factor(
    out: ArrayViewMut2<'_, f64>,
    mut matrix: ArrayViewMut2<'_, f64>,
) -> Result<f64, Error> {
    assert!(matrix.is_square() && out.dim() == matrix.dim(), "the shapes do not agree");
    backend::cholesky_in_place(matrix.view_mut())?;
    let log_determinant = log_determinant(matrix.view());
    if !log_determinant.is_finite() {
        return Err(Error::NotPositiveDefinite);
    }
    invert_lower(out, matrix);
    Ok(log_determinant)
}

fn log_determinant(lower: ArrayView2<'_, f64>) -> f64 {
    2.0 * lower.diag().iter().map(|pivot| pivot.ln()).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::testing::{assert_close, random};

    #[test]
    fn solves_and_inverts() {
        for size in [1, 4, 33, 200, 401] {
            let (root, b) = (random(size, size, 1), random(size, 3, 2));
            let a = root.dot(&root.t()) + Array2::<f64>::eye(size);
            let cholesky = Cholesky::new(a.view()).unwrap();
            assert_close(&cholesky.lower().dot(&cholesky.lower().t()), &a, 1e-10);
            assert_close(&a.dot(&cholesky.solve(b.view())), &b, 1e-10);
            assert_close(&a.dot(&cholesky.solve_vector(b.column(1))), &b.column(1), 1e-10);
            assert_close(&a.dot(&cholesky.inverse()), &Array2::eye(size), 1e-10);

            let mut inverse = Array2::zeros((size, size));
            let log_determinant = invert_cholesky_factor(inverse.view_mut(), a.clone().view_mut());
            assert!((log_determinant.unwrap() - cholesky.log_determinant()).abs() < 1e-9);
            assert_close(&inverse.dot(&cholesky.lower()), &Array2::eye(size), 1e-10);
        }
    }

    #[test]
    fn a_nearly_singular_kernel_matrix_is_whitened() {
        for (size, width) in [(700, 1.0), (700, 0.05), (300, 100.0)] {
            let kernel = Array2::from_shape_fn((size, size), |(i, j)| {
                let distance = (i as f64 - j as f64) / (size as f64 * width);
                (-0.5 * distance * distance).exp() + if i == j { 1e-10 } else { 0.0 }
            });
            let mut inverse = Array2::zeros((size, size));
            invert_cholesky_factor(inverse.view_mut(), kernel.clone().view_mut()).unwrap();
            assert_close(&inverse.dot(&kernel).dot(&inverse.t()), &Array2::eye(size), 1e-3);
        }
    }

    #[test]
    fn determinant_of_a_known_matrix() {
        let cholesky = Cholesky::new(array![[4.0, 2.0], [2.0, 3.0]].view()).unwrap();
        assert!((cholesky.log_determinant() - 8f64.ln()).abs() < 1e-14);
    }

    #[test]
    fn names_what_is_wrong() {
        let error = |a: Array2<f64>| Cholesky::new(a.view()).unwrap_err();
        assert_eq!(error(array![[1.0, 2.0], [2.0, 1.0]]), Error::NotPositiveDefinite);
        let with_nan = array![[1.0, 0.0], [f64::NAN, 1.0]];
        assert!(matches!(error(with_nan.clone()), Error::NotFinite { row: 1, column: 0, .. }));
        assert!(matches!(error(Array2::ones((2, 3))), Error::Shape { .. }));
        assert!(matches!(error(Array2::ones((0, 0))), Error::Empty { .. }));
        let result =
            invert_cholesky_factor(Array2::zeros((2, 2)).view_mut(), with_nan.clone().view_mut());
        assert_eq!(result, Err(Error::NotPositiveDefinite));
    }
}
