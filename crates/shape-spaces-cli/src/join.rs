//! Finding the one partner of each name, and listing all that do not pair.

use std::path::Path;

use shape_spaces::io::{self, Table};

use crate::{Result, console};

/// For each name, the index of its one partner among `candidates`, which are the `what`s of `origin`.
///
/// Names without a partner, or with several, are an error. Candidates left over get a note.
pub(crate) fn one_each(
    names: &[impl AsRef<str>],
    candidates: &[impl AsRef<str>],
    what: &str,
    origin: &Path,
) -> Result<Vec<usize>> {
    let pairing = io::pair_names(names, candidates);
    let with = |is_faulty: fn(usize) -> bool| {
        let faulty =
            names.iter().zip(&pairing.partners).filter(|(_, partners)| is_faulty(partners.len()));
        io::list_some(faulty.map(|(name, _)| name.as_ref()))
    };
    let (missing, doubled) = (with(|count| count == 0), with(|count| count > 1));
    let unused = io::list_some(pairing.unused.iter().map(|&index| candidates[index].as_ref()));
    let lists = [
        (format!("no {what} for"), missing),
        (format!("more than one {what} for"), doubled),
        (format!("no input for the {what} named"), unused),
    ];
    let faults: Vec<_> = lists
        .iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(fault, list)| format!("{fault} {list}"))
        .collect();
    let message = format!("{}: {}", origin.display(), faults.join("; "));
    if pairing.partners.iter().any(|partners| partners.len() != 1) {
        return Err(message.into());
    }
    if !pairing.unused.is_empty() {
        console::note(message);
    }
    Ok(pairing.partners.concat())
}

/// A number for each name, shared by the names that the table at `path` puts in one group.
///
/// The group is in the column `group`, or the only one beside the names. A blank is a group by itself.
pub(crate) fn read_groups(path: &Path, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
    let table = Table::read(path)?;
    let name_column = table.name_column();
    let only_other = (table.header().len() == 2).then(|| 1 - name_column);
    let column = table
        .find(&["group"])
        .or(only_other)
        .ok_or_else(|| format!("{}: no column is named group", path.display()))?;
    let rows = one_each(names, &table.texts(name_column), "row", path)?;
    let mut first_rows = std::collections::HashMap::new();
    let group = |row| match table.text(row, column) {
        "" => row,
        group => *first_rows.entry(group).or_insert(row),
    };
    Ok(rows.into_iter().map(group).collect())
}
