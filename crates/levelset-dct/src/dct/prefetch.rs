//! Asking for memory ahead of its use, so that waiting for it overlaps with multiplying.

use ndarray::{ArrayView2, Axis};

pub(super) const CACHE_LINE: usize = 64;

/// Evenly spaced cache lines that will be needed soon. They are only hinted at, never read.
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
            next: strip.as_ptr().wrapping_add(2 * strip.ncols() - 1).cast(),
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

    /// Asks for all lines now.
    #[inline(always)]
    pub(super) fn finish(mut self) {
        (0..self.left).for_each(|_| self.step());
    }

    /// Asks for the next line, if one is left.
    #[inline(always)]
    pub(super) fn step(&mut self) {
        if self.left > 0 {
            #[cfg(target_arch = "x86_64")]
            if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
                sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(self.next);
            }
            self.next = self.next.wrapping_offset(self.stride);
            self.left -= 1;
        }
    }
}
