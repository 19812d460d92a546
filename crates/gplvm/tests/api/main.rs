//! The crate as its users see it.

mod latent;
mod regression;
#[cfg(feature = "serde")]
mod storage;

use gplvm::ndarray::{Array1, Array2, ArrayRef, Dimension};
use rand::{Rng, SeedableRng};

fn random(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut generator = rand_pcg::Pcg64::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || generator.random_range(-1.0..1.0))
}

/// Points on a smooth curve in eight dimensions.
fn curve(positions: &Array1<f64>) -> Array2<f64> {
    Array2::from_shape_fn((positions.len(), 8), |(row, column)| {
        ((1.0 + 0.2 * column as f64) * positions[row] + column as f64).sin()
    })
}

fn noisy_curve(rows: usize) -> Array2<f64> {
    curve(&Array1::linspace(-1.0, 1.0, rows)) + random(rows, 8, 1) * 0.01
}

#[track_caller]
fn assert_close<D: Dimension>(a: &ArrayRef<f64, D>, b: &ArrayRef<f64, D>, limit: f64) {
    assert_eq!(a.shape(), b.shape());
    for (a, b) in a.iter().zip(b) {
        assert!((a - b).abs() <= limit, "{a} differs from {b}");
    }
}
