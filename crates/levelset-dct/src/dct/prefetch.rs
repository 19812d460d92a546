//! Asking for memory ahead of its use, so that waiting for it overlaps with multiplying.

pub(super) const CACHE_LINE: usize = 64;

/// Evenly spaced cache lines that will be needed soon. They are only hinted at, never read.
pub(super) struct Prefetcher {
    next: *const i8,
    stride: isize,
    left: usize,
}

impl Prefetcher {
    /// `count` lines, from the one that holds `first`, `stride` values apart.
    #[inline(always)]
    pub(super) fn new<T>(first: *const T, stride: isize, count: usize) -> Self {
        Self { next: first.cast(), stride: stride * size_of::<T>() as isize, left: count }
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
