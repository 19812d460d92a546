//! The inverse of a triangle, by halving it into products.

use faer::Par;
use faer::linalg::triangular_inverse::invert_lower_triangular;
use ndarray::{ArrayViewMut2, Axis};

use super::Part::{Full, Lower};
use super::triangular_matmul_into as product;
use crate::Store::Replace;
use crate::faer_view::{as_faer, as_faer_mut};

/// First halves are a multiple of this, so that they hold whole register tiles.
const SPLIT_STEP: usize = 8;
/// Triangles up to this size go to faer.
const SMALLEST_BLOCK: usize = 24;

/// The four blocks of a square matrix, row by row.
fn quarters(matrix: ArrayViewMut2<'_, f64>, half: usize) -> [ArrayViewMut2<'_, f64>; 4] {
    let (top, bottom) = matrix.split_at(Axis(0), half);
    let (top, bottom) = (top.split_at(Axis(1), half), bottom.split_at(Axis(1), half));
    [top.0, top.1, bottom.0, bottom.1]
}

/// Writes the inverse of the lower triangle of `matrix` to that of `out`, and spoils `matrix`.
pub(crate) fn invert_lower(out: ArrayViewMut2<'_, f64>, matrix: ArrayViewMut2<'_, f64>) {
    if matrix.nrows() <= SMALLEST_BLOCK {
        return invert_lower_triangular(as_faer_mut(out), as_faer(matrix.view()), Par::Seq);
    }
    let half = (matrix.nrows() + SPLIT_STEP) / (2 * SPLIT_STEP) * SPLIT_STEP;
    let ([l11, spare, l21, l22], [mut w11, _, w21, mut w22]) =
        (quarters(matrix, half), quarters(out, half));
    invert_lower(w11.view_mut(), l11);
    invert_lower(w22.view_mut(), l22);
    let mut between = spare.reversed_axes();
    product((between.view_mut(), Full), (l21.view(), Full), (w11.view(), Lower), 1.0, Replace);
    product((w21, Full), (w22.view(), Lower), (between.view(), Full), -1.0, Replace);
}
