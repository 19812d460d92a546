use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Format, Sample};
use crate::error::with_path;
use crate::{AtomicFile, Error, Result, TableWriter};

/// Writes samples one by one. The file appears at [`finish`](Self::finish).
#[derive(Debug)]
pub struct LandmarkWriter {
    sink: Sink,
    path: PathBuf,
    landmarks: usize,
    written: usize,
}

#[derive(Debug)]
enum Sink {
    Wide(TableWriter),
    Long(TableWriter),
    Pts(AtomicFile),
    Tps(AtomicFile),
}

impl LandmarkWriter {
    /// Starts a file of samples with this many landmarks each.
    pub fn create(path: impl AsRef<Path>, format: Format, landmarks: usize) -> Result<Self> {
        let path = path.as_ref();
        let sink = match format {
            Format::Wide => {
                let coordinates =
                    (0..landmarks).flat_map(|point| [format!("x{point}"), format!("y{point}")]);
                Sink::Wide(TableWriter::create(
                    path,
                    std::iter::once("name".to_owned()).chain(coordinates),
                )?)
            }
            Format::Long => Sink::Long(TableWriter::create(path, ["name", "landmark", "x", "y"])?),
            Format::Pts => Sink::Pts(AtomicFile::create(path)?),
            Format::Tps => Sink::Tps(AtomicFile::create(path)?),
        };
        Ok(Self { sink, path: path.to_owned(), landmarks, written: 0 })
    }

    /// Adds a sample. A missing point is two empty cells in a table, and `nan nan` elsewhere. Only
    /// `.tps` keeps the scale, and `.pts` holds one sample and no name.
    pub fn write(&mut self, sample: &Sample) -> Result<()> {
        self.written += 1;
        with_path(&self.path, || {
            if sample.points.dim() != (self.landmarks, 2) {
                return Err(Error::invalid(format!(
                    "{} does not have {} points of x and y",
                    sample.name, self.landmarks
                )));
            }
            match &mut self.sink {
                Sink::Wide(table) => sample
                    .points
                    .iter()
                    .fold(table.text(&sample.name), |row, &value| row.number(value))
                    .end_row(),
                Sink::Long(table) => {
                    sample.points.outer_iter().enumerate().try_for_each(|(landmark, point)| {
                        table
                            .text(&sample.name)
                            .number(landmark as f64)
                            .number(point[0])
                            .number(point[1])
                            .end_row()
                    })
                }
                Sink::Pts(_) if self.written > 1 => {
                    Err(Error::invalid("a .pts file holds one sample; write .csv or .tps"))
                }
                Sink::Pts(file) => Ok(write!(
                    file,
                    "version: 1\nn_points: {}\n{{\n{}}}\n",
                    self.landmarks,
                    point_lines(sample)
                )?),
                Sink::Tps(file) => {
                    let name = sample.name.replace(['\r', '\n'], " ");
                    let scale =
                        sample.scale.map_or(String::new(), |scale| format!("SCALE={scale}\n"));
                    Ok(write!(
                        file,
                        "LM={}\n{}ID={name}\n{scale}",
                        self.landmarks,
                        point_lines(sample)
                    )?)
                }
            }
        })
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        match self.sink {
            Sink::Wide(table) | Sink::Long(table) => table.finish(),
            Sink::Pts(file) | Sink::Tps(file) => file.finish(),
        }
    }
}

fn point_lines(sample: &Sample) -> String {
    let line = |point: ndarray::ArrayView1<f64>| match [point[0], point[1]] {
        [x, y] if x.is_finite() && y.is_finite() => format!("{x} {y}\n"),
        _ => "nan nan\n".to_owned(),
    };
    sample.points.outer_iter().map(line).collect()
}
