//! Making sure that no output takes the place of a user's file.

use std::fs;
use std::path::Path;

use shape_spaces::io;

use crate::Result;

/// A hidden file in an output folder that lists the entries that this tool made there.
const LEDGER: &str = ".shape-spaces";

/// Makes `folder` ready to hold `entries`, the names of files and subfolders.
///
/// The results of an earlier run may be replaced. Anything else under those names is refused, as
/// are entries that hold an input.
pub(crate) fn prepare_folder(
    folder: &Path,
    entries: &[&str],
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result {
    let paths: Vec<_> = entries.iter().map(|entry| folder.join(entry)).collect();
    refuse_inputs(&paths, inputs)?;
    let mut ledger = io::read_text(folder.join(LEDGER)).unwrap_or_default();
    for (entry, path) in entries.iter().zip(&paths) {
        if ledger.lines().any(|line| line == *entry) {
            continue;
        }
        let is_empty_folder = fs::read_dir(path).is_ok_and(|mut files| files.next().is_none());
        if path.exists() && !is_empty_folder {
            let path = path.display();
            return Err(format!("{path} is not from an earlier run and would be overwritten; choose another output folder").into());
        }
        ledger.extend([entry, "\n"]);
    }
    Ok(io::write_file(folder.join(LEDGER), ledger)?)
}

/// Checks, before any long work, that the file at `path` can be written and is no input.
pub(crate) fn prepare_file(
    path: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result {
    io::AtomicFile::create(path)?;
    refuse_inputs(&[path], inputs)
}

fn refuse_inputs(
    outputs: &[impl AsRef<Path>],
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result {
    let existing: Vec<_> =
        outputs.iter().filter_map(|path| path.as_ref().canonicalize().ok()).collect();
    if existing.is_empty() {
        return Ok(());
    }
    for input in inputs {
        let input = input.as_ref();
        if input
            .canonicalize()
            .is_ok_and(|real| existing.iter().any(|output| real.starts_with(output)))
        {
            return Err(format!(
                "the output would overwrite the input {}; choose another",
                input.display()
            )
            .into());
        }
    }
    Ok(())
}
