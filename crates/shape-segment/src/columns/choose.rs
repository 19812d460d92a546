//! Choosing each column's kind.
//!
//! The test throughout is that like shapes have like parameters: a column is a length if dividing
//! it by the object's size brings like shapes' values together, and an angle if the shapes at its
//! two ends are alike.

use std::collections::BTreeSet;

use ndarray::ArrayView2;

use super::parameters::Column;
use super::{ColumnKind, Placement, Values};

/// A column with more labels than this is free text.
pub(super) const MOST_LABELS: usize = 200;
/// A kind must cut the disagreement between like shapes to this share to replace a plain number.
const CLEAR_GAIN: f64 = 0.7;

const ANGLE_WORDS: &[&str] = &[
    "angle",
    "deg",
    "degrees",
    "rad",
    "radians",
    "yaw",
    "pitch",
    "roll",
    "heading",
    "azimuth",
    "bearing",
    "direction",
    "orientation",
    "rotation",
    "theta",
    "phi",
    "phase",
];
const CATEGORY_WORDS: &[&str] =
    &["class", "category", "type", "kind", "label", "group", "species", "breed", "sex", "id"];

/// The training masks, as far as they tell about the columns.
pub(super) struct Evidence<'a> {
    placements: &'a [Placement],
    shapes: ArrayView2<'a, f64>,
    /// Pairs of rows with like shapes.
    alike: Vec<(usize, usize)>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(placements: &'a [Placement], shapes: ArrayView2<'a, f64>) -> Self {
        /// Enough pairs to compare two means, at a cost that does not grow with the training set.
        const QUERIES: usize = 150;
        const CANDIDATES: usize = 600;
        const NEIGHBOURS: usize = 3;
        let mut evidence = Self { placements, shapes, alike: Vec::new() };
        let spread =
            |most: usize| (0..placements.len()).step_by(placements.len().div_ceil(most).max(1));
        for row in spread(QUERIES) {
            let others = spread(CANDIDATES).filter(|&other| other != row);
            let mut others: Vec<_> =
                others.map(|other| (evidence.unlikeness(row, other), other)).collect();
            others.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            evidence.alike.extend(others.iter().take(NEIGHBOURS).map(|&(_, other)| (row, other)));
        }
        evidence
    }

    pub(super) fn kind_of(&self, column: &Column) -> ColumnKind {
        let filled = column.values.len() - column.values.blanks();
        let words = words(&column.name);
        let is_named = |list: &[&str]| words.iter().any(|word| list.contains(&word.as_str()));
        let labels_repeat = || {
            let count = labels(&column.values).len();
            count <= MOST_LABELS && (count == 1 || 3 * count <= 2 * filled)
        };
        let values = match &column.values {
            _ if filled == 0 => return ColumnKind::LeftOut,
            Values::Text(_) if labels_repeat() => return ColumnKind::Category,
            Values::Text(_) => return ColumnKind::LeftOut,
            Values::Numbers(values) => values,
        };
        let mut rows: Vec<_> = (0..values.len()).filter(|&row| !values[row].is_nan()).collect();
        rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let (lowest, highest) = (values[rows[0]], values[rows[filled - 1]]);
        if highest - lowest <= 1e-12 * highest.abs() {
            return ColumnKind::Constant;
        }
        if is_named(CATEGORY_WORDS) && rows.iter().all(|&row| values[row].fract() == 0.0) {
            if labels_repeat() {
                return ColumnKind::Category;
            } else if is_named(&["id"]) {
                return ColumnKind::LeftOut;
            }
        }
        let unit =
            if highest.max(-lowest) < 6.3 { ColumnKind::Radians } else { ColumnKind::Degrees };
        let period = unit.period().unwrap_or(1.0);
        let turns = (highest - lowest) / period;
        if is_named(ANGLE_WORDS) {
            // Within half a turn nothing wraps, and a plain number is the simpler model.
            return if (0.51..1.01).contains(&turns) { unit } else { ColumnKind::Number };
        }
        let starts_at =
            |start: f64| lowest / period > start - 0.001 && highest / period < start + 1.001;
        let fills_a_turn = turns > 0.8 && (starts_at(0.0) || starts_at(-0.5));
        match self.kind_that_follows_the_object(values) {
            ColumnKind::Number
                if fills_a_turn && point_of(&column.name).is_none() && self.ends_meet(&rows) =>
            {
                unit
            }
            kind => kind,
        }
    }

    fn kind_that_follows_the_object(&self, values: &[f64]) -> ColumnKind {
        /// A point of the object lies within this many RMS radii of its centre.
        const REACH: f64 = 5.0;
        let disagreement = |kind| {
            let moved = |&(row, other): &(usize, usize)| {
                let relative = self.placements[other].to_relative(kind, values[other]);
                (self.placements[row].to_absolute(kind, relative) - values[row]).abs()
            };
            self.alike.iter().map(moved).filter(|error| !error.is_nan()).sum::<f64>()
        };
        let is_possible = |&kind: &ColumnKind| {
            let mut relative =
                values.iter().zip(self.placements).map(|(&v, at)| at.to_relative(kind, v));
            matches!(kind, ColumnKind::Length | ColumnKind::Area)
                || !relative.any(|r| r.abs() > REACH)
        };
        let kinds = [ColumnKind::Length, ColumnKind::Area, ColumnKind::ImageX, ColumnKind::ImageY];
        let scored = kinds.into_iter().filter(is_possible).map(|kind| (disagreement(kind), kind));
        let best = scored.min_by(|a, b| a.0.total_cmp(&b.0));
        let to_beat = CLEAR_GAIN * disagreement(ColumnKind::Number);
        best.filter(|&(error, _)| error < to_beat).map_or(ColumnKind::Number, |(_, kind)| kind)
    }

    /// Whether the lowest rows look more like the highest than like those a quarter or half of the
    /// way up. `rows` is in the order of the values.
    fn ends_meet(&self, rows: &[usize]) -> bool {
        const WIDEST_BAND: usize = 40;
        let width = (rows.len() / 12).min(WIDEST_BAND);
        let from_lowest = |start: usize| {
            let band = &rows[start..start + width];
            let nearest = |&row: &usize| {
                band.iter().map(|&other| self.unlikeness(row, other)).fold(f64::INFINITY, f64::min)
            };
            rows[..width].iter().map(nearest).sum::<f64>()
        };
        let far = from_lowest(rows.len() / 4).max(from_lowest(rows.len() / 2));
        from_lowest(rows.len() - width) < CLEAR_GAIN * far
    }

    fn unlikeness(&self, a: usize, b: usize) -> f64 {
        let (a, b) = (self.shapes.row(a), self.shapes.row(b));
        ndarray::Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + (a - b).powi(2)).sqrt()
    }
}

/// The distinct labels in order, of which no more than one past [`MOST_LABELS`] are gathered.
pub(super) fn labels(values: &Values) -> Vec<String> {
    let mut labels = BTreeSet::new();
    for label in (0..values.len()).filter_map(|row| values.label(row)) {
        labels.insert(label);
        if labels.len() > MOST_LABELS {
            break;
        }
    }
    labels.into_iter().collect()
}

/// A name's words in lower case, split at anything but letters and where a capital starts.
fn words(name: &str) -> Vec<String> {
    let letters: Vec<_> = name.chars().collect();
    let continues = |a: &char, b: &char| {
        a.is_alphabetic() && b.is_alphabetic() && (a.is_uppercase() || !b.is_uppercase())
    };
    let runs = letters.chunk_by(continues).filter(|run| run[0].is_alphabetic());
    runs.map(|run| run.iter().collect::<String>().to_lowercase()).collect()
}

/// For a coordinate such as `joint3_x`, `leftEyeY` or `x12`, its name without axis and numbers.
pub(super) fn point_of(name: &str) -> Option<String> {
    let mut words = words(name);
    let axis = words.iter().rposition(|word| matches!(word.as_str(), "x" | "y" | "z"))?;
    words.remove(axis);
    Some(words.join(" "))
}
