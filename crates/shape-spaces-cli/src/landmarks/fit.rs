//! `landmarks fit`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;
use shape_spaces::ModelFile;
use shape_spaces::io::landmarks::{Format, LandmarkWriter, Sample};
use shape_spaces::io::{self, NamedFile, TableWriter};
use shape_spaces::ispm::{Fit, Method, Model};

use super::input::{self, Entry, Ties};
use super::{note_mirrored, note_names, percent, picture};
use crate::batch::{self, Outcome};
use crate::page::{self, Report};
use crate::{Result, console, output};

/// Files held in memory at a time.
const FILES_AT_ONCE: usize = 256;

/// Shape parameters that a card of the report lists.
const LISTED_MODES: usize = 5;

/// A sample is named if its residual is over this share of its radius, and over this many times the
/// model's noise.
const LEAST_MISFIT: f64 = 0.05;
const MISFIT_RATIO: f64 = 4.0;

const FITTED: &str = "fitted.csv";
const RESULTS: &str = "results.csv";
const ALIGNED: &str = "aligned.csv";
const ALIGNED_TPS: &str = "aligned.tps";

#[derive(Args, Default)]
pub(crate) struct Arguments {
    /// A model from `landmarks train`
    pub(super) model: PathBuf,
    /// Wide or long CSV, .pts or .tps files, or folders of them
    #[arg(required = true)]
    pub(super) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) ties: Ties,
    /// Also write report.html, which draws each sample and its fit, the worst first
    #[arg(long)]
    pub(super) report: bool,
    /// The folder for fitted.csv, results.csv and aligned.csv
    #[arg(short, long, value_name = "DIR")]
    pub(super) output: PathBuf,
}

pub(super) fn run(arguments: &Arguments) -> Result {
    let model = Model::load(&arguments.model)?;
    let files = input::list(&arguments.files)?;
    let mut outputs = Outputs::create(&model, arguments, &files)?;
    let mut outcome = Outcome { total: 0, failed: 0 };
    // A specimen's views can be in any of the files.
    let at_once = if arguments.ties.are_given() { usize::MAX } else { FILES_AT_ONCE };
    for files in files.chunks(at_once) {
        let (entries, unread) = input::usable(input::read(files));
        input::note_doubled_names(&entries);
        let tied = fit_tied(&model, &entries, &arguments.ties.labels(&entries)?);
        let fit = |&position: &usize| match tied.get(&position) {
            Some(fit) => Ok(fit.clone()),
            None => model
                .fit_sample(entries[position].sample.points.view())
                .map_err(|error| entries[position].fault(error)),
        };
        let positions: Vec<usize> = (0..entries.len()).collect();
        let done = batch::run("fitting", &positions, fit, |&position, fit| {
            outputs.add(&entries[position], fit)
        })?;
        outcome.total += done.total + unread;
        outcome.failed += done.failed + unread;
    }
    if outcome.failed < outcome.total {
        outputs.finish(&arguments.output)?;
    }
    outcome.into_result()
}

/// The fits of the samples that share their specimen with others, by position.
fn fit_tied(model: &Model, entries: &[Entry], labels: &[usize]) -> HashMap<usize, Fit> {
    let mut groups = HashMap::<usize, Vec<usize>>::new();
    labels
        .iter()
        .enumerate()
        .for_each(|(position, &label)| groups.entry(label).or_default().push(position));
    let fit_group = |mut group: Vec<usize>| {
        // A view that fails alone is left to be named, and does not spoil the others.
        group.retain(|&position| model.fit_sample(entries[position].sample.points.view()).is_ok());
        let views = input::stack(group.iter().map(|&position| &entries[position])).ok()?;
        Some(group.into_iter().zip(model.fit_specimen(views.view()).ok()?))
    };
    groups
        .into_par_iter()
        .map(|(_, group)| group)
        .filter(|group| group.len() > 1)
        .filter_map(fit_group)
        .flatten_iter()
        .collect()
}

struct Outputs<'a> {
    model: &'a Model,
    fitted: LandmarkWriter,
    results: TableWriter,
    aligned: Vec<LandmarkWriter>,
    report: Option<Report>,
    mirrored: Vec<String>,
    misfits: Vec<String>,
    written: usize,
    summed_residual: f64,
}

