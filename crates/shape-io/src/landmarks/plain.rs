//! Lines and numbers of the two formats that are not tables.

use crate::number::{Reading, read_cell};
use crate::{Error, Result};

/// The trimmed lines that hold anything, each with its number, whatever ends them.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{1a}');
    let lines = text
        .lines()
        .flat_map(|line| line.split('\r'))
        .map(move |line| line.trim_matches(is_padding));
    (1..).zip(lines).filter(|(_, line)| !line.is_empty())
}

/// A number with either decimal mark, or NaN for a word that means missing.
pub(super) fn number(word: &str, line: usize) -> Result<f64> {
    match read_cell(word) {
        // Programs write these files, and group no thousands.
        Reading::Number(value, _) | Reading::Ambiguous(value, _) => Ok(value),
        Reading::Blank => Ok(f64::NAN),
        Reading::Text => {
            Err(Error::invalid(format!("{} is not a finite number", quoted(word))).at_line(line))
        }
    }
}

/// A line's `x y`.
pub(super) fn point(text: &str, line: usize) -> Result<[f64; 2]> {
    let mut words = text.split_whitespace();
    match (words.next(), words.next(), words.next()) {
        (Some(x), Some(y), None) => Ok([number(x, line)?, number(y, line)?]),
        _ => Err(Error::invalid(format!(
            "expected x and y with a space between, found {}",
            quoted(text)
        ))
        .at_line(line)),
    }
}

/// A count of points.
pub(super) fn count(word: &str, line: usize) -> Result<usize> {
    word.trim()
        .parse()
        .map_err(|_| Error::invalid(format!("{} is not a count", quoted(word))).at_line(line))
}

/// The start of a text, for a message.
pub(super) fn quoted(text: &str) -> String {
    const SHOWN: usize = 40;
    format!("\"{}\"", text.trim().chars().take(SHOWN).collect::<String>())
}
