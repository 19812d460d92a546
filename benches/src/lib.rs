//! Shared inputs and timing for the benchmarks.
