//! Tables as spreadsheets, scripts and Windows save them.

mod layout;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use csv::StringRecord;
use unicode_normalization::UnicodeNormalization;

use self::layout::{Layout, reader, used_width};
use crate::number::{Reading, has_unit, read_cell};
use crate::table_writer::without_guard;
use crate::{Error, Result, limits, read_text};

/// Headers of the column that names each row, the likeliest first.
const NAME_HEADERS: &[&str] = &[
    "name",
    "filename",
    "file_name",
    "file name",
    "file",
    "image",
    "image_name",
    "mask",
    "photo",
    "path",
    "specimen",
    "sample",
    "id",
];

/// A table of text cells under a header.
///
/// Cells are separated by commas, semicolons, tabs or bars. A title above the header, empty rows,
/// empty columns and repeats of the header are skipped, and cells are trimmed. A cell becomes a
/// number only on request, so the name `007` stays as it is.
#[derive(Clone, Debug)]
pub struct Table {
    path: Option<PathBuf>,
    header: Vec<String>,
    /// All cells end to end, row by row, and the bounds between them.
    cells: String,
    bounds: Vec<u32>,
    lines: Vec<usize>,
    separator: u8,
    /// Whether any cell shows a decimal point, and a decimal comma, beyond doubt.
    marks: OnceLock<(bool, bool)>,
}

/// A whole column, as what most of its cells are.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Numbers, with NaN for a blank.
    Numbers(Vec<f64>),
    /// Text, with `None` for a blank.
    Text(Vec<Option<String>>),
}