impl<'a> Outputs<'a> {
    fn create(model: &'a Model, arguments: &Arguments, files: &[NamedFile]) -> Result<Self> {
        let folder = &arguments.output;
        let has_tps = files.iter().any(|file| Format::of_path(&file.path) == Format::Tps);
        let aligned: &[&str] = if has_tps { &[ALIGNED, ALIGNED_TPS] } else { &[ALIGNED] };
        let pages: &[&str] = if arguments.report { &Report::ENTRIES } else { &[] };
        let inputs = files
            .iter()
            .map(|file| &file.path)
            .chain([&arguments.model])
            .chain(&arguments.ties.specimens);
        output::prepare_folder(folder, &[&[FITTED, RESULTS], aligned, pages].concat(), inputs)?;

        let writer = |name: &&str| {
            LandmarkWriter::create(folder.join(name), Format::of_path(name), model.landmarks())
        };
        let shapes = (1..=model.modes()).map(|mode| format!("shape_{mode}"));
        let pose = ["yaw", "pitch", "roll", "size", "residual", "mirrored"].map(String::from);
        Ok(Self {
            model,
            fitted: writer(&FITTED)?,
            results: TableWriter::create(
                folder.join(RESULTS),
                ["name".to_owned()].into_iter().chain(shapes).chain(pose),
            )?,
            aligned: aligned.iter().map(writer).collect::<io::Result<_>>()?,
            report: arguments.report.then(|| Report::new(folder)).transpose()?,
            mirrored: Vec::new(),
            misfits: Vec::new(),
            written: 0,
            summed_residual: 0.0,
        })
    }

    fn add(&mut self, entry: &Entry, fit: Fit) -> Result {
        let name = &entry.sample.name;
        let unknown = if entry.format == Format::Tps { f64::NAN } else { 1.0 };
        let size = fit.pose.size() * entry.sample.scale.unwrap_or(unknown);
        let angles = degrees(self.model, &fit);
        let numbers = fit.shape.iter().copied().chain(angles).chain([
            size,
            100.0 * fit.residual,
            f64::from(fit.pose.is_mirrored()),
        ]);
        numbers.fold(self.results.text(name), |row, number| row.number(number)).end_row()?;

        let mut aligned = Sample::new(name, self.model.aligned(&fit)?);
        aligned.scale = entry.sample.scale.map(|_| size);
        self.aligned.iter_mut().try_for_each(|writer| writer.write(&aligned))?;
        if let Some(report) = &mut self.report {
            report.add(-fit.residual, &card(entry, &fit, angles, size))?;
        }
        if fit.residual > LEAST_MISFIT.max(MISFIT_RATIO * self.model.noise()) {
            self.misfits.push(name.clone());
        } else if fit.pose.is_mirrored() {
            self.mirrored.push(name.clone());
        }
        self.written += 1;
        self.summed_residual += fit.residual;
        Ok(self.fitted.write(&Sample::new(name, fit.points))?)
    }

    fn finish(self, folder: &Path) -> Result {
        self.results.finish()?;
        self.aligned.into_iter().chain([self.fitted]).try_for_each(LandmarkWriter::finish)?;
        note_mirrored(&self.mirrored);
        note_names(
            "these samples fit badly; check that their landmarks are the model's, in its order",
            &self.misfits,
        );
        let residual = percent(self.summed_residual / self.written as f64);
        let summary = format!(
            "Fitted {} samples, with a mean residual of {residual} of the RMS radius.",
            self.written
        );
        say!("{summary}\nWrote {}", folder.display());
        if let Some(report) = self.report {
            let key = "The worst come first. Dark dots are the given landmarks, red lines run to the model's, and blue dots were filled in.";
            say!(
                "Wrote {}",
                report.finish("Landmark fits", &format!("{summary} {key}"))?.display()
            );
        }
        Ok(())
    }
}

/// Yaw, pitch and roll. A flat model knows only the last.
fn degrees(model: &Model, fit: &Fit) -> [f64; 3] {
    let angles = fit.pose.angles();
    let known = if model.method() == Method::Flat { f64::NAN } else { 1.0 };
    [angles.yaw * known, angles.pitch * known, angles.roll].map(f64::to_degrees)
}

fn card(entry: &Entry, fit: &Fit, [yaw, pitch, roll]: [f64; 3], size: f64) -> String {
    let row = |label: &str, value: String| vec![label.to_owned(), value];
    let angle =
        |degrees: f64| if degrees.is_nan() { "-".to_owned() } else { format!("{degrees:.1}°") };
    let mut rows = vec![
        row("residual", percent(fit.residual)),
        row("yaw", angle(yaw)),
        row("pitch", angle(pitch)),
        row("roll", angle(roll)),
        row("size", console::rounded(size)),
        row("mirrored", (if fit.pose.is_mirrored() { "yes" } else { "no" }).to_owned()),
    ];
    rows.extend(
        (1..=LISTED_MODES)
            .zip(&fit.shape)
            .map(|(mode, value)| row(&format!("shape_{mode}"), format!("{value:.2}"))),
    );
    let picture =
        picture::fit(entry.sample.points.view(), fit.points.view(), entry.format == Format::Tps);
    format!(
        "<h2>{}</h2><div class=\"row\">{picture}{}</div>",
        page::escape(&entry.sample.name),
        page::table(rows)
    )
}
