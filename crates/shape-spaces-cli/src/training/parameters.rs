//! The table of parameters, with its rows in the order of the masks.

use std::collections::BTreeMap;
use std::path::Path;

use clap::ValueEnum;
use shape_spaces::io::{self, Column, MaskSource, Table};
use shape_spaces::{ColumnKind, Model, Parameters};

use crate::{Result, join};

/// [`ColumnKind`] as the command line spells it.
#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Number,
    Degrees,
    Radians,
    Category,
    Length,
    Area,
    X,
    Y,
    Ignore,
}

/// Reads `COLUMN=KIND`.
pub(super) fn parse_kind(text: &str) -> std::result::Result<(String, ColumnKind), String> {
    let choices = Kind::value_variants()
        .iter()
        .filter_map(|kind| Some(kind.to_possible_value()?.get_name().to_owned()));
    let parsed = text
        .rsplit_once('=')
        .and_then(|(name, kind)| Some((name, Kind::from_str(kind, true).ok()?)));
    let (name, kind) = parsed
        .ok_or_else(|| format!("write COLUMN=KIND, with one of {}", io::list_some(choices)))?;
    let kind = match kind {
        Kind::Number => ColumnKind::Number,
        Kind::Degrees => ColumnKind::Degrees,
        Kind::Radians => ColumnKind::Radians,
        Kind::Category => ColumnKind::Category,
        Kind::Length => ColumnKind::Length,
        Kind::Area => ColumnKind::Area,
        Kind::X => ColumnKind::ImageX,
        Kind::Y => ColumnKind::ImageY,
        Kind::Ignore => ColumnKind::LeftOut,
    };
    Ok((name.to_owned(), kind))
}

pub(super) fn read(
    path: &Path,
    masks: &[MaskSource],
    kinds: &[(String, ColumnKind)],
) -> Result<Parameters> {
    let table = Table::read(path)?;
    let name_column = table.name_column();
    let has_several = masks.iter().any(|mask| mask.object > 1);
    let object_column = table.find(&["object"]).filter(|_| has_several);
    if has_several && object_column.is_none() {
        return Err(format!(
            "{}: some images hold several objects, so a column `object` must number them from 1",
            path.display()
        )
        .into());
    }
    // The object's number goes first, so that extensions and suffixes stay at the end.
    let key = |name: &str, object: &str| match object {
        "1" | "" => name.to_owned(),
        _ => format!("object {object} of {}", name.rsplit(['/', '\\']).next().unwrap_or(name)),
    };
    let row_key = |row| {
        key(
            table.text(row, name_column),
            object_column.map_or("", |column| table.text(row, column)),
        )
    };
    let names: Vec<_> =
        masks.iter().map(|mask| key(&mask.name, &mask.object.to_string())).collect();
    let rows = join::one_each(&names, &Vec::from_iter((0..table.len()).map(row_key)), "row", path)?;

    let mut parameters = Parameters::new();
    let is_parameter =
        |&(column, _): &(usize, _)| column != name_column && Some(column) != object_column;
    for (column, name) in table.header().iter().enumerate().filter(is_parameter) {
        let kind = kinds.iter().rfind(|(own, _)| own == name).map(|(_, kind)| *kind);
        let values = match kind {
            Some(ColumnKind::Category | ColumnKind::LeftOut) => Column::Text(table.labels(column)),
            _ if name.is_empty() => continue,
            _ => table.column(column).map_err(|error| {
                format!("{error}; correct it, or pass --kind \"{name}=category\" or =ignore")
            })?,
        };
        parameters = match values {
            Column::Numbers(values) => {
                parameters.with_numbers(name, rows.iter().map(|&row| values[row]))
            }
            Column::Text(values) => {
                parameters.with_text(name, rows.iter().map(|&row| values[row].as_deref()))
            }
        };
    }
    if parameters == Parameters::new() {
        return Err(format!("{}: no column of parameters beside the names", path.display()).into());
    }
    Ok(kinds
        .iter()
        .try_fold(parameters, |parameters, (name, kind)| parameters.with_kind(name, *kind))?)
}

/// How the model took each column: a line for each kind.
pub(crate) fn describe(model: &Model) -> Vec<String> {
    let mut by_kind = BTreeMap::<_, Vec<_>>::new();
    for column in model.parameter_columns() {
        let mut text = column.name.clone();
        if !column.labels.is_empty() {
            text += &format!(" ({})", io::list_some(&column.labels));
        }
        if column.blanks > 0 {
            text += &format!(" [{} blank]", column.blanks);
        }
        by_kind.entry(column.kind.to_string()).or_default().push(text);
    }
    for name in model.left_out_parameters() {
        by_kind.entry(ColumnKind::LeftOut.to_string()).or_default().push(name.clone());
    }
    by_kind.into_iter().map(|(kind, names)| format!("{kind}: {}", names.join(", "))).collect()
}
