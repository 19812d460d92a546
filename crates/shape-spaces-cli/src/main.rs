//! The `shape-spaces` command: arguments, progress bars and pages around the libraries.

#[macro_use]
mod console;
mod batch;
mod join;
mod landmarks;
mod output;
mod page;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
    match command {
        Command::Landmarks(command) => landmarks::run(command),
    }
}