impl Table {
    /// Reads a file. Errors from the table's methods then name it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let table = Self::parse(&read_text(path)?).map_err(|error| error.in_file(path))?;
        Ok(Self { path: Some(path.to_owned()), ..table })
    }

    /// Reads text.
    pub fn parse(text: &str) -> Result<Self> {
        limits::check(text.len(), limits::FILE_BYTES, "bytes")?;
        let Layout { separator, mut title_rows } = Layout::of(text);
        let separators = text.bytes().filter(|&byte| byte == separator).count();
        limits::check(separators, limits::CELLS, "cells")?;
        let mut table = Self {
            path: None,
            header: Vec::new(),
            cells: String::new(),
            bounds: vec![0],
            lines: Vec::new(),
            separator,
            marks: OnceLock::new(),
        };
        let (mut reader, mut record) = (reader(text.as_bytes(), separator), StringRecord::new());
        let mut lines = LineCounter { text: text.as_bytes(), counted: 0, line: 1 };
        let mut kept = Vec::new();
        while reader.read_record(&mut record).map_err(Error::invalid)? {
            let line = lines.line_at(record.position().map_or(0, |start| start.byte() as usize));
            if used_width(&record) == 0 || (kept.is_empty() && record[0].trim() == "sep=") {
                title_rows -= usize::from(title_rows > 0 && used_width(&record) > 0);
            } else if title_rows > 0 {
                title_rows -= 1;
            } else if kept.is_empty() {
                limits::check(record.len(), limits::COLUMNS, "columns")?;
                kept = table.take_header(&record);
            } else {
                table.take_row(&record, &kept, line).map_err(|error| error.at_line(line))?;
            }
        }
        if table.is_empty() {
            return Err(Error::invalid("the table needs a header and at least one row under it"));
        }
        Ok(table)
    }

    /// Returns which of the file's columns are kept: those with a name, and the first unnamed one
    /// before them unless a column of names follows.
    fn take_header(&mut self, record: &StringRecord) -> Vec<bool> {
        let names: Vec<_> = record.iter().map(clean).collect();
        let first = names.iter().take_while(|name| name.is_empty()).count();
        let has_names = names.iter().any(|name| name.eq_ignore_ascii_case(NAME_HEADERS[0]));
        let keeps =
            |column: usize| !names[column].is_empty() || (column + 1 == first && !has_names);
        let kept: Vec<_> = (0..names.len()).map(keeps).collect();
        self.header = (0..names.len()).filter(|&c| kept[c]).map(|c| names[c].to_owned()).collect();
        kept
    }

    fn take_row(&mut self, record: &StringRecord, kept: &[bool], line: usize) -> Result<()> {
        let first = kept.iter().take_while(|&&kept| !kept).count();
        let unnamed = |column: usize| column > first && kept.get(column) != Some(&true);
        if let Some((column, cell)) = record
            .iter()
            .enumerate()
            .find(|&(column, cell)| unnamed(column) && !clean(cell).is_empty())
        {
            return Err(Error::invalid(format!(
                "\"{cell}\" is in column {}, which has no name in the header; \
                 a cell that holds the separator needs quotes",
                column + 1
            )));
        }
        let cells =
            || (0..kept.len()).filter(|&c| kept[c]).map(|c| record.get(c).map_or("", clean));
        if cells().eq(&self.header) {
            return Ok(());
        }
        limits::check(self.lines.len() + 1, limits::SAMPLES, "rows")?;
        limits::check((self.lines.len() + 1).saturating_mul(kept.len()), limits::CELLS, "cells")?;
        for cell in cells() {
            self.cells.push_str(cell);
            self.bounds.push(self.cells.len() as u32);
        }
        self.lines.push(line);
        Ok(())
    }

    /// The columns' names. Only the first can be empty.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// The number of rows under the header.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are no rows, which reading refuses.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The column with the first of these names that the header has, in any letter case.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        let position = |name| self.header.iter().position(|own| own.eq_ignore_ascii_case(name));
        names.iter().copied().find_map(position)
    }

    /// The column that names the rows: `name`, `file`, `image`, `id` or the like, else the first.
    pub fn name_column(&self) -> usize {
        self.find(NAME_HEADERS).unwrap_or(0)
    }

    /// A cell as it was written.
    ///
    /// # Panics
    /// If the row or column is out of range.
    pub fn text(&self, row: usize, column: usize) -> &str {
        assert!(column < self.header.len(), "no column {column}");
        let index = row * self.header.len() + column;
        &self.cells[self.bounds[index] as usize..self.bounds[index + 1] as usize]
    }

    /// All of a column's cells as they were written.
    pub fn texts(&self, column: usize) -> Vec<&str> {
        (0..self.len()).map(|row| self.text(row, column)).collect()
    }

    /// A cell as a finite number, or `None` if it is empty, `NA` or the like.
    ///
    /// Decimal commas and groups of thousands are read. `1,234` is settled by the table's other
    /// numbers, and is an error where they do not settle it.
    pub fn number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        let cell = self.text(row, column);
        let fault =
            |what| self.error(row, format!("\"{cell}\" in column {} {what}", self.header[column]));
        match read_cell(cell) {
            Reading::Blank => Ok(None),
            Reading::Number(value, _) => Ok(Some(value)),
            Reading::Text if has_unit(cell) => {
                Err(fault("has a unit, which belongs in the header"))
            }
            Reading::Text => Err(fault("is not a finite number")),
            Reading::Ambiguous(value, mark) => match (mark, self.marks()) {
                ('.', (_, false)) | (',', (false, true)) => Ok(Some(value)),
                (',', (false, false)) if self.separator == b';' => Ok(Some(value)),
                ('.', (false, true)) | (',', (true, false)) => Ok(Some((value * 1e3).round())),
                _ => Err(fault("may be a decimal or thousands; write all numbers as 1234.5")),
            },
        }
    }

    /// A column of numbers if most of its filled cells are numbers, else of text.
    ///
    /// Text among numbers is an error: a typing slip must not turn a measure into a category.
    pub fn column(&self, column: usize) -> Result<Column> {
        let (mut numbers, mut words) = (0, 0);
        for cell in self.texts(column) {
            match read_cell(cell) {
                Reading::Blank => {}
                Reading::Text if !has_unit(cell) => words += 1,
                _ => numbers += 1,
            }
        }
        if words > numbers {
            return Ok(Column::Text(self.labels(column)));
        }
        let number = |row| Ok(self.number(row, column)?.unwrap_or(f64::NAN));
        (0..self.len()).map(number).collect::<Result<_>>().map(Column::Numbers)
    }

    /// A column as text whatever it holds, with `None` for a blank.
    pub fn labels(&self, column: usize) -> Vec<Option<String>> {
        let label = |cell: &str| (read_cell(cell) != Reading::Blank).then(|| cell.nfc().collect());
        self.texts(column).into_iter().map(label).collect()
    }

    /// An error about a row, with its file and line.
    pub fn error(&self, row: usize, message: impl std::fmt::Display) -> Error {
        let error = Error::invalid(message).at_line(self.lines[row]);
        match &self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }

    fn marks(&self) -> (bool, bool) {
        *self.marks.get_or_init(|| {
            let shows = |mark| {
                let names = self.name_column();
                let columns = (0..self.header.len()).filter(|&column| column != names);
                let mut cells = columns.flat_map(|c| (0..self.len()).map(move |r| self.text(r, c)));
                self.cells.contains(mark)
                    && cells.any(|cell| matches!(read_cell(cell), Reading::Number(_, Some(own)) if own == mark))
            };
            (shows('.'), shows(','))
        })
    }
}

fn clean(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
    });
    without_guard(cell)
}

/// Line numbers as an editor shows them, whatever ends the lines.
struct LineCounter<'a> {
    text: &'a [u8],
    counted: usize,
    line: usize,
}

impl LineCounter<'_> {
    /// The line of the first character at or after `start`, which must not go back.
    fn line_at(&mut self, start: usize) -> usize {
        let breaks = self.text[start..].iter().take_while(|&&byte| byte == b'\r' || byte == b'\n');
        let end = start + breaks.count();
        let passed = &self.text[self.counted.min(end)..end];
        let count = |wanted| passed.iter().filter(|&&byte| byte == wanted).count();
        self.line += count(b'\n').max(count(b'\r'));
        self.counted = end;
        self.line
    }
}
