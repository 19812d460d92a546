//! Learning a model from examples.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use gplvm::well_spread_rows;
use hier_infer::{Hierarchy, View};
use levelset_dct::{Descriptor, Frame, FrameOptions, Pose};
use ndarray::{Array2, ArrayView2, ArrayViewMut1, Axis, concatenate, s};
use rayon::prelude::*;

use crate::basis::Basis;
use crate::columns::Codec;
use crate::hold_out::HoldOut;
use crate::masks::Calibration;
use crate::photo::Looks;
use crate::placing::placement;
use crate::readout::{Readout, least, squared_distances};
use crate::scan::Templates;
use crate::solids::SolidCodec;
use crate::{Error, Examples, Model, Observer, Progress, TrainOptions, orientation, unobserved};

/// The most examples that a model keeps. Its size and the cost of a scan grow with them.
const MOST_EXAMPLES: usize = 3000;

/// The leading scores that the latent spaces learn. Ten dimensions explain none beyond these.
const LATENT_SCORES: usize = 48;

/// The leading scores by which examples are told apart when a subset is chosen.
const SPREAD_SCORES: usize = 24;

impl Model {
    /// Learns a model. Some hundreds of masks take a second or two.
    ///
    /// # Errors
    /// A mask is empty or full (see [`Error::example`]), all masks are alike, what goes with them
    /// does not match them, or an option is out of range.
    pub fn fit(examples: &Examples<'_>, options: &TrainOptions) -> Result<Self, Error> {
        Self::fit_with_progress(examples, options, &unobserved)
    }

    /// [`fit`](Self::fit), reporting to an observer that may cancel.
    ///
    /// # Errors
    /// As for `fit`, or [`Error::Cancelled`].
    pub fn fit_with_progress(
        examples: &Examples<'_>,
        options: &TrainOptions,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        examples.check()?;
        if options.latent_examples < 2 {
            return Err(Error::Option("the latent spaces need at least two examples"));
        }
        let (frame, poses, aligned) = place(examples, options)?;
        let descriptor = Descriptor::new(frame)?;
        let coefficients = describe(&descriptor, examples.masks, &poses, observer)?;
        let (basis, scores) = Basis::fit(descriptor, coefficients.view())?;
        drop(coefficients);
        let (columns, solids, targets) = targets(examples, &poses, &frame, scores.view())?;

        report(observer, "choosing examples", 0, 1)?;
        let leading = scores.slice(s![.., ..scores.ncols().min(SPREAD_SCORES)]);
        let joint = concatenate![Axis(1), leading, &targets / (targets.ncols() as f64).sqrt()];
        let joint = joint.as_standard_layout();
        let rows = well_spread_rows(joint.view(), MOST_EXAMPLES.max(options.latent_examples));
        let kept = |all: ArrayView2<'_, f64>| {
            all.select(Axis(0), &rows).as_standard_layout().mapv(|value| value as f32)
        };
        let (scores, targets, joint) =
            (kept(scores.view()), kept(targets.view()), kept(joint.view()));
        let samples = s![..rows.len().min(options.latent_examples), ..];
        let stand_ins = joint
            .outer_iter()
            .map(|row| least(&squared_distances(joint.slice(samples), row)))
            .collect();

        let hierarchy = fit_hierarchy(
            &basis,
            scores.slice(samples),
            targets.slice(samples),
            options,
            observer,
        )?;
        report(observer, "testing on held-out masks", 0, 2)?;
        let hold_out = HoldOut { rows: &rows, given: examples.masks.len() };
        let readout = (!targets.is_empty())
            .then(|| Readout::fit(scores.view(), targets, &hold_out))
            .transpose()?;
        let mut model = Self {
            templates: Templates::fit(&basis, scores.view())?,
            calibration: Calibration::default(),
            looks: Looks::fit(examples, &rows, options, observer)?,
            given: examples.masks.len(),
            basis,
            scores,
            hierarchy,
            stand_ins,
            columns,
            solids,
            readout,
            aligned,
        };
        report(observer, "testing on held-out masks", 1, 2)?;
        model.calibration = Calibration::measure(&model, examples.masks, &poses, &hold_out)?;
        Ok(model)
    }
}

