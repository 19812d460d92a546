//! What one core can do at best: fused multiply-adds in registers, and copies through memory.

use std::hint::black_box;

use ndarray::arr0;
use pulp::{Arch, Simd, WithSimd};

use crate::exchange::{Exchange, Outcome};

/// Independent sums: enough to fill the pipelines, few enough to stay in registers.
const CHAINS: usize = 12;
const STEPS: usize = 1 << 20;
/// Larger than any cache.
const COPIED_BYTES: usize = 1 << 27;

struct MultiplyAdds;

impl WithSimd for MultiplyAdds {
    /// The floating-point operations done.
    type Output = usize;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> usize {
        let half = simd.splat_f64s(black_box(0.5));
        let mut sums = black_box([half; CHAINS]);
        for _ in 0..STEPS {
            for sum in &mut sums {
                *sum = simd.mul_add_e_f64s(*sum, half, half);
            }
        }
        black_box(sums);
        2 * STEPS * CHAINS * size_of::<S::f64s>() / size_of::<f64>()
    }
}

pub(crate) fn measure(exchange: &Exchange) -> Outcome {
    let operations = exchange.time("arithmetic_seconds", || Arch::new().dispatch(MultiplyAdds))?;
    exchange.write("operations", &arr0(operations as f64))?;
    let (source, mut target) = (vec![1u8; COPIED_BYTES], vec![2u8; COPIED_BYTES]);
    exchange.time("copy_seconds", || black_box(&mut target).copy_from_slice(black_box(&source)))?;
    exchange.write("bytes", &arr0(2.0 * COPIED_BYTES as f64))
}
