//! Tests that span the crates, through the facade alone.

#![cfg(test)]

mod model_files;
