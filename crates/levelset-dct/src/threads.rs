//! When work is shared between threads.

use rayon::iter::{ParallelBridge, ParallelIterator};

/// The fewest values for which waking other threads repays its cost: some 100 microseconds of work.
const PARALLEL_VALUES: usize = 1 << 18;

/// Pieces for each thread, so that one slow piece does not hold up the rest.
const PIECES_PER_THREAD: usize = 4;

pub(crate) fn is_worth_sharing(values: usize) -> bool {
    values >= PARALLEL_VALUES && rayon::current_num_threads() > 1
}

/// How many of `items` make a piece, when all of them together hold `values` values.
pub(crate) fn piece_length(items: usize, values: usize) -> usize {
    let pieces =
        if is_worth_sharing(values) { PIECES_PER_THREAD * rayon::current_num_threads() } else { 1 };
    items.div_ceil(pieces).max(1)
}

/// Runs `work` on each piece: on this thread if there is only one, else on all threads.
pub(crate) fn for_each<P: Send>(
    pieces: impl ExactSizeIterator<Item = P> + Send,
    work: impl Fn(P) + Send + Sync,
) {
    if pieces.len() > 1 { pieces.par_bridge().for_each(work) } else { pieces.for_each(work) }
}
