//! The `shape-spaces` command: arguments, progress bars and pages around the libraries.

#[macro_use]
mod console;
mod batch;
mod demo;
mod join;
mod landmarks;
mod output;
mod page;
mod pictures;
mod recovery;
mod show;
mod training;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use shape_spaces::io;

/// Every failure ends as one message for the user.
type Error = Box<dyn std::error::Error + Send + Sync>;
type Result<T = ()> = std::result::Result<T, Error>;

/// Learn a shape space from silhouettes or landmarks, and recover shapes and their parameters.
#[derive(Parser)]
#[command(name = "shape-spaces", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Threads to use [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Make data, train on it, segment cluttered photos and write pictures
    Demo(demo::Demo),
    /// Learn a model from masks, with their photos, parameters or solids
    Train(training::Train),
    /// Find the whole silhouette and its parameters in photos
    Segment(recovery::Segment),
    /// Repair masks or probability maps, and find their parameters
    Fit(recovery::Fit),
    /// Print what a model holds, and draw it as a page
    Show(show::Show),
    /// Cross-validate on training files, and name the samples that look wrong
    Evaluate(training::Evaluate),
    /// Separate shape from view in landmark data
    #[command(subcommand)]
    Landmarks(landmarks::Command),
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::error(&error);
            ExitCode::FAILURE
        }
    }
}

fn run(Arguments { command, threads }: Arguments) -> Result {
    /// More threads than any machine has cores only exhaust memory.
    const MOST_THREADS: usize = 1024;
    let threads = threads.map_or(0, |threads| threads.get().min(MOST_THREADS));
    rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global()?;
    command.run()
}

impl Command {
    fn run(self) -> Result {
        match self {
            Self::Demo(demo) => demo.run(),
            Self::Train(train) => train.run(),
            Self::Segment(segment) => segment.run(),
            Self::Fit(fit) => fit.run(),
            Self::Show(show) => show.run(),
            Self::Evaluate(evaluate) => evaluate.run(),
            Self::Landmarks(command) => landmarks::run(command),
        }
    }
}

/// Adds the option that settles a reader's complaint.
fn explain(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::SeveralLabels(_) => format!("{error} with --label").into(),
        _ => error.into(),
    }
}