fn report(
    observer: Observer<'_>,
    stage: &'static str,
    done: usize,
    total: usize,
) -> Result<(), Error> {
    observer(Progress::new(stage, done, total)).continue_value().ok_or(Error::Cancelled)
}

/// The grid, each mask's pose, and whether the masks were turned.
fn place(
    examples: &Examples<'_>,
    options: &TrainOptions,
) -> Result<(Frame, Vec<Pose>, bool), Error> {
    let mut framing = FrameOptions::default();
    framing.detail = 0.4;
    framing.max_side = 160;
    let masks: Vec<_> = examples.masks.iter().map(|mask| mask.view()).collect();
    framing.radius = framing.radius_for(&masks);
    let poses: Vec<_> = masks.par_iter().map(|&mask| Pose::of_mask(mask, framing.radius)).collect();
    let poses = poses
        .into_iter()
        .enumerate()
        .map(|(index, pose)| pose.map_err(|cause| Error::in_example(index, cause)));
    let mut poses = poses.collect::<Result<Vec<_>, _>>()?;
    let may_align =
        options.align.unwrap_or(examples.parameters.is_none() && examples.solids.is_none());
    let aligned = may_align
        && orientation::align(examples.masks, &mut poses, framing.radius, options.align.is_some());
    let trimmed: Vec<_> =
        masks.par_iter().zip(&poses).map(|(&mask, pose)| without_specks(mask, pose)).collect();
    let (trimmed, moved): (Vec<_>, Vec<_>) = trimmed.into_iter().unzip();
    let frame = Frame::for_posed_masks(&trimmed, &moved, &framing)?;
    poses.iter_mut().for_each(|pose| pose.scale *= framing.radius / frame.radius);
    Ok((frame, poses, aligned))
}

/// The part of a mask that the grid must hold, and the pose in it. Stray pixels far from the object
/// are cut off, or one of them would double the grid and every cost with it.
fn without_specks<'a>(mask: ArrayView2<'a, bool>, pose: &Pose) -> (ArrayView2<'a, bool>, Pose) {
    /// The share of the area that may be cut off on each side, beyond an empty line.
    const SPECKS: f64 = 0.005;
    let mut counts = [vec![0_u32; mask.nrows()], vec![0; mask.ncols()]];
    for (index, row) in mask.outer_iter().enumerate() {
        counts[0][index] = row.fold(0, |count, &pixel| count + u32::from(pixel));
        ArrayViewMut1::from(&mut counts[1])
            .zip_mut_with(&row, |count, &pixel| *count += u32::from(pixel));
    }
    let spare = (SPECKS * f64::from(counts[0].iter().sum::<u32>())) as u32;
    let cut = |lines: &mut dyn Iterator<Item = &u32>| {
        let passed = lines
            .scan(0, |passed, &count| Some((count, std::mem::replace(passed, *passed + count))));
        let empty = passed
            .enumerate()
            .take_while(|(_, (_, passed))| *passed <= spare)
            .filter(|(_, (count, _))| *count == 0);
        empty.last().map_or(0, |(line, _)| line)
    };
    let [rows, columns] =
        counts.map(|lines| cut(&mut lines.iter())..lines.len() - cut(&mut lines.iter().rev()));
    let moved = Pose { x: pose.x - columns.start as f64, y: pose.y - rows.start as f64, ..*pose };
    (mask.slice_move(s![rows, columns]), moved)
}

/// A row of cosine coefficients for each mask.
fn describe(
    descriptor: &Descriptor,
    masks: &[Array2<bool>],
    poses: &[Pose],
    observer: Observer<'_>,
) -> Result<Array2<f64>, Error> {
    let width = descriptor.frame().harmonics.iter().product();
    let (mut coefficients, done) = (Array2::zeros((masks.len(), width)), AtomicUsize::new(0));
    let rows = coefficients.as_slice_mut().expect("standard layout").par_chunks_mut(width);
    rows.zip(masks).enumerate().try_for_each(|(index, (row, mask))| {
        let described = descriptor
            .describe_at(mask.view(), &poses[index])
            .map_err(|cause| Error::in_example(index, cause))?;
        row.iter_mut()
            .zip(&described.coefficients)
            .for_each(|(wide, &value)| *wide = f64::from(value));
        report(observer, "describing the masks", done.fetch_add(1, Relaxed) + 1, masks.len())
    })?;
    Ok(coefficients)
}

