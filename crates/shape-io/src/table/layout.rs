//! Finding a table's separator and header among whatever a spreadsheet put around them.

use csv::StringRecord;

/// Rows that are looked at. No title is this long.
const SAMPLED_ROWS: usize = 40;
/// Bytes that are looked at, so that one endless line costs no more than the others.
const SAMPLED_BYTES: usize = 4 << 20;

pub(super) struct Layout {
    pub separator: u8,
    /// The number of non-empty rows above the header.
    pub title_rows: usize,
}

pub(super) fn reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// The number of cells up to the last that holds anything.
pub(super) fn used_width(record: &StringRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| cell.trim().is_empty()).count()
}

impl Layout {
    /// Takes the separator under which most rows have one width. Of equals the later wins, since
    /// a comma is more often part of a cell than a semicolon or a tab is.
    pub(super) fn of(text: &str) -> Self {
        let sample = &text.as_bytes()[..text.len().min(SAMPLED_BYTES)];
        let mut best = (0, Self { separator: b',', title_rows: 0 });
        for separator in *b"|,;\t" {
            let records = reader(sample, separator).into_records().map_while(Result::ok);
            let rows: Vec<_> =
                records.filter(|row| used_width(row) > 0).take(SAMPLED_ROWS).collect();
            let agreeing = commonest(rows.iter().map(StringRecord::len).filter(|&n| n > 1)).1;
            if agreeing > 0 && agreeing >= best.0 {
                best = (agreeing, Self { separator, title_rows: title_rows(&rows) });
            }
        }
        best.1
    }
}

/// The header is the first row that names all the usual columns. The first may go unnamed, as R
/// and pandas leave it.
fn title_rows(rows: &[StringRecord]) -> usize {
    let width = commonest(rows.iter().map(used_width)).0;
    let is_used = |column| {
        let filled = rows.iter().filter_map(|row| row.get(column));
        2 * filled.filter(|cell| !cell.trim().is_empty()).count() > rows.len()
    };
    let used: Vec<_> = (1..width).filter(|&column| is_used(column)).collect();
    let names_all = |row: &StringRecord| {
        used_width(row) > 1
            && used.iter().all(|&column| row.get(column).is_some_and(|c| !c.trim().is_empty()))
    };
    let Some(first) = rows.iter().position(names_all) else { return 0 };
    // A row of numbers is data under a header that is too short, and no header itself.
    let is_data = rows[first].iter().skip(1).any(|cell| cell.trim().parse::<f64>().is_ok());
    if is_data { first.saturating_sub(1) } else { first }
}

/// The commonest value, the largest of equals, and how often it occurs.
fn commonest(values: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable();
    let run = values.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
    run.map_or((0, 0), |run| (run[0], run.len()))
}
