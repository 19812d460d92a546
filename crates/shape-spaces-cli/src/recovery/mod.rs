//! The commands that use a model: `segment` for photos, and `fit` for masks.

mod card;
mod fit;
mod results;
mod segment;

use std::num::NonZeroUsize;
use std::path::PathBuf;

pub(crate) use card::estimate_text;
use clap::Args;
pub(crate) use fit::Fit;
pub(crate) use segment::Segment;
use shape_spaces::SearchOptions;

/// The options that both commands have.
#[derive(Args)]
struct Shared {
    /// The folder for masks/, results.csv and any solids/
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also write report.html, with each input's contours and hypotheses
    #[arg(long)]
    report: bool,
    /// The most hypotheses for each object [default: 3]
    #[arg(long, value_name = "N")]
    hypotheses: Option<NonZeroUsize>,
}

impl Shared {
    fn search_options(&self) -> SearchOptions {
        let mut options = SearchOptions::default();
        if let Some(hypotheses) = self.hypotheses {
            options.hypotheses = hypotheses.get();
        }
        options
    }
}
