//! Products of triangles.
//!
//! These are nearly all the work of a Gaussian process. A library's general product, applied
//! recursively to a triangle, spends most of its time on the small blocks along the diagonal. Here a
//! triangle only shortens the sum of each register tile, so small matrices run near the peak rate too.

mod inverse;
mod pack;
mod thin;
mod tiles;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};
use rayon::prelude::*;

pub(crate) use self::inverse::invert_lower;
use self::pack::Factor;
use self::tiles::{Product, Strip, TILE_COLUMNS};
use crate::Store;
use crate::faer_view::threads_for;

/// The most strips in one task, so that its share of the right factor stays in cache.
const STRIPS_PER_TASK: usize = 176;

/// The part of a matrix that a product reads or writes. Triangles include the diagonal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Every element.
    Full,
    /// The lower triangle.
    Lower,
    /// The upper triangle.
    Upper,
}

impl Part {
    fn transposed(self) -> Self {
        match self {
            Self::Full => Self::Full,
            Self::Lower => Self::Upper,
            Self::Upper => Self::Lower,
        }
    }
}

/// [`matmul_into`](crate::matmul_into) on parts of matrices. The rest of `a` and `b` counts as zero,
/// and the rest of `out` is left alone. Each triangle saves about half the work.
///
/// # Panics
/// If the shapes do not agree.
pub fn triangular_matmul_into(
    (mut out, part): (ArrayViewMut2<'_, f64>, Part),
    a: (ArrayView2<'_, f64>, Part),
    b: (ArrayView2<'_, f64>, Part),
    scale: f64,
    store: Store,
) {
    assert!(
        out.dim() == (a.0.nrows(), b.0.ncols()) && a.0.ncols() == b.0.nrows(),
        "the shapes do not agree"
    );
    if (part, b.1) == (Part::Full, Part::Full) && thin::suits(a, out.ncols()) {
        return thin::multiply(out, a, b.0, scale, store);
    }
    let (left, right) = (Factor::new(a.0, a.1), Factor::new(b.0.t(), b.1.transposed()));
    if out.is_empty() || out.strides()[0] == 1 {
        multiply(out, &Product { left, right, part, scale, store });
    } else if out.strides()[1] == 1 {
        multiply(
            out.reversed_axes(),
            &Product { left: right, right: left, part: part.transposed(), scale, store },
        );
    } else {
        let mut copy = Array2::zeros(out.dim().f());
        copy.assign(&out);
        multiply(copy.view_mut(), &Product { left, right, part, scale, store });
        out.assign(&copy);
    }
}

/// Deals the strips of `out`, whose columns are contiguous, to tasks in turn: that shares out a
/// triangle evenly.
fn multiply(mut out: ArrayViewMut2<'_, f64>, product: &Product<'_>) {
    let threads = threads_for(out.len() * product.left.depth() / 4).degree();
    let mut columns: Vec<_> =
        out.columns_mut().into_iter().filter_map(|column| column.into_slice()).collect();
    let count = columns.len().div_ceil(TILE_COLUMNS * STRIPS_PER_TASK).next_multiple_of(threads);
    let mut tasks: Vec<Vec<Strip<'_, '_>>> = (0..count).map(|_| Vec::new()).collect();
    for (index, columns) in columns.chunks_mut(TILE_COLUMNS).enumerate() {
        tasks[index % count].push(Strip { first: index * TILE_COLUMNS, columns });
    }
    if threads == 1 {
        tasks.iter_mut().for_each(|strips| product.compute(strips));
    } else {
        tasks.par_iter_mut().for_each(|strips| product.compute(strips));
    }
}

/// Copies the lower triangle of a square matrix to its upper one.
pub(crate) fn mirror_lower(matrix: &mut Array2<f64>) {
    for row in 1..matrix.nrows() {
        for column in 0..row {
            matrix[[column, row]] = matrix[[row, column]];
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;
    use crate::testing::{assert_close, random};

    fn keep(matrix: ArrayView2<'_, f64>, part: Part) -> Array2<f64> {
        Array2::from_shape_fn(matrix.dim(), |(i, j)| match part {
            Part::Lower if j > i => 0.0,
            Part::Upper if j < i => 0.0,
            _ => matrix[[i, j]],
        })
    }

    /// A square view in row-major, column-major or strided order.
    fn arrange(matrix: &mut Array2<f64>, order: usize) -> ArrayViewMut2<'_, f64> {
        let size = matrix.nrows();
        match order % 3 {
            0 => matrix.slice_mut(s![.., ..size]),
            1 => matrix.slice_mut(s![.., ..size]).reversed_axes(),
            _ => matrix.slice_mut(s![..;-1, ..;2]),
        }
    }

    #[test]
    fn every_mix_of_parts_and_orders_agrees_with_the_dense_product() {
        let parts = [Part::Full, Part::Lower, Part::Upper];
        for size in [0, 1, 2, 5, 12, 13, 37, 131, 330] {
            let [mut a, mut b, start] = [1, 2, 3].map(|seed| random(size, 2 * size, seed));
            for case in 0..54 {
                let (to, left, right) = (parts[case % 3], parts[case / 3 % 3], parts[case / 9 % 3]);
                let store = if case < 27 { Store::Add } else { Store::Replace };
                let (a, b) = (arrange(&mut a, case / 2 + size), arrange(&mut b, case / 4 + size));
                let mut out = start.clone();
                let mut out = arrange(&mut out, case / 5 + size);
                let product = keep(a.view(), left).dot(&keep(b.view(), right));
                let mut expected = keep(product.view(), to) * 2.0 + &out;
                if store == Store::Replace {
                    expected -= &keep(out.view(), to);
                }
                triangular_matmul_into(
                    (out.view_mut(), to),
                    (a.view(), left),
                    (b.view(), right),
                    2.0,
                    store,
                );
                assert_close(&out, &expected, 1e-11);
            }
        }
    }

    #[test]
    fn a_triangle_multiplies_a_few_columns() {
        for (part, columns) in
            [(Part::Lower, 1), (Part::Upper, 1), (Part::Lower, 5), (Part::Upper, 16)]
        {
            let (a, b) = (random(203, 203, 1), random(203, columns, 2));
            let mut out = Array2::from_elem(b.dim(), f64::NAN);
            triangular_matmul_into(
                (out.view_mut(), Part::Full),
                (a.view(), part),
                (b.view(), Part::Full),
                -1.0,
                Store::Replace,
            );
            assert_close(&out, &-keep(a.view(), part).dot(&b), 1e-12);
        }
    }

    #[test]
    fn oblong_factors_multiply() {
        for (rows, depth, columns) in
            [(1, 300, 1), (7, 0, 3), (0, 2, 3), (3, 2, 0), (1, 5, 9), (9, 5, 1), (1100, 3, 1030)]
        {
            let (a, b) = (random(rows, depth, 1), random(depth, columns, 2));
            let mut out = Array2::from_elem((rows, columns), f64::NAN);
            let full = Part::Full;
            triangular_matmul_into(
                (out.view_mut(), full),
                (a.view(), full),
                (b.view(), full),
                1.0,
                Store::Replace,
            );
            assert_close(&out, &a.dot(&b), 1e-12);
        }
    }
}
