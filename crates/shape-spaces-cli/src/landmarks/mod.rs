//! The `landmarks` commands, and the landmark side of `show`, `evaluate` and `demo`.

mod demo;
mod evaluate;
mod fit;
mod input;
mod picture;
mod show;
mod train;
mod transfer;

use std::fmt::Display;

use clap::Subcommand;
pub(crate) use demo::demo;
pub(crate) use evaluate::evaluate_files;
use shape_spaces::io;
pub(crate) use show::show;

use crate::{Result, console};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Learn a model of shape and view from landmark files
    Train(train::Arguments),
    /// Find each sample's shape and view, and fill in its missing landmarks
    Fit(fit::Arguments),
    /// Draw each sample of one file in the view of the matching sample of another
    Transfer(transfer::Arguments),
    /// Cross-validate on the training files, and name the samples that look wrong
    Evaluate(evaluate::Arguments),
}

pub(crate) fn run(command: Command) -> Result {
    match command {
        Command::Train(arguments) => train::run(&arguments),
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Transfer(arguments) => transfer::run(&arguments),
        Command::Evaluate(arguments) => evaluate::run(&arguments),
    }
}

/// A share of the RMS radius, for reading.
fn percent(share: f64) -> String {
    if share.is_finite() { format!("{:.2}%", 100.0 * share) } else { "-".to_owned() }
}

/// Tells of the samples that have something in common, if there are any.
fn note_names(what: &str, names: impl IntoIterator<Item = impl Display>) {
    let names = io::list_some(names);
    if !names.is_empty() {
        console::note(format!("{what}: {names}"));
    }
}

fn note_mirrored(names: impl IntoIterator<Item = impl Display>) {
    note_names(
        "these samples are mirrored or seen from behind, and were turned to match the rest",
        names,
    );
}
