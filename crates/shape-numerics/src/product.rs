//! Matrix products, dense and triangular.

use faer::Accum;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use ndarray::{Array2, ArrayView2, ArrayViewMut2};

use crate::Real;
use crate::faer_view::{as_faer, as_faer_mut, threads_for};

/// What a product does with the matrix that receives it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Store {
    /// Overwrites it.
    Replace,
    /// Adds to it.
    Add,
}

/// The part of a matrix that a product reads or writes. Triangles include the diagonal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// Every element.
    Full,
    /// The lower triangle of a square matrix.
    Lower,
    /// The upper triangle of a square matrix.
    Upper,
}

/// The product `a b`, in row-major order.
///
/// # Panics
/// If the shapes do not agree.
pub fn matmul<T: Real>(a: ArrayView2<'_, T>, b: ArrayView2<'_, T>) -> Array2<T> {
    let mut out = Array2::zeros((a.nrows(), b.ncols()));
    matmul_into(out.view_mut(), a, b, T::one(), Store::Replace);
    out
}

/// Writes or adds `scale a b` to `out`.
///
/// # Panics
/// If the shapes do not agree.
pub fn matmul_into<T: Real>(
    out: ArrayViewMut2<'_, T>,
    a: ArrayView2<'_, T>,
    b: ArrayView2<'_, T>,
    scale: T,
    store: Store,
) {
    T::multiply(out, a, b, scale, store);
}

/// [`matmul_into`] on parts of matrices. The rest of `a` and `b` counts as zero, and the rest of
/// `out` is left alone. Each triangle saves about half the work.
///
/// # Panics
/// If the shapes do not agree, or a triangle is not square.
pub fn triangular_matmul_into(
    out: (ArrayViewMut2<'_, f64>, Part),
    a: (ArrayView2<'_, f64>, Part),
    b: (ArrayView2<'_, f64>, Part),
    scale: f64,
    store: Store,
) {
    let threads = threads_for(out.0.len() * a.0.ncols() / 2);
    triangular::matmul(
        as_faer_mut(out.0),
        structure(out.1),
        accumulation(store),
        as_faer(a.0),
        structure(a.1),
        as_faer(b.0),
        structure(b.1),
        scale,
        threads,
    );
}

fn structure(part: Part) -> BlockStructure {
    match part {
        Part::Full => BlockStructure::Rectangular,
        Part::Lower => BlockStructure::TriangularLower,
        Part::Upper => BlockStructure::TriangularUpper,
    }
}

fn accumulation(store: Store) -> Accum {
    match store {
        Store::Replace => Accum::Replace,
        Store::Add => Accum::Add,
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

/// The product for one concrete type, so that faer's generics compile here and not in callers.
#[allow(unreachable_pub, reason = "seals `Real`")]
pub trait Multiply: Sized {
    #[doc(hidden)]
    fn multiply(
        out: ArrayViewMut2<'_, Self>,
        a: ArrayView2<'_, Self>,
        b: ArrayView2<'_, Self>,
        scale: Self,
        store: Store,
    );
}

macro_rules! multiply {
    ($($float:ty),*) => {$(
        impl Multiply for $float {
            fn multiply(
                out: ArrayViewMut2<'_, Self>,
                a: ArrayView2<'_, Self>,
                b: ArrayView2<'_, Self>,
                scale: Self,
                store: Store,
            ) {
                let threads = threads_for(out.len() * a.ncols());
                let (out, a, b) = (as_faer_mut(out), as_faer(a), as_faer(b));
                faer::linalg::matmul::matmul(out, accumulation(store), a, b, scale, threads);
            }
        }
    )*};
}
multiply!(f32, f64);

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;
    use crate::testing::{assert_close, random};

    #[test]
    fn products_follow_any_memory_order() {
        for size in [1, 7, 60, 420] {
            let (a, b) = (random(size, 2 * size, 1), random(size + 3, size, 2));
            let (a, b) = (a.slice(s![..;-1, ..;2]), b.t());
            assert_close(&matmul(a, b), &a.dot(&b), 1e-11);
            let single = matmul(a.mapv(|v| v as f32).view(), b.mapv(|v| v as f32).view());
            assert_close(&single.mapv(f64::from), &a.dot(&b), 1e-3);
        }
    }

    #[test]
    fn triangular_products_ignore_the_other_half() {
        let keep = |matrix: &Array2<f64>, part| {
            Array2::from_shape_fn(matrix.dim(), |(i, j)| match part {
                Part::Lower if j > i => 0.0,
                Part::Upper if j < i => 0.0,
                _ => matrix[[i, j]],
            })
        };
        let parts = [Part::Full, Part::Lower, Part::Upper];
        for size in [1, 5, 150] {
            let (a, b, start) =
                (random(size, size, 1), random(size, size, 2), random(size, size, 3));
            for case in 0..27 {
                let (to, left, right) = (parts[case % 3], parts[case / 3 % 3], parts[case / 9]);
                let product = keep(&keep(&a, left).dot(&keep(&b, right)), to) * 2.0;
                for store in [Store::Add, Store::Replace] {
                    let mut out = start.clone();
                    let (a, b) = ((a.view(), left), (b.view(), right));
                    triangular_matmul_into((out.view_mut(), to), a, b, 2.0, store);
                    let kept =
                        if store == Store::Add { start.clone() } else { &start - keep(&start, to) };
                    assert_close(&out, &(kept + &product), 1e-11);
                }
            }
        }
    }
}
