//! A large triangle times a few columns. Each element is used only a few times, so copying the
//! triangle to panels would take longer than the product.

use ndarray::{ArrayView2, ArrayViewMut2, Axis, s};

use super::{Part, triangular_matmul_into};
use crate::{Store, matmul_into};

/// The most columns for which this is quicker.
const MAX_COLUMNS: usize = 16;
/// Smaller triangles stay in cache, where the copy is cheap.
const LEAST_SIZE: usize = 64;

pub(super) fn suits(triangle: (ArrayView2<'_, f64>, Part), columns: usize) -> bool {
    let (matrix, part) = triangle;
    part != Part::Full
        && matrix.is_square()
        && matrix.nrows() >= LEAST_SIZE
        && columns <= MAX_COLUMNS
}

/// Halves the triangle into two smaller ones and a rectangle, which faer reads in place.
pub(super) fn multiply(
    out: ArrayViewMut2<'_, f64>,
    (a, part): (ArrayView2<'_, f64>, Part),
    b: ArrayView2<'_, f64>,
    scale: f64,
    store: Store,
) {
    let half = a.nrows() / 2;
    let ((mut out_top, mut out_bottom), (b_top, b_bottom)) =
        (out.split_at(Axis(0), half), b.split_at(Axis(0), half));
    let (a_top, a_bottom) = (a.slice(s![..half, ..half]), a.slice(s![half.., half..]));
    for (out, a, b) in
        [(out_top.view_mut(), a_top, b_top), (out_bottom.view_mut(), a_bottom, b_bottom)]
    {
        triangular_matmul_into((out, Part::Full), (a, part), (b, Part::Full), scale, store);
    }
    match part {
        Part::Lower => {
            matmul_into(out_bottom, a.slice(s![half.., ..half]), b_top, scale, Store::Add)
        }
        _ => matmul_into(out_top, a.slice(s![..half, half..]), b_bottom, scale, Store::Add),
    }
}
