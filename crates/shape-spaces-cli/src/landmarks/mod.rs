//! The `landmarks` commands, and the landmark side of `show`, `evaluate` and `demo`.

mod demo;
mod evaluate;
mod fit;
mod input;
mod picture;
mod show;
mod train;
mod transfer;

use clap::Subcommand;
pub(crate) use demo::demo;
pub(crate) use evaluate::evaluate_files;
pub(crate) use show::show;

use crate::Result;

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
