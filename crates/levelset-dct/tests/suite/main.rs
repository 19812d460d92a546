//! The public interface against textbook versions, stored values and known geometry.

mod contour;
mod dct;
mod descriptor;
mod distance;
mod solid;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A repeatable value in `0..1` for each seed and index.
fn noise(seed: u64, index: usize) -> f64 {
    let mixed = (seed ^ index as u64).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1u64 << 53) as f64
}

fn noise_array(shape: &[usize], seed: u64) -> ndarray::ArrayD<f64> {
    let values = (0..shape.iter().product()).map(|index| noise(seed, index)).collect();
    ndarray::ArrayD::from_shape_vec(shape, values).unwrap()
}

fn largest_difference<D: ndarray::Dimension>(
    a: &ndarray::Array<impl Copy + Into<f64>, D>,
    b: &ndarray::Array<impl Copy + Into<f64>, D>,
) -> f64 {
    assert_eq!(a.shape(), b.shape());
    a.iter().zip(b).map(|(&a, &b)| (a.into() - b.into()).abs()).max_by(f64::total_cmp).unwrap()
}

fn with_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
