//! Rows near a smooth surface, for the Gaussian process benchmarks.

use ndarray::Array2;
use rand::{Rng, SeedableRng};

/// The standard deviation of the noise in a [`sheet`].
pub const NOISE: f64 = 0.05;

/// Seeded values between −1 and 1.
pub fn uniform(rows: usize, columns: usize, seed: u64) -> Array2<f64> {
    let mut generator = rand_pcg::Pcg64::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || generator.random_range(-1.0..1.0))
}

/// Noisy sinusoids of two hidden variables.
pub fn sheet(rows: usize, columns: usize) -> Array2<f64> {
    let phases =
        uniform(rows, 2, 1).dot(&uniform(2, columns, 2)) * 2.5 + uniform(1, columns, 3) * 3.0;
    phases.sin() + uniform(rows, columns, 4) * (NOISE * 3f64.sqrt())
}
