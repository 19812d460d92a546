//! Working through many inputs on all cores, in order and in constant memory.

use rayon::prelude::*;

use crate::{Result, console};

/// Inputs that each thread has in hand at a time: enough that little time is lost waiting for the
/// slowest.
const INPUTS_PER_THREAD: usize = 64;

/// How a batch went.
#[must_use = "the exit status must tell of failed inputs"]
pub(crate) struct Outcome {
    pub total: usize,
    pub failed: usize,
}

impl Outcome {
    /// An error if any input failed. Call it once everything else is written.
    pub(crate) fn into_result(self) -> Result {
        match self.failed {
            0 => Ok(()),
            failed => {
                Err(format!("{failed} of {} inputs failed, as named above", self.total).into())
            }
        }
    }
}

/// Does `work` on each input in parallel, and hands the results to `keep` in the inputs' order.
///
/// An error from `work`, which should name its input, is printed and the batch goes on. An error
/// from `keep` ends it.
pub(crate) fn run<I: Sync, T: Send>(
    stage: &'static str,
    inputs: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
    mut keep: impl FnMut(&I, T) -> Result,
) -> Result<Outcome> {
    let bar = console::progress_bar(stage, inputs.len());
    let mut failed = 0;
    for chunk in inputs.chunks(INPUTS_PER_THREAD * rayon::current_num_threads()) {
        let results = chunk.par_iter().with_max_len(1).map(&work).inspect(|_| bar.inc(1));
        for (input, result) in chunk.iter().zip(results.collect::<Vec<_>>()) {
            match result {
                Ok(result) => keep(input, result)?,
                Err(error) => {
                    bar.suspend(|| console::error(error));
                    failed += 1;
                }
            }
        }
    }
    Ok(Outcome { total: inputs.len(), failed })
}

/// Does `work` on each input, where every result is needed. All failures are named.
pub(crate) fn collect<I: Sync, T: Send>(
    stage: &'static str,
    inputs: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let mut results = Vec::with_capacity(inputs.len());
    let keep = |_: &I, result| {
        results.push(result);
        Ok(())
    };
    run(stage, inputs, work, keep)?.into_result()?;
    Ok(results)
}
