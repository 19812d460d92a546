//! A table with a row a point.

use std::collections::HashMap;

use super::{Format, LandmarkFile, Sample, table_point, three_dimensions};
use crate::{Error, Result, Table, limits};

const SAMPLE_HEADERS: &[&str] = &[
    "name",
    "specimen_id",
    "specimen",
    "sample_id",
    "sample",
    "image",
    "filename",
    "file",
    "frame",
    "individual",
    "id",
];
const LANDMARK_HEADERS: &[&str] = &[
    "landmark",
    "landmark_id",
    "coord_id",
    "point",
    "point_id",
    "keypoint",
    "bodypart",
    "marker",
    "lm",
];

/// `None` if the table has no columns `x` and `y`, and so is not long.
pub(super) fn parse(table: &Table, stem: &str) -> Option<Result<LandmarkFile>> {
    Some(read(table, [table.find(&["x"])?, table.find(&["y"])?], stem))
}

fn read(table: &Table, coordinates: [usize; 2], stem: &str) -> Result<LandmarkFile> {
    if table.find(&["z"]).is_some() {
        return Err(three_dimensions());
    }
    let (names, landmarks) = key_columns(table, coordinates)?;
    let groups = rows_by_text(table, 0..table.len(), names);
    let places = landmarks.map(|column| landmark_places(table, &groups, column));
    let count = places
        .as_ref()
        .map_or_else(|| groups.iter().map(Vec::len).max().unwrap_or(0), HashMap::len);
    limits::check(count, limits::LANDMARKS, "landmarks")?;
    limits::check(count.saturating_mul(2 * groups.len()), limits::CELLS, "coordinates")?;

    let sample = |rows: &Vec<usize>| {
        let name = names.map_or(stem, |column| table.text(rows[0], column));
        if name.is_empty() {
            return Err(table.error(
                rows[0],
                "the row has no sample name; every row of a long table needs one",
            ));
        }
        let mut points = vec![None; if places.is_some() { count } else { rows.len() }];
        for (position, &row) in rows.iter().enumerate() {
            let label = landmarks.map_or("", |column| table.text(row, column));
            let place = places.as_ref().map_or(Some(&position), |places| places.get(label));
            let &place =
                place.ok_or_else(|| table.error(row, format!("\"{label}\" is not a landmark")))?;
            if points[place].replace(table_point(table, row, coordinates)?).is_some() {
                return Err(table.error(row, format!("{name} has the landmark {label} twice")));
            }
        }
        Ok(Sample::from_pairs(
            name,
            points.into_iter().map(|point| point.unwrap_or([f64::NAN; 2])).collect(),
        ))
    };
    Ok(LandmarkFile {
        format: Format::Long,
        samples: groups.iter().map(sample).collect(),
        notes: Vec::new(),
    })
}

/// The columns that name a row's sample and its landmark. Without the first the file is one sample,
/// and without the second a sample's rows are in order.
fn key_columns(table: &Table, coordinates: [usize; 2]) -> Result<(Option<usize>, Option<usize>)> {
    let (names, landmarks) = (table.find(SAMPLE_HEADERS), table.find(LANDMARK_HEADERS));
    let is_other = |column: &usize| {
        !coordinates.contains(column)
            && ![names, landmarks].contains(&Some(*column))
            && !table.header()[*column].is_empty()
    };
    let others: Vec<usize> = (0..table.header().len()).filter(is_other).collect();
    match (names, landmarks, &others[..]) {
        (Some(_), Some(_), _) | (_, _, []) => Ok((names, landmarks)),
        (None, _, &[other]) => Ok((Some(other), landmarks)),
        _ => Err(Error::invalid(
            "call the column of sample names \"name\", and that of landmark numbers \"landmark\"",
        )),
    }
}

/// The rows that share each text of a column, in order of appearance.
fn rows_by_text(
    table: &Table,
    rows: impl Iterator<Item = usize>,
    column: Option<usize>,
) -> Vec<Vec<usize>> {
    let (mut positions, mut groups) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for row in rows {
        let position =
            *positions.entry(column.map(|column| table.text(row, column))).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(row);
    }
    groups
}

/// Each landmark's position: by number if all are numbered, else as in the fullest sample.
fn landmark_places<'a>(
    table: &'a Table,
    samples: &[Vec<usize>],
    column: usize,
) -> HashMap<&'a str, usize> {
    let fullest = samples.iter().rev().max_by_key(|rows| rows.len()).into_iter().flatten().copied();
    // A lone row, such as one of units or totals, must not add a landmark to every sample.
    let others = samples.iter().filter(|rows| rows.len() > 1).flatten().copied();
    let labelled = fullest.chain(others).filter(|&row| !table.text(row, column).is_empty());
    let groups = rows_by_text(table, labelled, Some(column));
    let mut labels: Vec<&str> = groups.iter().map(|rows| table.text(rows[0], column)).collect();
    let number =
        |label: &str| label.trim_start_matches(|c: char| !c.is_ascii_digit()).parse::<u64>().ok();
    let prefix = |label: &'a str| label.trim_end_matches(|c: char| c.is_ascii_digit());
    if labels.iter().all(|label| number(label).is_some() && prefix(label) == prefix(labels[0])) {
        labels.sort_by_key(|label| number(label));
    }
    labels.into_iter().zip(0..).collect()
}
