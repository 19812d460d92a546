//! What the user sees in the terminal: results on standard output, all else on standard error.

use std::fmt::Display;
use std::io::Write;
use std::ops::ControlFlow;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use shape_spaces::Progress;

/// Like `println!`, but a closed pipe does not stop the work.
macro_rules! say {
    ($($words:tt)*) => {{
        use std::io::Write as _;
        _ = writeln!(std::io::stdout(), $($words)*);
    }};
}

/// Tells of something that the user may not expect, though the work goes on.
pub(crate) fn note(message: impl Display) {
    _ = writeln!(std::io::stderr(), "note: {message}");
}

pub(crate) fn error(message: impl Display) {
    _ = writeln!(std::io::stderr(), "error: {message}");
}

/// A bar that shows only in a terminal, and goes when it is dropped.
pub(crate) fn progress_bar(stage: &'static str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:28} {bar:30} {pos}/{len}");
    ProgressBar::new(total as u64)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(stage)
        .with_finish(ProgressFinish::AndClear)
}

/// A progress bar as the libraries' callback: pass `&observer()`.
pub(crate) fn observer() -> impl Fn(Progress) -> ControlFlow<()> + Sync {
    let bar = progress_bar("", 0);
    move |progress| {
        if bar.message() != progress.stage {
            bar.set_message(progress.stage);
        }
        bar.set_length(progress.total as u64);
        bar.set_position(progress.done as u64);
        ControlFlow::Continue(())
    }
}

/// Prints rows with their columns lined up: the first to the left, the others to the right.
pub(crate) fn table(rows: &[Vec<String>]) {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max()
    };
    let widths: Vec<_> = (0..).map_while(width).collect();
    for row in rows {
        let cells =
            row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
                0 => format!("{cell:<width$}"),
                _ => format!("  {cell:>width$}"),
            });
        say!("{}", cells.collect::<String>().trim_end());
    }
}

/// A number to about three significant digits, for reading.
pub(crate) fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size @ 1e-4..1e7 => format!("{value:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
        size if size.is_finite() => format!("{value:.2e}"),
        _ => "-".to_owned(),
    }
}