type Targets = (Codec, Option<Arc<SolidCodec>>, Array2<f64>);

/// The codecs, and for each mask a row of its parameters and then its solid's scores.
fn targets(
    examples: &Examples<'_>,
    poses: &[Pose],
    frame: &Frame,
    scores: ArrayView2<'_, f64>,
) -> Result<Targets, Error> {
    let placements: Vec<_> = poses.iter().map(|pose| placement(pose, frame.radius)).collect();
    let (columns, mut targets) = match examples.parameters {
        Some(parameters) => Codec::fit(parameters, &placements, scores)?,
        None => (Codec::default(), Array2::zeros((poses.len(), 0))),
    };
    fill_blanks(&mut targets, scores);
    let Some((meshes, solid_of_mask)) = examples.solids else {
        return Ok((columns, None, targets));
    };
    let (solids, solid_scores) = SolidCodec::fit(meshes)?;
    let targets = concatenate![Axis(1), targets, solid_scores.select(Axis(0), solid_of_mask)];
    Ok((columns, Some(Arc::new(solids)), targets))
}

/// Gives each blank the value of the nearest example that has one: nearest in shape and in the
/// parameters that both have, so that a blank is not filled from another explanation.
fn fill_blanks(targets: &mut Array2<f64>, scores: ArrayView2<'_, f64>) {
    let (given, width) = (targets.clone(), targets.ncols().max(1));
    let leading =
        scores.slice(s![.., ..scores.ncols().min(SPREAD_SCORES)]).mapv(|score| score as f32);
    let rows = targets.as_slice_mut().expect("standard layout").par_chunks_mut(width).enumerate();
    rows.filter(|(_, row)| row.iter().any(|value| value.is_nan())).for_each(|(index, row)| {
        let mut distances = squared_distances(leading.view(), leading.row(index));
        for (distance, other) in distances.iter_mut().zip(given.outer_iter()) {
            // Values drawn at random are a squared distance of 2 apart.
            let gaps = row.iter().zip(other).filter(|(own, _)| !own.is_nan());
            *distance += (gaps
                .map(|(own, other)| if other.is_nan() { 2.0 } else { (own - other).powi(2) })
                .sum::<f64>()
                / width as f64) as f32;
        }
        for (value, column) in
            row.iter_mut().zip(given.columns()).filter(|(value, _)| value.is_nan())
        {
            let filled = column.iter().zip(&distances).filter(|(value, _)| !value.is_nan());
            *value = filled.min_by(|a, b| a.1.total_cmp(b.1)).map_or(0.0, |(&value, _)| value);
        }
    });
}

fn fit_hierarchy(
    basis: &Basis,
    scores: ArrayView2<'_, f32>,
    targets: ArrayView2<'_, f32>,
    options: &TrainOptions,
    observer: Observer<'_>,
) -> Result<Hierarchy, Error> {
    let mut inside = Array2::default((scores.nrows(), basis.frame().rows * basis.frame().columns));
    for (mut row, scores) in inside.outer_iter_mut().zip(scores.outer_iter()) {
        row.assign(&basis.level_set(scores)?.mapv(|level| level > 0.0).flatten());
    }
    let shapes = scores.slice(s![.., ..scores.ncols().min(LATENT_SCORES)]).mapv(f64::from);
    let targets = targets.mapv(f64::from);
    let views = [(&shapes, 1.0), (&targets, 1.0)].into_iter().filter(|(data, _)| !data.is_empty());
    let views = views.map(|(data, weight)| {
        let mut view = View::new(data.view(), weight / data.ncols() as f64);
        view.noise_floor = 1e-3;
        view
    });
    let mut hierarchy = hier_infer::Options::default();
    hierarchy.levels.clone_from(&options.levels);
    hierarchy.iterations = 40;
    let overlaps = shape_similarity::overlaps(inside.view());
    Ok(Hierarchy::fit_with_progress(
        &views.collect::<Vec<_>>(),
        overlaps.view(),
        &hierarchy,
        observer,
    )?)
}
