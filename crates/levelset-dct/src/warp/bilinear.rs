//! Bilinear sampling along straight lines.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, s};

use super::Border;
use crate::real::vectorised;

/// Samples whose places are worked out together, in vectors, before their pixels are fetched.
const BATCH: usize = 32;

/// An affine map of `[x, y]` points.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    origin: [f64; 2],
    per_x: [f64; 2],
    per_y: [f64; 2],
}

impl Affine {
    /// The coefficients of `map`, which must be affine.
    pub(super) fn of(map: impl Fn([f64; 2]) -> [f64; 2]) -> Self {
        let origin = map([0.0, 0.0]);
        let [per_x, per_y] =
            [[1.0, 0.0], [0.0, 1.0]].map(map).map(|[x, y]| [x - origin[0], y - origin[1]]);
        Self { origin, per_x, per_y }
    }

    pub(super) fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.origin[axis] + x * self.per_x[axis] + y * self.per_y[axis])
    }

    /// The same map for a crop whose first pixel is at `x, y`.
    pub(super) fn starting_at(self, x: usize, y: usize) -> Self {
        Self { origin: self.apply([x as f64, y as f64]), ..self }
    }

    /// The rows and columns of an array of `shape` within `margin` of the image of a rectangle.
    pub(super) fn footprint(
        &self,
        xs: [f64; 2],
        ys: [f64; 2],
        margin: f64,
        shape: (usize, usize),
    ) -> (Range<usize>, Range<usize>) {
        let corners = [[xs[0], ys[0]], [xs[1], ys[0]], [xs[0], ys[1]], [xs[1], ys[1]]]
            .map(|corner| self.apply(corner));
        let range = |axis: usize, length: usize| {
            let low = corners.iter().fold(f64::INFINITY, |low, corner| low.min(corner[axis]));
            let high = corners.iter().fold(low, |high, corner| high.max(corner[axis]));
            ((low - margin) as usize).min(length)..((high + margin + 1.0) as usize).min(length)
        };
        (range(1, shape.0), range(0, shape.1))
    }
}

/// An array with its border drawn around it, so that sampling only has to clamp.
pub(super) struct Sampler {
    padded: Array2<f32>,
}

impl Sampler {
    pub(super) fn new(source: ArrayView2<'_, f32>, border: Border) -> Self {
        let (rows, columns) = source.dim();
        let fill = if let Border::Constant(value) = border { value } else { 0.0 };
        // One ring of border, and one more row and column for the far neighbours of the ring's own samples.
        let mut padded = Array2::from_elem((rows + 3, columns + 3), fill);
        padded.slice_mut(s![1..=rows, 1..=columns]).assign(&source);
        if border == Border::Nearest {
            for mut line in padded.rows_mut() {
                (line[0], line[columns + 1]) = (line[1], line[columns]);
            }
            for mut line in padded.columns_mut() {
                (line[0], line[rows + 1]) = (line[1], line[rows]);
            }
        }
        Self { padded }
    }

    /// Fills `samples` with the values at the points that `map` gives for one row of pixels.
    pub(super) fn sample_row(&self, map: &Affine, row: usize, samples: &mut [f32]) {
        vectorised(
            #[inline(always)]
            || {
                for (index, samples) in samples.chunks_mut(BATCH).enumerate() {
                    let start = map
                        .apply([(index * BATCH) as f64, row as f64])
                        .map(|place| place as f32 + 1.0);
                    let batch = self.sample_batch(start, map.per_x.map(|step| step as f32));
                    samples.copy_from_slice(&batch[..samples.len()]);
                }
            },
        );
    }

    #[inline(always)]
    fn sample_batch(&self, start: [f32; 2], step: [f32; 2]) -> [f32; BATCH] {
        let (rows, columns) = self.padded.dim();
        let values = self.padded.as_slice().expect("standard layout");
        let (xs, across) = split_places(start[0], step[0], columns - 2);
        let (ys, down) = split_places(start[1], step[1], rows - 2);
        let (mut upper, mut lower) = ([[0.0; 2]; BATCH], [[0.0; 2]; BATCH]);
        for sample in 0..BATCH {
            let at = ys[sample] as usize * columns + xs[sample] as usize;
            let square = &values[at..at + columns + 2];
            upper[sample] = [square[0], square[1]];
            lower[sample] = [square[columns], square[columns + 1]];
        }
        let mut samples = [0.0; BATCH];
        for sample in 0..BATCH {
            let top = upper[sample][0] + across[sample] * (upper[sample][1] - upper[sample][0]);
            let bottom = lower[sample][0] + across[sample] * (lower[sample][1] - lower[sample][0]);
            samples[sample] = top + down[sample] * (bottom - top);
        }
        samples
    }
}

/// The whole and fractional parts of evenly spaced places, clamped to `0..=last`.
#[inline(always)]
fn split_places(start: f32, step: f32, last: usize) -> ([u32; BATCH], [f32; BATCH]) {
    /// Adding this to a smaller whole number leaves it in the low bits. A cast would saturate, which does not vectorise.
    const SHIFT: f32 = (1 << 23) as f32;
    let last = (last as f32).min(SHIFT - 1.0);
    let (mut wholes, mut fractions) = ([0; BATCH], [0.0; BATCH]);
    for sample in 0..BATCH {
        let place = start + sample as f32 * step;
        let place = if place > 0.0 { place } else { 0.0 };
        let place = if place < last { place } else { last };
        wholes[sample] = (place.floor() + SHIFT).to_bits() - SHIFT.to_bits();
        fractions[sample] = place - place.floor();
    }
    (wholes, fractions)
}
