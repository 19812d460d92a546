//! Tests that span the crates.

#[cfg(test)]
mod cars;
#[cfg(test)]
mod model_files;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
