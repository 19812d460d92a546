//! Shared inputs and timing for the benchmarks.

pub mod sheet;
