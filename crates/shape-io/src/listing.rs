//! From the files and folders that a user names to a list of named files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::with_path;
use crate::{Error, Result, limits, list_some};

/// A file, and the name under which it pairs with others and appears in results.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedFile {
    /// The file's name without its extension.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
}

impl NamedFile {
    /// Names the file at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), path }
    }

    /// Whether the extension is one of these, in any letter case.
    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        let own = self.path.extension().unwrap_or_default();
        extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
    }

    /// Refuses files that share a name, since their results would overwrite each other.
    pub fn check_distinct(files: &[Self]) -> Result<()> {
        let mut by_name = BTreeMap::<&str, Vec<_>>::new();
        for file in files {
            by_name.entry(&file.name).or_default().push(file.path.display());
        }
        let doubled: Vec<_> = by_name.into_values().filter(|paths| paths.len() > 1).collect();
        if doubled.is_empty() {
            return Ok(());
        }
        let paths = list_some(doubled.into_iter().flatten());
        Err(Error::invalid(format!("these files share a name, so rename or move some: {paths}")))
    }
}

/// Lists the given files, and in each given folder the files with one of `extensions`.
///
/// Hidden files (`.DS_Store`, `._1.png`) and subfolders are skipped. A folder's files come in
/// natural order, `frame2` before `frame10`. A folder with no such file is an error. Names may
/// repeat: see [`NamedFile::check_distinct`].
pub fn list_files(paths: &[impl AsRef<Path>], extensions: &[&str]) -> Result<Vec<NamedFile>> {
    let mut files = Vec::new();
    for path in paths {
        let path = path.as_ref();
        with_path(path, || {
            if fs::metadata(path)?.is_dir() {
                files.append(&mut list_folder(path, extensions)?);
            } else {
                files.push(NamedFile::new(path));
            }
            limits::check(files.len(), limits::SAMPLES, "files")
        })?;
    }
    Ok(files)
}

fn list_folder(folder: &Path, extensions: &[&str]) -> Result<Vec<NamedFile>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let file = NamedFile::new(entry.path());
        let hidden = file.name.starts_with('.');
        if !hidden && file.has_extension(extensions) && !entry.file_type()?.is_dir() {
            files.push(file);
            limits::check(files.len(), limits::SAMPLES, "files")?;
        }
    }
    if files.is_empty() {
        let wanted = extensions.join(", .");
        return Err(Error::invalid(format!("no .{wanted} file is directly in this folder")));
    }
    files.sort_by_cached_key(|file| (natural_key(&file.name), file.path.clone()));
    Ok(files)
}

/// Sorts as the name would with every run of digits padded to one length.
fn natural_key(name: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(name.len() + 4);
    for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            key.extend([b'0', digits.len().min(255) as u8]);
            key.extend(digits);
        } else {
            key.extend(run);
        }
    }
    key
}
