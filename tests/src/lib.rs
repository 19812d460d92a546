//! Tests that span the crates.

#![cfg(test)]

mod cars;
mod model_files;
