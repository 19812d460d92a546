//! How long work reports its progress, is cancelled, and says why it stopped.

use std::fmt;
use std::ops::ControlFlow;

/// One report from long work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, in a few lower-case words.
    pub stage: &'static str,
    /// Steps finished in this stage.
    pub done: usize,
    /// The most steps that the stage can take. It may end sooner.
    pub total: usize,
}

impl Progress {
    /// A report of `done` steps out of `total`.
    pub fn new(stage: &'static str, done: usize, total: usize) -> Self {
        Self { stage, done, total }
    }
}

/// A callback that receives [`Progress`], perhaps from several threads, and cancels the work by
/// returning [`ControlFlow::Break`].
pub type Observer<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

/// The callback that ignores progress and never cancels: pass `&unobserved`.
pub fn unobserved(_: Progress) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

/// Why an iterative routine stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// The gradient, or the gain from a step, fell below the tolerance.
    Converged,
    /// The iteration limit was reached first.
    IterationLimit,
    /// No step lowered the cost, though the gradient promised a gain above the tolerance.
    NoDescent,
    /// The cost or its gradient was NaN or infinite at the start.
    NotFinite,
    /// The observer cancelled the work.
    Cancelled,
}

impl fmt::Display for StopReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "converged",
            Self::IterationLimit => "reached the iteration limit",
            Self::NoDescent => "found no step that lowers the cost",
            Self::NotFinite => "started where the cost is not finite",
            Self::Cancelled => "was cancelled",
        })
    }
}

/// The best point that an optimiser found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Minimum {
    /// The point.
    pub point: Vec<f64>,
    /// The cost there.
    pub cost: f64,
    /// Steps taken.
    pub iterations: usize,
    /// Times that the cost was evaluated.
    pub evaluations: usize,
    /// Why the optimiser stopped.
    pub stop: StopReason,
}

impl Minimum {
    /// The state after one evaluation at the start, with the reason that holds if nothing else
    /// ends the run.
    pub(crate) fn at_start(point: &[f64], cost: f64) -> Self {
        Self {
            point: point.to_vec(),
            cost,
            iterations: 0,
            evaluations: 1,
            stop: StopReason::IterationLimit,
        }
    }

    pub(crate) fn stopped(self, stop: StopReason) -> Self {
        Self { stop, ..self }
    }
}
