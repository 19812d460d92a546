//! Asking for memory ahead of its use, so that waiting for it overlaps with multiplying.

use ndarray::{ArrayView2, Axis};
use pulp::Simd;

pub(super) const CACHE_LINE: usize = 64;

/// Evenly spaced rows of a strip that will be needed soon. They are only hinted at, never read.
pub(super) struct Prefetcher {
    next: *const i8,
    stride: isize,
    left: usize,
}

impl Prefetcher {
    /// The strip to the right of `strip`, unless that is transposed, and so already read in order.
    #[inline(always)]
    pub(super) fn next_strip<T>(strip: ArrayView2<'_, T>) -> Self {
        Self {
            next: strip
                .as_ptr()
                .wrapping_add(strip.ncols() + CACHE_LINE / size_of::<T>() - 1)
                .cast(),
            stride: strip.stride_of(Axis(0)) * size_of::<T>() as isize,
            left: if strip.stride_of(Axis(1)) == 1 { strip.nrows() } else { 0 },
        }
    }

    /// The share of the next slice that falls to strip number `index`, when strips have `width` columns.
    /// Memory is quickest in order, so a share is consecutive values, and not a strip.
    #[inline(always)]
    pub(super) fn next_slice<T>(strip: ArrayView2<'_, T>, index: usize, width: usize) -> Self {
        let rows = strip.nrows();
        let share = rows * strip.stride_of(Axis(0)) as usize + index * width * (rows - 1);
        Self {
            next: strip.as_ptr().wrapping_add(share).cast(),
            stride: (width * size_of::<T>()) as isize,
            left: rows,
        }
    }

    /// Asks for all rows now.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(mut self) {
        (0..self.left).for_each(|_| self.step::<S>());
    }

    /// Asks for the next row, if one is left. Its two vectors fill one cache line, or two with AVX-512.
    #[inline(always)]
    pub(super) fn step<S: Simd>(&mut self) {
        if self.left > 0 {
            #[cfg(target_arch = "x86_64")]
            if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
                sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(self.next);
                if 2 * size_of::<S::f64s>() > CACHE_LINE {
                    sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(
                        self.next.wrapping_add(CACHE_LINE),
                    );
                }
            }
            self.next = self.next.wrapping_offset(self.stride);
            self.left -= 1;
        }
    }
}
