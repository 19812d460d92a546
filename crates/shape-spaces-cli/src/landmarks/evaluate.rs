//! `landmarks evaluate`.

use std::path::{Path, PathBuf};

use clap::Args;
use shape_spaces::ispm::{Errors, Method, Validation, ValidationOptions, cross_validate};

use super::input::{self, Entry};
use super::train::Training;
use super::{note_mirrored, percent};
use crate::{Result, console, join};

/// Suspect samples that are listed.
const LISTED: usize = 20;

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    training: Training,
    /// How many parts to split the samples into
    #[arg(long, default_value_t = ValidationOptions::default().folds, value_name = "N")]
    folds: usize,
    /// A table of name and group; each group stays in one fold [default: samples named NAME@VIEW, by NAME]
    #[arg(long, value_name = "CSV")]
    groups: Option<PathBuf>,
}

/// Cross-validates the default model of these files.
pub(crate) fn evaluate_files(files: &[PathBuf], folds: usize, groups: Option<&Path>) -> Result {
    let training = Training { files: files.to_vec(), ..Training::default() };
    run(&Arguments { training, folds, groups: groups.map(Path::to_owned) })
}

pub(super) fn run(Arguments { training, folds, groups }: &Arguments) -> Result {
    let set = training.read(&input::list(&training.files)?)?;
    let groups = match groups {
        Some(path) => join::read_groups(path, &input::names(&set.entries))?,
        None => input::by_name(&set.entries),
    };
    let mut options = ValidationOptions::default().with_groups(&groups);
    (options.train, options.folds) = (training.options(), *folds);
    let validation = cross_validate(&set.samples(), &options, &console::observer())
        .map_err(|error| set.explain(error))?;
    tell_errors(&validation);
    tell_suspects(&validation, &set.entries);
    set.outcome.into_result()
}

fn tell_errors(validation: &Validation) {
    let (model, samples) = (&validation.model, &validation.samples);
    let folds = samples.iter().map(|sample| sample.fold + 1).max().unwrap_or(0);
    say!(
        "Held-out landmark error of {} samples in {folds} folds, as a share of the RMS radius:",
        samples.len()
    );
    let row = |label: &str, errors: Errors| {
        vec![label.to_owned(), percent(errors.fit), percent(errors.hidden)]
    };
    let mut rows = vec![
        ["", "all given", "hidden quarter"].map(String::from).to_vec(),
        row(
            &format!("{} model, {} modes", model.method(), model.modes()),
            validation.mean(|sample| sample.model),
        ),
    ];
    if model.method() != Method::Flat {
        rows.push(row("flat model, 4 modes more", validation.mean(|sample| sample.flat)));
    }
    rows.push(row("mean shape", validation.mean(|sample| sample.mean_shape)));
    console::table(&rows);
}

fn tell_suspects(validation: &Validation, entries: &[Entry]) {
    let names = input::names(entries);
    note_mirrored(
        names
            .iter()
            .zip(&validation.samples)
            .filter(|(_, sample)| sample.mirrored)
            .map(|(name, _)| name),
    );
    let suspects = validation.suspects();
    if suspects.is_empty() {
        return say!("No sample looks wrong.");
    }
    say!(
        "{} of the samples look wrong, with over three times the median error. The worst:",
        suspects.len()
    );
    let row = |&suspect: &usize| {
        let sample = &validation.samples[suspect];
        vec![
            names[suspect].to_owned(),
            percent(sample.model.fit),
            format!("x{0},y{0}", sample.worst_landmark),
        ]
    };
    let header = ["name", "error", "worst landmark"].map(String::from).to_vec();
    console::table(
        &[header].into_iter().chain(suspects.iter().take(LISTED).map(row)).collect::<Vec<_>>(),
    );
}
