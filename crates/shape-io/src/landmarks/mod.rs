//! Landmark files: wide and long tables, `.pts` and `.tps`.
//!
//! Coordinates are kept exactly as written: a `.pts` file that counts from 1 stays so, and so does
//! the upward y of a `.tps` file. What is written back is therefore in the input's frame.
//!
//! ```
//! use shape_io::landmarks::LandmarkFile;
//!
//! let file = LandmarkFile::parse("name,x0,y0,x1,y1\nwing,3,4,NA,NA\n", "wings.csv")?;
//! let wing = file.samples[0].as_ref().unwrap();
//! assert!(wing.points[[0, 1]] == 4.0 && wing.points[[1, 0]].is_nan());
//! # Ok::<(), shape_io::Error>(())
//! ```

mod long;
mod plain;
mod pts;
#[cfg(test)]
mod tests;
mod tps;
mod wide;
mod writer;

use std::path::Path;

use ndarray::Array2;

pub use self::writer::LandmarkWriter;
use crate::{NamedFile, Result, Table, read_text};

/// The extensions of landmark files, for [`list_files`](crate::list_files).
pub const EXTENSIONS: &[&str] = &["csv", "tsv", "pts", "tps"];

/// The layout of a landmark file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A table with a row a sample: `name,x0,y0,x1,y1,...`.
    Wide,
    /// A table with a row a point: `name,landmark,x,y`.
    Long,
    /// One sample, as the face-alignment data sets hold it.
    Pts,
    /// The format of tpsDig and geometric morphometrics, in which y runs up.
    Tps,
}

impl Format {
    /// The format that a path's extension stands for: [`Wide`](Self::Wide) for any table.
    pub fn of_path(path: impl AsRef<Path>) -> Self {
        let file = NamedFile::new(path.as_ref());
        let known = [("pts", Self::Pts), ("tps", Self::Tps)];
        known
            .into_iter()
            .find(|(extension, _)| file.has_extension(&[extension]))
            .map_or(Self::Wide, |(_, format)| format)
    }
}

/// One set of landmarks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Its name in the file, or else one made from the file's name.
    pub name: String,
    /// `x, y` of each landmark, both NaN where it is missing.
    pub points: Array2<f64>,
    /// The real length of a unit of the coordinates, from a `.tps` file's `SCALE`.
    pub scale: Option<f64>,
}

impl Sample {
    /// A sample without a scale.
    pub fn new(name: impl Into<String>, points: Array2<f64>) -> Self {
        Self { name: name.into(), points, scale: None }
    }

    /// A point that lacks one coordinate is missing.
    fn from_pairs(name: impl Into<String>, mut pairs: Vec<[f64; 2]>) -> Self {
        pairs
            .iter_mut()
            .filter(|pair| pair.iter().any(|value| value.is_nan()))
            .for_each(|pair| *pair = [f64::NAN; 2]);
        Self::new(name, Array2::from(pairs))
    }
}

/// What a landmark file holds.
#[derive(Debug)]
#[non_exhaustive]
pub struct LandmarkFile {
    /// Its layout.
    pub format: Format,
    /// Each sample in order, or what is wrong with it. One bad sample does not spoil the others.
    pub samples: Vec<Result<Sample>>,
    /// What was left out or could be read another way, for the user.
    pub notes: Vec<String>,
}

impl LandmarkFile {
    /// Reads a file. Its extension tells `.pts` and `.tps` from tables, and a table's header tells
    /// wide from long.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::parse(&read_text(&path)?, path)
    }

    /// Reads text as the content of a file at `path`, which need not exist.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let stem = NamedFile::new(path).name;
        let file = match Format::of_path(path) {
            Format::Pts => pts::parse(text, &stem),
            Format::Tps => tps::parse(text, &stem),
            Format::Wide | Format::Long => Table::parse(text).and_then(|table| {
                long::parse(&table, &stem).unwrap_or_else(|| wide::parse(&table, &stem))
            }),
        };
        let file = file.map_err(|error| error.in_file(path))?;
        let samples = file
            .samples
            .into_iter()
            .map(|sample| sample.map_err(|error| error.in_file(path)))
            .collect();
        Ok(Self { samples, ..file })
    }
}

/// The name of a sample that has none, from its position.
fn numbered(stem: &str, index: usize) -> String {
    format!("{stem}-{}", index + 1)
}

/// A point from two cells of a table's row.
fn table_point(table: &Table, row: usize, columns: [usize; 2]) -> Result<[f64; 2]> {
    let [x, y] = columns.map(|column| table.number(row, column));
    Ok([x?, y?].map(|value| value.unwrap_or(f64::NAN)))
}

fn three_dimensions() -> crate::Error {
    crate::Error::invalid(
        "these landmarks are in 3D, and only x and y can be used; remove z to use them",
    )
}
