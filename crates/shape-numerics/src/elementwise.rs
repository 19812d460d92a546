//! `exp` and `ln` over slices, as branch-free polynomials that the compiler vectorises for the
//! instruction set found at run time.

use pulp::{Arch, Simd, WithSimd};

use crate::Real;

/// Runs `work` compiled for the best instruction set of this processor. Only code that is inlined
/// into it gains, so mark the closure `#[inline(always)]`.
// The bound matters: a closure that is inferred to be `Fn` is called through a shim that is not inlined.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    Arch::new().dispatch(work)
}

/// Replaces each value by its exponential, to within a few units in the last place.
///
/// Results within a factor of four of the subnormal range, or in it, become zero.
pub fn exp_in_place<T: Real>(values: &mut [T]) {
    T::exp_slice(values);
}

/// Replaces each value by its natural logarithm, to within a few units in the last place.
pub fn ln_in_place<T: Real>(values: &mut [T]) {
    T::ln_slice(values);
}

#[allow(unreachable_pub, reason = "seals `Real`")]
pub trait Elementwise: Sized {
    #[doc(hidden)]
    fn exp_slice(values: &mut [Self]);
    #[doc(hidden)]
    fn ln_slice(values: &mut [Self]);
}

struct Exp<'a, T>(&'a mut [T]);
struct Ln<'a, T>(&'a mut [T]);

/// `a b + c`, fused only where the processor does that quickly.
#[inline(always)]
fn multiply_add<S: Simd, T: Real>(a: T, b: T, c: T) -> T {
    if S::IS_SCALAR { a * b + c } else { a.mul_add(b, c) }
}

/// The polynomial with these coefficients, lowest first, of which there is an even number.
/// Summing in pairs halves the chain of dependent operations.
#[inline(always)]
fn polynomial<S: Simd, T: Real, const N: usize>(coefficients: [T; N], x: T) -> T {
    let square = x * x;
    let mut sum = multiply_add::<S, T>(coefficients[N - 1], x, coefficients[N - 2]);
    for pair in (0..N / 2 - 1).rev() {
        let term = multiply_add::<S, T>(coefficients[2 * pair + 1], x, coefficients[2 * pair]);
        sum = multiply_add::<S, T>(sum, square, term);
    }
    sum
}

/// The leading bits of ln 2, whose product with any exponent is exact in `f32`.
const LN_2_HEAD: f64 = 355.0 / 512.0;
/// ln 2 less its head.
const LN_2_TAIL: f64 = -2.121_944_400_546_905_7e-4;

