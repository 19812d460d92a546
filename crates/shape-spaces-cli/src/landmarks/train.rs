//! `landmarks train`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use shape_spaces::affine_multiview::{Error as GeometryError, Extent};
use shape_spaces::ispm::{self, Method, Model, Options, Samples};
use shape_spaces::ndarray::Array3;
use shape_spaces::{ModelFile, io};

use super::input::{self, Entry, Ties};
use super::{note_mirrored, note_names, show};
use crate::batch::Outcome;
use crate::{Result, console, output};

#[derive(Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    pub(super) training: Training,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    pub(super) output: PathBuf,
}

/// What `train` and `evaluate` share.
#[derive(Args, Default)]
pub(super) struct Training {
    /// Wide or long CSV, .pts or .tps files, or folders of them
    #[arg(required = true)]
    pub files: Vec<PathBuf>,
    /// Shape modes to keep [default: chosen from the data]
    #[arg(long, value_name = "K")]
    pub modes: Option<usize>,
    /// The kind of model [default: refined if the view changes, else flat]
    #[arg(long)]
    pub method: Option<MethodName>,
    #[command(flatten)]
    pub ties: Ties,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum MethodName {
    /// Procrustes alignment and PCA, for data with no change of view
    Flat,
    /// A 3D shape model with a camera for each sample
    Refined,
    /// The ISPM as Dias and Buxton train and fit it
    Paper,
}

/// The usable samples of the training files.
pub(super) struct TrainingSet {
    pub entries: Vec<Entry>,
    points: Array3<f64>,
    specimens: Vec<usize>,
    pub outcome: Outcome,
}

impl Training {
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.modes = self.modes;
        options.method = self.method.map(|name| match name {
            MethodName::Flat => Method::Flat,
            MethodName::Refined => Method::Refined,
            MethodName::Paper => Method::Paper,
        });
        options
    }

    /// Reads the files, and names the samples that cannot be used.
    pub(super) fn read(&self, files: &[io::NamedFile]) -> Result<TrainingSet> {
        let entries = input::read(files);
        let mut counts = BTreeMap::<usize, usize>::new();
        entries
            .iter()
            .flatten()
            .for_each(|entry| *counts.entry(entry.sample.points.nrows()).or_default() += 1);
        let usual =
            counts.into_iter().max_by_key(|&(_, samples)| samples).map_or(0, |(count, _)| count);
        let check = |entry: Entry| match (
            entry.sample.points.nrows(),
            Extent::of(entry.sample.points.view()),
        ) {
            (count, _) if count != usual => {
                Err(entry.fault(format!("it has {count} landmarks, and most samples have {usual}")))
            }
            (_, Err(error)) => Err(entry.fault(error)),
            _ => Ok(entry),
        };
        let (entries, failed) =
            input::usable(entries.into_iter().map(|entry| entry.and_then(check)));
        if entries.is_empty() {
            return Err("there is no usable sample".into());
        }
        input::note_doubled_names(&entries);
        let outcome = Outcome { total: entries.len() + failed, failed };
        Ok(TrainingSet {
            points: input::stack(&entries)?,
            specimens: self.ties.labels(&entries)?,
            entries,
            outcome,
        })
    }
}

impl TrainingSet {
    pub(super) fn samples(&self) -> Samples<'_> {
        Samples::new(self.points.view()).with_specimens(&self.specimens)
    }

    /// An error of training in the user's terms.
    pub(super) fn explain(&self, error: ispm::Error) -> crate::Error {
        match error {
            ispm::Error::InSample { sample, cause } => self.entries[sample].fault(cause),
            ispm::Error::Geometry(GeometryError::NoDepth) => {
                format!("{error}; try --method flat").into()
            }
            other => other.into(),
        }
    }
}

pub(super) fn run(Arguments { training, output }: &Arguments) -> Result {
    let files = input::list(&training.files)?;
    output::prepare_file(
        output,
        files.iter().map(|file| &file.path).chain(&training.ties.specimens),
    )?;
    let set = training.read(&files)?;
    let model = Model::fit_with_progress(&set.samples(), &training.options(), &console::observer());
    let model = model.map_err(|error| set.explain(error))?;
    model.save(output)?;
    tell(&model, training, &set.entries, output);
    set.outcome.into_result()
}

fn tell(model: &Model, training: &Training, entries: &[Entry], path: &Path) {
    if training.method.is_none() {
        match model.method() {
            Method::Flat => say!(
                "The samples show no change of view, so the model is flat (--method refined overrides this)."
            ),
            _ => say!(
                "The view changes, so the model separates shape from view (--method flat overrides this)."
            ),
        }
    }
    console::table(&show::facts(model));
    if let Some(asked) = training.modes.filter(|&asked| asked > model.modes()) {
        console::note(format!("the data bears {} modes, not {asked}", model.modes()));
    }
    let left_out = &model.summary().left_out;
    let names = left_out.iter().map(|&sample| &entries[sample].sample.name);
    note_names(
        "these samples are like no view of the others, and were left out; check their landmarks",
        names,
    );
    let is_mirrored = |&sample: &usize| {
        let fit = model.fit_sample(entries[sample].sample.points.view());
        fit.is_ok_and(|fit| fit.pose.is_mirrored()) && !left_out.contains(&sample)
    };
    let mirrored: Vec<usize> = (0..entries.len()).into_par_iter().filter(is_mirrored).collect();
    note_mirrored(mirrored.iter().map(|&sample| &entries[sample].sample.name));
    say!("Wrote {}", path.display());
}
