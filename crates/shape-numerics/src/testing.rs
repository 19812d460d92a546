//! Helpers for this crate's tests.

use ndarray::{Array2, ArrayRef, Dimension};
use rand::{Rng, SeedableRng};

pub(crate) fn random(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut generator = rand_pcg::Pcg64::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || generator.random_range(-1.0..1.0))
}

#[track_caller]
pub(crate) fn assert_close<D: Dimension>(a: &ArrayRef<f64, D>, b: &ArrayRef<f64, D>, limit: f64) {
    assert_eq!(a.shape(), b.shape());
    for (a, b) in a.iter().zip(b) {
        assert!((a - b).abs() <= limit, "{a} differs from {b}");
    }
}
