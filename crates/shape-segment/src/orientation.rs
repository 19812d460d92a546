//! Turning and mirroring training masks to match each other.

use std::f64::consts::TAU;

use levelset_dct::Pose;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use shape_numerics::matmul;

use crate::readout::least;

/// A mask is sampled on this many circles around its centroid, in this many directions.
const RINGS: usize = 12;
const DIRECTIONS: usize = 72;

/// The outermost circle, in RMS radii.
const OUTER_RADIUS: f64 = 1.9;

/// Masks are in mixed orientations if matching them leaves less than this share of their variance.
/// Upright shapes too match a little better for a small turn.
const MIXED: f32 = 0.75;

/// The common orientation is sought from this many masks in turn, over this many rounds, on at most
/// this many masks.
const SEEDS: usize = 6;
const ROUNDS: usize = 5;
const SAMPLE: usize = 400;

/// Turns the upright `poses`, whose scales are for a grid of `radius`, so that the masks match.
/// Does so only if they are in mixed orientations or if `always`, and says whether it did.
pub(crate) fn align(masks: &[Array2<bool>], poses: &mut [Pose], radius: f64, always: bool) -> bool {
    let mut polar = Array2::zeros((masks.len(), RINGS * DIRECTIONS));
    for ((mut row, mask), pose) in polar.outer_iter_mut().zip(masks).zip(&*poses) {
        row.assign(&on_circles(mask.view(), pose, radius));
    }
    let sample = polar.slice(s![..;masks.len().div_ceil(SAMPLE), ..]);
    let settled = (0..SEEDS).map(|seed| {
        let start = sample.row(seed * sample.nrows() / SEEDS).to_owned();
        (0..ROUNDS).fold(start, |mean, _| matched_mean(sample, mean.view()))
    });
    let mean = settled.max_by(|a, b| a.dot(a).total_cmp(&b.dot(b))).expect("at least one seed");
    let before = sample.var_axis(Axis(0), 0.0).sum();
    let after = sample.pow2().sum() / sample.nrows() as f32 - mean.dot(&mean);
    if !always && after >= MIXED * before {
        return false;
    }
    // Seen in its commonest orientation, so that most masks stay nearly as they are.
    let mut votes = vec![0.0; 2 * DIRECTIONS];
    misfits(sample, mean.view()).outer_iter().for_each(|row| votes[least(&row.to_vec())] -= 1.0);
    let mean = turned(mean.view(), least(&votes));
    for (pose, misfits) in poses.iter_mut().zip(misfits(polar.view(), mean.view()).outer_iter()) {
        let best = least(&misfits.to_vec());
        (pose.angle, pose.mirrored) =
            ((best % DIRECTIONS) as f64 * TAU / DIRECTIONS as f64, best >= DIRECTIONS);
    }
    true
}

/// The mask on each circle, weighted so that a dot product is an area.
fn on_circles(mask: ArrayView2<'_, bool>, pose: &Pose, radius: f64) -> Array1<f32> {
    Array1::from_shape_fn(RINGS * DIRECTIONS, |index| {
        let ring = ((index / DIRECTIONS) as f64 + 0.5) / RINGS as f64;
        let (sin, cos) = ((index % DIRECTIONS) as f64 * TAU / DIRECTIONS as f64).sin_cos();
        let reach = ring * OUTER_RADIUS * radius * pose.scale;
        let [column, row] = [pose.x + reach * cos, pose.y + reach * sin].map(f64::round);
        let inside =
            row >= 0.0 && column >= 0.0 && mask.get((row as usize, column as usize)) == Some(&true);
        f32::from(inside) * ring.sqrt() as f32
    })
}

/// Where a sample of the aligned shape lies in a mask of the given orientation: a number of
/// directions turned, plus `DIRECTIONS` if mirrored.
fn source(index: usize, orientation: usize) -> usize {
    let direction = index % DIRECTIONS;
    let mirrored =
        if orientation >= DIRECTIONS { 3 * DIRECTIONS / 2 - direction } else { direction };
    index - direction + (mirrored + orientation) % DIRECTIONS
}

fn turned(shape: ArrayView1<'_, f32>, orientation: usize) -> Array1<f32> {
    let mut turned = Array1::zeros(shape.len());
    shape.indexed_iter().for_each(|(index, &value)| turned[source(index, orientation)] = value);
    turned
}

/// Minus the overlap of each mask with `mean` in each orientation.
fn misfits(polar: ArrayView2<'_, f32>, mean: ArrayView1<'_, f32>) -> Array2<f32> {
    let mut all = Array2::zeros((2 * DIRECTIONS, mean.len()));
    all.outer_iter_mut()
        .enumerate()
        .for_each(|(orientation, mut row)| row -= &turned(mean, orientation));
    matmul(polar, all.t())
}

/// The mean of the masks, each in the orientation that best matches `mean`.
fn matched_mean(polar: ArrayView2<'_, f32>, mean: ArrayView1<'_, f32>) -> Array1<f32> {
    let mut sum = Array1::zeros(mean.len());
    for (mask, misfits) in polar.outer_iter().zip(misfits(polar, mean).outer_iter()) {
        let best = least(&misfits.to_vec());
        sum.indexed_iter_mut().for_each(|(index, sum)| *sum += mask[source(index, best)]);
    }
    sum / polar.nrows() as f32
}
