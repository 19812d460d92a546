//! The `shape-spaces` command-line tool.

fn main() {}
