//! A table with a row a sample.

use std::collections::HashMap;

use super::{Format, LandmarkFile, Sample, numbered, table_point, three_dimensions};
use crate::{Error, Result, Table, limits, list_some};

/// What may stand between a coordinate's letter and its landmark in a header.
const JOINERS: [char; 4] = ['_', '.', '-', ' '];

pub(super) fn parse(table: &Table, stem: &str) -> Result<LandmarkFile> {
    let columns = point_columns(table.header())?;
    let is_other = |column: &usize| coordinate(&table.header()[*column]).is_none();
    let names = Some(table.name_column())
        .filter(is_other)
        .or_else(|| (0..table.header().len()).find(is_other));
    let sample = |row: usize| {
        let name = names.map(|column| table.text(row, column)).filter(|name| !name.is_empty());
        let points = columns
            .iter()
            .map(|&columns| table_point(table, row, columns))
            .collect::<Result<_>>()?;
        Ok(Sample::from_pairs(name.map_or_else(|| numbered(stem, row), str::to_owned), points))
    };
    let unused =
        (0..table.header().len()).filter(|column| is_other(column) && Some(*column) != names);
    let unused = list_some(unused.map(|column| &table.header()[column]));
    let notes = (!unused.is_empty())
        .then(|| format!("these columns are not coordinates, and were left out: {unused}"));
    Ok(LandmarkFile {
        format: Format::Wide,
        samples: (0..table.len()).map(sample).collect(),
        notes: Vec::from_iter(notes),
    })
}

/// The axis and the landmark of a header such as `x0`, `Y.12`, `nose_x` or `lm3y`.
fn coordinate(header: &str) -> Option<(usize, String)> {
    let header = header.to_lowercase();
    let borders = |c: char| c.is_ascii_digit() || JOINERS.contains(&c);
    ['x', 'y', 'z'].into_iter().enumerate().find_map(|(axis, letter)| {
        let before = header.strip_suffix(letter).filter(|rest| rest.ends_with(borders));
        let after = header.strip_prefix(letter).filter(|rest| rest.starts_with(borders));
        before.or(after).map(|landmark| (axis, landmark.trim_matches(JOINERS).to_owned()))
    })
}

/// The columns of each landmark's x and y: by number if all are numbered, else as they come.
fn point_columns(header: &[String]) -> Result<Vec<[usize; 2]>> {
    let mut found: HashMap<String, [Option<usize>; 3]> = HashMap::new();
    for (column, name) in header.iter().enumerate() {
        let Some((axis, landmark)) = coordinate(name) else { continue };
        if found.entry(landmark).or_default()[axis].replace(column).is_some() {
            return Err(Error::invalid(format!("the header has the coordinate {name} twice")));
        }
        limits::check(found.len(), limits::LANDMARKS, "landmarks")?;
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by_key(|(_, columns)| columns.iter().flatten().min().copied());
    if found.iter().all(|(landmark, _)| landmark.parse::<u64>().is_ok()) {
        found.sort_by_key(|(landmark, _)| landmark.parse::<u64>().ok());
    }
    let mut points = Vec::new();
    for (_, columns) in found {
        match columns {
            [Some(x), Some(y), None] => points.push([x, y]),
            [Some(_), Some(_), Some(_)] => return Err(three_dimensions()),
            [Some(lone), None, _] | [None, Some(lone), _] => {
                return Err(Error::invalid(format!(
                    "the column {} lacks its other coordinate",
                    header[lone]
                )));
            }
            [None, None, _] => {}
        }
    }
    if points.is_empty() {
        return Err(Error::invalid(
            "no landmarks found: the header should be like name,x0,y0,x1,y1 or name,landmark,x,y",
        ));
    }
    Ok(points)
}
