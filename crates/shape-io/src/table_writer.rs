//! Writing tables whose text no spreadsheet takes for a formula.

use std::path::{Path, PathBuf};

use crate::error::with_path;
use crate::{AtomicFile, Error, Result};

const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Writes a comma-separated table row by row. The file appears at [`finish`](Self::finish).
///
/// Text that starts like a formula gets a leading apostrophe, which [`Table`](crate::Table)
/// takes off again.
#[derive(Debug)]
pub struct TableWriter {
    writer: csv::Writer<AtomicFile>,
    row: csv::StringRecord,
    path: PathBuf,
}

impl TableWriter {
    /// Starts a table with this header.
    pub fn create(
        path: impl AsRef<Path>,
        header: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        let mut table = Self {
            writer: csv::Writer::from_writer(AtomicFile::create(&path)?),
            row: csv::StringRecord::new(),
            path: path.as_ref().to_owned(),
        };
        for name in header {
            table.text(name.as_ref());
        }
        table.end_row()?;
        Ok(table)
    }

    /// Adds text to the current row.
    pub fn text(&mut self, text: &str) -> &mut Self {
        if needs_guard(text) {
            self.row.push_field(&format!("'{text}"));
        } else {
            self.row.push_field(text);
        }
        self
    }

    /// Adds a number, to ten significant digits, or a blank if it is not finite.
    pub fn number(&mut self, value: f64) -> &mut Self {
        let rounded = to_ten_digits(value);
        self.row.push_field(&match rounded.abs() {
            0.0 => "0".to_owned(),
            1e-5..1e15 => rounded.to_string(),
            size if size.is_finite() => format!("{rounded:e}"),
            _ => String::new(),
        });
        self
    }

    /// Writes the current row, which must be as wide as the header.
    pub fn end_row(&mut self) -> Result<()> {
        let written = self.writer.write_record(&self.row);
        self.row.clear();
        written.map_err(|error| Error::from(std::io::Error::from(error)).in_file(&self.path))
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        with_path(&self.path, || self.writer.into_inner().map_err(|e| e.into_error())?.finish())
    }
}

/// Rounds by arithmetic where the power of ten is exact, which is several times quicker than by text.
fn to_ten_digits(value: f64) -> f64 {
    if (1e-12..1e9).contains(&value.abs()) {
        let power = 10_f64.powi(9 - value.abs().log10().floor() as i32);
        (value * power).round() / power
    } else {
        format!("{value:.9e}").parse().unwrap_or(value)
    }
}

/// A plain negative number is harmless, and so stays as it is.
fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(FORMULA_STARTS) && text.parse::<f64>().is_err()
}

pub(crate) fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'')
        .filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA_STARTS))
        .unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_agrees_with_the_formatter() {
        for exponent in -20..20 {
            for digits in [1.0, -std::f64::consts::PI, 9.999_999_999_9, 1.0 / 7.0] {
                let value = digits * 10_f64.powi(exponent);
                assert_eq!(to_ten_digits(value), format!("{value:.9e}").parse::<f64>().unwrap());
            }
        }
    }
}
