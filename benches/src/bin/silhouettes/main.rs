//! The experiments of "Shared Shape Spaces", on synthetic star jumps, cars and eyes.
//!
//! `silhouettes [PART...]` prints the tables of `docs/experiments.md`. The parts are `generation`,
//! `convergence` and `modes`, and the default is all of them.

mod convergence;
mod generation;
mod modes;
mod sets;

use std::error::Error;

use ndarray::{Array2, Zip};

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

fn main() -> Outcome {
    let mut parts: Vec<String> = std::env::args().skip(1).collect();
    if parts.is_empty() {
        parts = ["generation", "convergence", "modes"].map(String::from).into();
    }
    let sets = [sets::star_jumps()?, sets::cars()?, sets::eyes()?];
    for part in parts {
        match part.as_str() {
            "generation" => generation::report(&sets)?,
            "convergence" => convergence::report(&sets)?,
            "modes" => modes::report(&sets::walkers()?)?,
            _ => return Err(format!("there is no part {part}").into()),
        }
    }
    Ok(())
}

/// Intersection over union.
fn overlap(a: &Array2<bool>, b: &Array2<bool>) -> f64 {
    let (both, either) = Zip::from(a).and(b).fold((0, 0), |(both, either), &a, &b| {
        (both + u32::from(a & b), either + u32::from(a | b))
    });
    f64::from(both) / f64::from(either)
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

fn print_header(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|---{}|", columns.join(" | "), "|--:".repeat(columns.len() - 1));
}

fn print_row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}
