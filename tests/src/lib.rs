//! Tests that span the crates, through the facade alone.

#![cfg(test)]

mod cars;
mod model_files;
