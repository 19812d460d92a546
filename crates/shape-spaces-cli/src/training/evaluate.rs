//! The `evaluate` command: cross-validation on the user's own training files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use shape_spaces::io::{self, MaskSource};
use shape_spaces::{ColumnKind, CrossValidation, CrossValidationOptions, Score, cross_validate};

use super::TrainingFiles;
use crate::console::{self, rounded};
use crate::{Result, join};

#[derive(Args)]
pub(crate) struct Evaluate {
    #[command(flatten)]
    files: TrainingFiles,
    /// The number of folds
    #[arg(long, default_value_t = 5, value_name = "K", value_parser = clap::value_parser!(u16).range(2..))]
    folds: u16,
    /// A table of name and group. Each group, such as one animal or one video, stays in one fold
    #[arg(long, value_name = "CSV")]
    groups: Option<PathBuf>,
}

impl Evaluate {
    pub(crate) fn run(&self) -> Result {
        if self.files.masks.iter().all(|path| holds_landmarks(path)) {
            return crate::landmarks::evaluate_files(
                &self.files.masks,
                self.folds.into(),
                self.groups.as_deref(),
            );
        }
        let set = self.files.read(None)?;
        let names: Vec<_> = set.sources.iter().map(|source| source.name.as_str()).collect();
        let mut options = CrossValidationOptions::default();
        options.folds = self.folds.into();
        options.train = self.files.options();
        options.groups = Some(match &self.groups {
            Some(path) => join::read_groups(path, &names)?,
            // The objects of one image share its light and its background.
            None => {
                let mut first = HashMap::new();
                names
                    .iter()
                    .enumerate()
                    .map(|(row, name)| *first.entry(name).or_insert(row))
                    .collect()
            }
        });
        let result = cross_validate(&set.examples(), &options, &console::observer())
            .map_err(|error| set.locate(error))?;
        print_scores(&result);
        print_suspects(&result, &set.sources);
        Ok(())
    }
}

/// A folder of landmark files may hold their photos too, and a folder of masks may hold a table.
fn holds_landmarks(path: &Path) -> bool {
    let has = |extensions| {
        io::list_files(&[path], extensions).is_ok_and(|files| files[0].has_extension(extensions))
    };
    has(&["pts", "tps"])
        || (has(&["csv", "tsv", "txt"]) && !has(io::IMAGE_EXTENSIONS) && !has(&["json"]))
}

fn print_scores(result: &CrossValidation) {
    let folds = result.fold_of_mask.iter().max().map_or(0, |last| last + 1);
    say!(
        "{} masks in {} groups, held out in {folds} folds\n",
        result.fold_of_mask.len(),
        result.groups
    );
    let header = |title: &str| [title, "model", "nearest mask", "mean"].map(String::from).to_vec();
    let row = |name: &str, score: Score| {
        let figures = [score.model, score.nearest, score.mean].map(rounded);
        std::iter::once(name.to_owned()).chain(figures).collect()
    };
    let mut rows = vec![
        header("IoU, higher is better"),
        row("the model's own shape", result.own_shape),
        row("with a quarter hidden", result.completed),
    ];
    rows.extend(result.from_photo.map(|score| row("from the photo and a box", score)));
    if !result.parameters.is_empty() {
        rows.extend([Vec::new(), header("Mean error, lower is better")]);
    }
    rows.extend(result.parameters.iter().map(|parameter| match parameter.kind {
        ColumnKind::Category => row(&format!("{} (share wrong)", parameter.name), parameter.error),
        _ => row(&parameter.name, parameter.error),
    }));
    console::table(&rows);
}

fn print_suspects(result: &CrossValidation, sources: &[MaskSource]) {
    say!(
        "\n{}",
        if result.suspects.is_empty() {
            "No sample looks wrong."
        } else {
            "These samples look wrong:"
        }
    );
    for suspect in &result.suspects {
        let mut reasons = Vec::new();
        if suspect.odd_shape {
            reasons.push(format!("unlike the other shapes (IoU {:.2})", suspect.overlap));
        }
        if !suspect.odd_parameters.is_empty() {
            reasons.push(format!(
                "its shape does not go with its {}",
                io::list_some(&suspect.odd_parameters)
            ));
        }
        say!("{}: {}", sources[suspect.index], reasons.join("; "));
    }
}