macro_rules! elementwise {
    ($float:ident, $bits:ty, exp terms $exp_terms:literal, ln terms $ln_terms:literal) => {
        impl Elementwise for $float {
            fn exp_slice(values: &mut [Self]) {
                Arch::new().dispatch(Exp(values));
            }
            fn ln_slice(values: &mut [Self]) {
                Arch::new().dispatch(Ln(values));
            }
        }

        impl WithSimd for Exp<'_, $float> {
            type Output = ();

            /// `exp x = 2ⁿ exp r`, with `n` the integer nearest `x / ln 2` and a series in `r`.
            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) {
                use std::$float::consts::{LN_2, LOG2_E};
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                // Adding this rounds to an integer, and leaves the biased exponent of 2ⁿ⁻¹ in the
                // low bits. (2ⁿ itself overflows just before the result does.)
                const ROUND: $float =
                    ((3 as $bits << (FRACTION_BITS - 1)) + $float::MAX_EXP as $bits - 2) as $float;
                const LOWEST: $float = $float::MIN_EXP as $float * LN_2;
                const HIGHEST: $float = $float::MAX_EXP as $float * LN_2 + 0.25;
                // 2 / k!
                const SERIES: [$float; $exp_terms] = {
                    let (mut series, mut k) = ([2.0; $exp_terms], 1);
                    while k < $exp_terms {
                        series[k] = series[k - 1] / k as $float;
                        k += 1;
                    }
                    series
                };
                let fused = multiply_add::<S, $float>;
                for value in self.0 {
                    let x = if *value > HIGHEST { HIGHEST } else { *value };
                    let shifted = fused(x, LOG2_E, ROUND);
                    let n = shifted - ROUND;
                    let r = fused(n, -LN_2_TAIL as $float, fused(n, -LN_2_HEAD as $float, x));
                    let power = $float::from_bits(shifted.to_bits() << FRACTION_BITS);
                    let result = polynomial::<S, _, $exp_terms>(SERIES, r) * power;
                    *value = if x < LOWEST { 0.0 } else { result };
                }
            }
        }

        impl WithSimd for Ln<'_, $float> {
            type Output = ();

            /// `ln (2ⁿ m) = n ln 2 + 2 atanh s`, with `m` near 1 and `s = (m − 1) / (m + 1)`.
            #[inline(always)]
            fn with_simd<S: Simd>(self, _: S) {
                use std::$float::consts::{FRAC_1_SQRT_2, LN_2};
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                const LOWEST_MANTISSA: $bits = FRAC_1_SQRT_2.to_bits();
                const CARRY: $bits = (1.0 as $float).to_bits() - LOWEST_MANTISSA;
                // 2 / (2k + 1)
                const SERIES: [$float; $ln_terms] = {
                    let (mut series, mut k) = ([2.0; $ln_terms], 1);
                    while k < $ln_terms {
                        series[k] = 2.0 / (2 * k + 1) as $float;
                        k += 1;
                    }
                    series
                };
                for value in self.0 {
                    let x = *value;
                    let subnormal = x < $float::MIN_POSITIVE;
                    let normal = if subnormal { x / $float::EPSILON } else { x };
                    let lift = if subnormal { FRACTION_BITS as $float } else { 0.0 };
                    let bits = normal.to_bits().wrapping_add(CARRY);
                    let n = ((bits >> FRACTION_BITS) as i32 - ($float::MAX_EXP - 1)) as $float;
                    let m = $float::from_bits((bits & ((1 << FRACTION_BITS) - 1)) + LOWEST_MANTISSA);
                    let s = (m - 1.0) / (m + 1.0);
                    let series = polynomial::<S, _, $ln_terms>(SERIES, s * s);
                    let result = multiply_add::<S, _>(s, series, (n - lift) * LN_2);
                    let not_positive = if x == 0.0 { $float::NEG_INFINITY } else { $float::NAN };
                    let result = if x == $float::INFINITY { x } else { result };
                    *value = if x > 0.0 { result } else { not_positive };
                }
            }
        }
    };
}
elementwise!(f32, u32, exp terms 8, ln terms 6);
elementwise!(f64, u64, exp terms 14, ln terms 10);

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees<T: Real>(inputs: Vec<T>, ours: fn(&mut [T]), standard: fn(T) -> T) {
        let mut outputs = inputs.clone();
        ours(&mut outputs);
        let limit = T::epsilon() * T::from(4).unwrap();
        for (input, found) in inputs.into_iter().zip(outputs) {
            let exact = standard(input);
            let close = exact.is_finite() && (found - exact).abs() <= limit * exact.abs();
            let same = found == exact || (found.is_nan() && exact.is_nan());
            assert!(close || same, "{input:e} gives {found:e}, not {exact:e}");
        }
    }

    fn sweep<T: Real>(low: f64, high: f64, map: fn(f64) -> f64) -> Vec<T> {
        let steps = (0..=100_000).map(|i| map(low + (high - low) * f64::from(i) / 1e5));
        let special = [0.0, -0.0, 1.0, -1.0, -1e30, 1e30, f64::INFINITY, -f64::INFINITY, f64::NAN];
        steps.chain(special).map(|value| T::from(value).unwrap()).collect()
    }

    #[test]
    fn exp_agrees_with_the_standard_library() {
        agrees(sweep(-707.0, 712.0, |x| x), exp_in_place, f64::exp);
        agrees(sweep(-86.0, 90.0, |x| x), exp_in_place, f32::exp);
    }

    #[test]
    fn ln_agrees_with_the_standard_library() {
        for (low, high) in [(-744.0, 709.0), (-1.0, 1.0)] {
            agrees(sweep(low, high, f64::exp), ln_in_place, f64::ln);
        }
        for (low, high) in [(-103.0, 88.0), (-1.0, 1.0)] {
            agrees(sweep(low, high, f64::exp), ln_in_place, f32::ln);
        }
    }
}
