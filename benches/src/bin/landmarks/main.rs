//! The landmark model's experiments and timings. Each prints a Markdown table.

mod correlation;
mod head;
mod speed;
mod tracks;

use std::path::Path;

use ndarray::{Array3, Axis};
use shape_io::landmarks::LandmarkFile;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const USAGE: &str = "usage: landmarks head | landmarks tracks RIGID.csv | landmarks speed WIDE.csv";

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["head"] => head::run().and_then(|()| correlation::run()),
        ["tracks", path] => tracks::run(&read(path.as_ref())?),
        ["speed", path] => speed::run(&read(path.as_ref())?, path.as_ref()),
        _ => Err(USAGE.into()),
    }
}

fn read(path: &Path) -> Outcome<Array3<f64>> {
    let samples = LandmarkFile::read(path)?.samples.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(ndarray::stack(
        Axis(0),
        &samples.iter().map(|sample| sample.points.view()).collect::<Vec<_>>(),
    )?)
}

fn print_header(cells: &[String]) {
    print_row(cells);
    println!("|{}", "---|".repeat(cells.len()));
}

fn print_row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}
