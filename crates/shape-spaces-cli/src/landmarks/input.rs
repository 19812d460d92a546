//! Landmark files as samples, and which of them show one specimen.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use clap::Args;
use shape_spaces::io::landmarks::{EXTENSIONS, Format, LandmarkFile, Sample};
use shape_spaces::io::{self, NamedFile};
use shape_spaces::ndarray::{self, Array3, Axis};

use super::note_names;
use crate::{Result, console, join};

/// A sample, and where it came from.
pub(super) struct Entry {
    pub path: PathBuf,
    pub format: Format,
    pub sample: Sample,
}

impl Entry {
    /// An error that names the sample.
    pub(super) fn fault(&self, cause: impl Display) -> crate::Error {
        format!("{}: {}: {cause}", self.path.display(), self.sample.name).into()
    }
}

pub(super) fn list(paths: &[impl AsRef<Path>]) -> Result<Vec<NamedFile>> {
    Ok(io::list_files(paths, EXTENSIONS)?)
}

/// Each sample of the files in order, or what is wrong with it or with its file.
pub(super) fn read(files: &[NamedFile]) -> Vec<Result<Entry>> {
    let mut entries = Vec::new();
    for NamedFile { path, .. } in files {
        match LandmarkFile::read(path) {
            Ok(LandmarkFile { format, samples, notes, .. }) => {
                notes.iter().for_each(|note| console::note(format!("{}: {note}", path.display())));
                entries.extend(
                    samples
                        .into_iter()
                        .map(|sample| Ok(Entry { path: path.clone(), format, sample: sample? })),
                );
            }
            Err(error) => entries.push(Err(error.into())),
        }
    }
    entries
}

/// Prints the errors, and returns the rest with the number of errors.
pub(super) fn usable(entries: impl IntoIterator<Item = Result<Entry>>) -> (Vec<Entry>, usize) {
    let mut failed = 0;
    let mut report = |error: &crate::Error| {
        console::error(error);
        failed += 1;
    };
    let entries =
        entries.into_iter().filter_map(|entry| entry.inspect_err(&mut report).ok()).collect();
    (entries, failed)
}

pub(super) fn names(entries: &[Entry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.sample.name.as_str()).collect()
}

pub(super) fn note_doubled_names(entries: &[Entry]) {
    let mut seen = HashSet::new();
    let doubled: BTreeSet<&str> =
        names(entries).into_iter().filter(|name| !seen.insert(*name)).collect();
    note_names("several samples have each of these names", doubled);
}

/// Samples of one size as `[sample, landmark, xy]`.
pub(super) fn stack<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Result<Array3<f64>> {
    let views: Vec<_> = entries.into_iter().map(|entry| entry.sample.points.view()).collect();
    ndarray::stack(Axis(0), &views)
        .map_err(|_| "the samples differ in their number of landmarks".into())
}

/// Numbers the samples so that those named `NAME@VIEW` share a number if they share a `NAME`.
pub(super) fn by_name(entries: &[Entry]) -> Vec<usize> {
    let mut firsts = HashMap::new();
    let number = |(position, name): (usize, &str)| {
        name.rsplit_once('@').map_or(position, |(specimen, _)| {
            *firsts.entry(specimen.to_owned()).or_insert(position)
        })
    };
    names(entries).into_iter().enumerate().map(number).collect()
}

#[derive(Args, Default)]
pub(super) struct Ties {
    /// Give one shape to all samples named NAME@VIEW that have the same NAME
    #[arg(long, conflicts_with = "specimens")]
    tie: bool,
    /// Give one shape to the samples of each group in this table of name and group
    #[arg(long, value_name = "CSV")]
    pub specimens: Option<PathBuf>,
}

impl Ties {
    pub(super) fn are_given(&self) -> bool {
        self.tie || self.specimens.is_some()
    }

    /// A number for each sample, the same for those of one specimen.
    pub(super) fn labels(&self, entries: &[Entry]) -> Result<Vec<usize>> {
        match &self.specimens {
            Some(path) => join::read_groups(path, &names(entries)),
            None if !self.tie => Ok((0..entries.len()).collect()),
            None if names(entries).iter().any(|name| name.contains('@')) => Ok(by_name(entries)),
            None => {
                Err("--tie needs names such as NAME@VIEW; for other names, give --specimens".into())
            }
        }
    }
}
