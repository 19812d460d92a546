//! Numbers as spreadsheets of any country write them.

/// What a cell says, before the rest of its table is consulted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reading {
    /// Empty, or a usual word for a missing value.
    Blank,
    /// A number with one meaning, and its decimal mark if it shows one.
    Number(f64, Option<char>),
    /// Such as `1,234`: this value if the mark is a decimal mark, else a thousand times as much.
    Ambiguous(f64, char),
    Text,
}

const BLANKS: &[&str] = &["", "na", "n/a", "nan", "#n/a", "<na>", "null", "-", "–", "—", "?", "."];

pub(crate) fn read_cell(cell: &str) -> Reading {
    if let Some(value) = finite(cell) {
        return with_one_mark(cell, value, '.');
    }
    if BLANKS.iter().any(|blank| cell.eq_ignore_ascii_case(blank)) {
        return Reading::Blank;
    }
    let mut cell = cell.replace('\u{2212}', "-");
    // Accounting formats write a negative number as `(1.5)` or `1.5-`.
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    if let Some(size) = bracketed.or(cell.strip_suffix('-')) {
        cell = format!("-{size}");
    }
    for mark in ['.', ','] {
        let (whole, fraction) = cell.split_once(mark).unwrap_or((&cell, ""));
        let has_mark = whole.len() < cell.len();
        if let Some(value) = finite(&cell.replacen(mark, ".", 1)) {
            return with_one_mark(&cell, value, mark);
        }
        // `1,234` alone is left for the turn in which the comma is the mark.
        if (has_mark || whole.matches([',', '.']).count() != 1)
            && let Some(whole) = without_grouping(whole)
            && let Some(value) = finite(&format!("{whole}.{fraction}"))
        {
            return Reading::Number(value, has_mark.then_some(mark));
        }
    }
    Reading::Text
}

/// Whether a cell is a measure such as `12 mm`, and so no label.
pub(crate) fn has_unit(cell: &str) -> bool {
    const UNITS: &[&str] = &["%", "°", "deg", "rad", "px", "µm", "mm", "cm", "m", "in", "g", "kg"];
    let mut numbers = UNITS.iter().filter_map(|unit| cell.strip_suffix(unit));
    numbers.any(|rest| {
        matches!(read_cell(rest.trim_end()), Reading::Number(..) | Reading::Ambiguous(..))
    })
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

fn with_one_mark(cell: &str, value: f64, mark: char) -> Reading {
    match cell.split_once(mark) {
        Some((whole, rest)) if is_group(rest) && is_first_group(whole) => {
            Reading::Ambiguous(value, mark)
        }
        Some(_) => Reading::Number(value, Some(mark)),
        None => Reading::Number(value, None),
    }
}

/// The digits of a whole number that is written in groups of three.
fn without_grouping(whole: &str) -> Option<String> {
    const SEPARATORS: [char; 7] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    let mut groups = whole.split(SEPARATORS);
    let grouped = is_first_group(groups.next()?) && groups.all(is_group);
    grouped.then(|| whole.replace(SEPARATORS, ""))
}

fn is_group(digits: &str) -> bool {
    digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_first_group(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+']);
    (1..=3).contains(&digits.len())
        && !digits.starts_with('0')
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::Reading::*;
    use super::*;

    #[test]
    fn reads_each_spelling() {
        for (cell, reading) in [
            ("12", Number(12.0, None)),
            ("-1.5e3", Number(-1500.0, Some('.'))),
            ("\u{2212}0,125", Number(-0.125, Some(','))),
            ("1,5E-02", Number(0.015, Some(','))),
            ("1,234", Ambiguous(1.234, ',')),
            ("-1.234", Ambiguous(-1.234, '.')),
            ("1.234,5", Number(1234.5, Some(','))),
            ("1,234.5", Number(1234.5, Some('.'))),
            ("1 234,5", Number(1234.5, Some(','))),
            ("1,234,567", Number(1234567.0, None)),
            ("(0.25)", Number(-0.25, Some('.'))),
            ("1.234,5-", Number(-1234.5, Some(','))),
            ("(-2)", Text),
            ("(left)", Text),
            ("NA", Blank),
            ("inf", Text),
            ("1,2,3", Text),
            ("12 mm", Text),
        ] {
            assert_eq!(read_cell(cell), reading, "{cell}");
        }
    }
}
