//! Dense matrix products.

use faer::Accum;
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

fn accumulation(store: Store) -> Accum {
    match store {
        Store::Replace => Accum::Replace,
        Store::Add => Accum::Add,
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
}
