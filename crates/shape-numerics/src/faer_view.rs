//! ndarray views as faer views, without a copy, and the choice of threads.

#![allow(unsafe_code, reason = "faer takes arbitrary strides only through raw parts")]

use faer::{MatMut, MatRef, Par};
use ndarray::{ArrayView2, ArrayViewMut2};

/// Multiply-adds below which waking other threads costs more than it saves.
const THREADED_WORK: usize = 1 << 23;

/// The threads to use for `work` multiply-adds.
pub(crate) fn threads_for(work: usize) -> Par {
    if work >= THREADED_WORK && rayon::current_num_threads() > 1 { Par::rayon(0) } else { Par::Seq }
}

pub(crate) fn as_faer<T>(view: ArrayView2<'_, T>) -> MatRef<'_, T> {
    let ((rows, columns), strides) = (view.dim(), view.strides());
    // SAFETY: the pointer, shape and strides come from a valid view with the same lifetime.
    unsafe { MatRef::from_raw_parts(view.as_ptr(), rows, columns, strides[0], strides[1]) }
}

pub(crate) fn as_faer_mut<T>(mut view: ArrayViewMut2<'_, T>) -> MatMut<'_, T> {
    let (pointer, (rows, columns), strides) = (view.as_mut_ptr(), view.dim(), view.strides());
    // SAFETY: as above, and the exclusive view is consumed, so no element is aliased.
    unsafe { MatMut::from_raw_parts_mut(pointer, rows, columns, strides[0], strides[1]) }
}
