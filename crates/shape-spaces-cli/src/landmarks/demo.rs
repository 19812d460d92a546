//! The demo's turning head: the commands, on landmarks whose truth is known.

use std::path::Path;

use shape_spaces::affine_multiview::{Extent, Similarity};
use shape_spaces::io::Table;
use shape_spaces::io::landmarks::{Format, LandmarkFile, LandmarkWriter, Sample};
use shape_spaces::ndarray::{Array2, Array3, s};
use shape_synth::heads::{Head, LANDMARKS, observe};

use super::train::Training;
use super::{fit, percent, show, train, transfer};
use crate::{Result, output};

const TRAINING_HEADS: usize = 300;
const TEST_HEADS: usize = 40;

/// A head is some 200 pixels wide, and its landmarks are off by about half a pixel.
const PIXELS_A_UNIT: f64 = 100.0;
const NOISE: f64 = 0.004;

/// Landmarks that each test head lacks.
const GAP: usize = 3;

const ENTRIES: [&str; 7] =
    ["train.csv", "test.csv", "views.csv", "head.model", "modes.html", "fit", "transfer.csv"];

/// Trains on turning heads under `folder/head`, fits and transfers others, and prints the errors.
pub(crate) fn demo(folder: &Path) -> Result {
    let folder = folder.join("head");
    output::prepare_folder(&folder, &ENTRIES, [""; 0])?;
    let [training, test, views, model, page, fits, moved] = ENTRIES.map(|entry| folder.join(entry));
    let (heads, others) = (Head::random(TEST_HEADS, 2), Head::random(TEST_HEADS, 3));
    let mut gapped = observe(&heads, NOISE, 5);
    for head in 0..TEST_HEADS {
        let first = head * GAP % (LANDMARKS - GAP);
        gapped.slice_mut(s![head, first..first + GAP, ..]).fill(f64::NAN);
    }
    write(&training, "train", observe(&Head::random(TRAINING_HEADS, 1), NOISE, 4))?;
    write(&test, "head", gapped)?;
    write(&views, "view", observe(&others, NOISE, 6))?;

    say!(
        "\nA turning head: {TRAINING_HEADS} sets of landmarks, each with its own expression and view."
    );
    let training = Training { files: vec![training], ..Training::default() };
    train::run(&train::Arguments { training, output: model.clone() })?;
    show::write_page(&model, &page)?;
    let (files, output) = (vec![test.clone()], fits.clone());
    fit::run(&fit::Arguments {
        model: model.clone(),
        files,
        report: true,
        output,
        ..Default::default()
    })?;
    transfer::run(&transfer::Arguments { model, shapes: test, views, output: moved.clone() })?;

    say!(
        "Yaw of the {TEST_HEADS} unseen heads: off by {:.2}° on average.",
        yaw_error(&fits.join("results.csv"), &heads)?
    );
    let truths = heads
        .iter()
        .zip(others)
        .map(|(head, view)| Head { expression: head.expression, ..view }.landmarks());
    say!(
        "Their expressions in other heads' views: off by {} of the RMS radius.",
        percent(mean_error(&moved, truths)?)
    );
    Ok(())
}

fn write(path: &Path, prefix: &str, views: Array3<f64>) -> Result {
    let mut writer = LandmarkWriter::create(path, Format::Wide, LANDMARKS)?;
    for (number, view) in (1..).zip(views.outer_iter()) {
        let pixels = view.mapv(|value| ((value + 2.0) * PIXELS_A_UNIT * 100.0).round() / 100.0);
        writer.write(&Sample::new(format!("{prefix}-{number}"), pixels))?;
    }
    Ok(writer.finish()?)
}

/// The mean error in degrees, but for one offset: the model's zero is the mean training view.
fn yaw_error(results: &Path, heads: &[Head]) -> Result<f64> {
    let table = Table::read(results)?;
    let column = table.find(&["yaw"]).ok_or("the results have no yaw")?;
    let error =
        |(row, head): (usize, &Head)| Ok(table.number(row, column)?.unwrap_or(f64::NAN) - head.yaw);
    let errors: Vec<f64> = heads.iter().enumerate().map(error).collect::<Result<_>>()?;
    let offset = errors.iter().sum::<f64>() / errors.len() as f64;
    Ok(errors.iter().map(|error| (error - offset).abs()).sum::<f64>() / errors.len() as f64)
}

/// The mean RMS distance of a file's samples from the true ones, after the best similarity.
fn mean_error(path: &Path, truths: impl Iterator<Item = Array2<f64>>) -> Result<f64> {
    let mut sum = 0.0;
    for (sample, truth) in LandmarkFile::read(path)?.samples.into_iter().zip(truths) {
        let found = sample?.points;
        let misses = Similarity::between(found.view(), truth.view())?.apply(found.view()) - &truth;
        sum += (misses.pow2().sum() / LANDMARKS as f64).sqrt() / Extent::of(truth.view())?.radius;
    }
    Ok(sum / TEST_HEADS as f64)
}
