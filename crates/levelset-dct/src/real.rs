//! The two float types, and the vector instructions that kernels need of both.

use ndarray::NdFloat;
use pulp::Simd;
use pulp::bytemuck::{self, Pod};

/// `f32` or `f64`.
pub trait Real: NdFloat + rustdct::DctNum + Default + sealed::Lanes {}

impl Real for f32 {}
impl Real for f64 {}

pub(crate) mod sealed {
    use super::{Pod, Simd, bytemuck};

    /// A float and its widest vector under the instruction set `S`.
    pub trait Lanes: Pod {
        type Vector<S: Simd>: Pod;

        fn of(value: f64) -> Self;
        fn widen(self) -> f64;
        fn splat<S: Simd>(simd: S, value: Self) -> Self::Vector<S>;
        fn plus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
        fn minus<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
        fn least<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
        fn least_lane<S: Simd>(simd: S, a: Self::Vector<S>) -> Self;

        /// `a * b + c`.
        fn times_plus<S: Simd>(
            simd: S,
            a: Self::Vector<S>,
            b: Self::Vector<S>,
            c: Self::Vector<S>,
        ) -> Self::Vector<S>;

        /// `yes` in the lanes where `a < b`, and `no` in the others.
        fn if_less<S: Simd>(
            simd: S,
            compared: [Self::Vector<S>; 2],
            yes: Self::Vector<S>,
            no: Self::Vector<S>,
        ) -> Self::Vector<S>;

        #[inline(always)]
        fn lanes<S: Simd>() -> usize {
            size_of::<Self::Vector<S>>() / size_of::<Self>()
        }

        /// The first lanes of `values`.
        #[inline(always)]
        fn load<S: Simd>(values: &[Self]) -> Self::Vector<S> {
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::lanes::<S>()]))
        }
    }

    macro_rules! lanes {
        ($float:ty, $vector:ident, $splat:ident, $add:ident, $sub:ident, $min:ident, $reduce:ident, $fma:ident,
         $less:ident, $select:ident) => {
            impl Lanes for $float {
                type Vector<S: Simd> = S::$vector;

                #[inline(always)]
                fn of(value: f64) -> Self {
                    value as $float
                }
                #[inline(always)]
                fn widen(self) -> f64 {
                    self.into()
                }
                #[inline(always)]
                fn splat<S: Simd>(simd: S, value: Self) -> S::$vector {
                    simd.$splat(value)
                }
                #[inline(always)]
                fn plus<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                    simd.$add(a, b)
                }
                #[inline(always)]
                fn minus<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                    simd.$sub(a, b)
                }
                #[inline(always)]
                fn least<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                    simd.$min(a, b)
                }
                #[inline(always)]
                fn least_lane<S: Simd>(simd: S, a: S::$vector) -> Self {
                    simd.$reduce(a)
                }
                #[inline(always)]
                fn times_plus<S: Simd>(
                    simd: S,
                    a: S::$vector,
                    b: S::$vector,
                    c: S::$vector,
                ) -> S::$vector {
                    simd.$fma(a, b, c)
                }
                #[inline(always)]
                fn if_less<S: Simd>(
                    simd: S,
                    [a, b]: [S::$vector; 2],
                    yes: S::$vector,
                    no: S::$vector,
                ) -> S::$vector {
                    simd.$select(simd.$less(a, b), yes, no)
                }
            }
        };
    }

    lanes! { f32, f32s, splat_f32s, add_f32s, sub_f32s, min_f32s, reduce_min_f32s, mul_add_e_f32s,
    less_than_f32s, select_f32s }
    lanes! { f64, f64s, splat_f64s, add_f64s, sub_f64s, min_f64s, reduce_min_f64s, mul_add_e_f64s,
    less_than_f64s, select_f64s }
}

/// Runs `work` compiled for the best instruction set of this processor.
/// Only code that is inlined into `work` gains from it.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}
