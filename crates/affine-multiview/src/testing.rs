//! Known geometry for the tests.

use ndarray::{Array2, Array3, Axis, array};
use proptest::test_runner::{Config, RngSeed};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

/// Random points in a cube of side 2.
pub(crate) struct Scene {
    pub(crate) shape: Array2<f64>,
    rng: Pcg64,
}

impl Scene {
    pub(crate) fn new(seed: u64, points: usize) -> Self {
        let mut rng = Pcg64::seed_from_u64(seed);
        Self {
            shape: Array2::from_shape_simple_fn((points, 3), || rng.random_range(-1.0..1.0)),
            rng,
        }
    }

    /// The orthographic view from a direction in degrees.
    pub(crate) fn view(&self, yaw: f64, pitch: f64) -> Array2<f64> {
        let ((sy, cy), (sp, cp)) = (yaw.to_radians().sin_cos(), pitch.to_radians().sin_cos());
        self.shape.dot(&array![[cy, sp * sy], [0.0, cp], [sy, -sp * cy]])
    }

    /// The view at a random roll, size and place.
    pub(crate) fn placed_view(&mut self, yaw: f64, pitch: f64) -> Array2<f64> {
        let (sin, cos) = self.rng.random_range(-3.0..3.0f64).sin_cos();
        let turned = self.view(yaw, pitch).dot(&array![[cos, sin], [-sin, cos]]);
        turned * self.rng.random_range(0.8..1.25) + self.rng.random_range(-5.0..5.0)
    }

    /// Placed views at even steps of yaw from `-limit` to `limit`.
    pub(crate) fn turning(&mut self, count: usize, limit: f64) -> Array3<f64> {
        let yaw = |i| limit * (2.0 * i as f64 / (count - 1) as f64 - 1.0);
        stack(&(0..count).map(|i| self.placed_view(yaw(i), 0.0)).collect::<Vec<_>>())
    }

    /// Uniform noise of this standard deviation for one view.
    pub(crate) fn noise(&mut self, deviation: f64) -> Array2<f64> {
        let limit = deviation * 3f64.sqrt();
        Array2::from_shape_simple_fn((self.shape.nrows(), 2), || {
            self.rng.random_range(-limit..limit)
        })
    }
}

pub(crate) fn stack(views: &[Array2<f64>]) -> Array3<f64> {
    ndarray::stack(Axis(0), &views.iter().map(|view| view.view()).collect::<Vec<_>>()).unwrap()
}

#[track_caller]
pub(crate) fn assert_close(found: &Array2<f64>, expected: &Array2<f64>, tolerance: f64) {
    let errors = (found - expected).abs();
    assert!(
        errors.iter().all(|&error| error <= tolerance),
        "off by up to {}",
        errors.fold(0.0, |a, &b| b.max(a))
    );
}

pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
