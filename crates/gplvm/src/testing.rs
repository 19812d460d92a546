//! Helpers for this crate's unit tests.

use ndarray::Array2;
use rand::{Rng, SeedableRng};

pub(crate) fn random(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut generator = rand_pcg::Pcg64::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || generator.random_range(-1.0..1.0))
}
