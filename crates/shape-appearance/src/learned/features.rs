//! What the network sees of a crop, and how its answer maps back to pixels.
//!
//! A cell of the network holds 2 x 2 pixels, which quarters its work and loses nothing.

use ndarray::{Array2, ArrayView2, ArrayView3};

use crate::Window;
use crate::error::{Error, check_channels};
use crate::network::{CELLS, INPUTS, OUTPUTS, Tensor};
use crate::silhouettes::place;

/// Pixels along each side of a crop.
pub(super) const SIDE: usize = 2 * CELLS;
/// How far a crop reaches beyond each side of its box, in box sizes.
const MARGIN: f64 = 0.03;
/// Bins along each axis of the colour histograms.
const BINS: usize = 16;

/// A square crop, row by row.
pub(super) struct Crop {
    /// Red, green and blue, from 0 to 255.
    pub(super) colours: Vec<[f32; 3]>,
    /// The chance of each pixel's being the object, before its colour is seen.
    pub(super) prior: Vec<f32>,
    /// Whether `prior` is a shape fitted to this photo.
    pub(super) fitted: bool,
}

/// The crop for a box.
pub(super) fn window_for(region: &Window) -> Window {
    region.grown(MARGIN).with_samples((SIDE, SIDE))
}

/// The prior that says nothing.
pub(super) fn flat_prior() -> Vec<f32> {
    vec![0.5; SIDE * SIDE]
}

/// A thumbnail of a shape that fills `bounds`, as the prior of the crop `window`.
pub(super) fn placed(thumbnail: ArrayView2<f32>, bounds: &Window, window: &Window) -> Vec<f32> {
    place(thumbnail, bounds, window).expect("a window with area").into_raw_vec_and_offset().0
}

impl Crop {
    pub(super) fn new<T: Copy + Into<f32>>(
        image: ArrayView3<T>,
        window: &Window,
        prior: Vec<f32>,
        fitted: bool,
    ) -> Result<Self, Error> {
        let channels = image.dim().2;
        check_channels(channels)?;
        let pixels = window.crop(image)?;
        if !(pixels.sum() + ndarray::aview1(&prior).sum()).is_finite() {
            return Err(Error::NotFinite("image or its prior"));
        }
        let pixels = pixels.as_slice().expect("standard layout").chunks_exact(channels);
        let colours = pixels.map(|pixel| [pixel[0], pixel[channels / 2], pixel[channels - 1]]);
        Ok(Self { colours: colours.collect(), prior, fitted })
    }

    pub(super) fn mirror(&mut self) {
        self.colours.chunks_mut(SIDE).for_each(<[_]>::reverse);
        self.prior.chunks_mut(SIDE).for_each(<[_]>::reverse);
    }

    /// For each pixel: brightness, two colour differences, and the posterior under this crop's
    /// own histograms. For each cell: the prior, and its kind.
    pub(super) fn encode(&self, input: &mut Tensor) {
        // The square root opens up the shadows.
        let tones: Vec<[f32; 3]> = self
            .colours
            .iter()
            .map(|colour| colour.map(|value| (value.max(0.0) / 255.0).sqrt()))
            .collect();
        let brightness = |[r, g, b]: [f32; 3]| 0.3 * r + 0.5 * g + 0.2 * b;
        let count = tones.len() as f32;
        let mean = tones.iter().map(|&tone| brightness(tone)).sum::<f32>() / count;
        let variance = tones.iter().map(|&t| (brightness(t) - mean).powi(2)).sum::<f32>() / count;
        let gain = 1.0 / (variance.sqrt() + 0.02);
        let features: Vec<[f32; 3]> = tones
            .iter()
            .map(|&[r, g, b]| {
                [brightness([r, g, b]) - mean, 2.5 * (r - g), r + g - 2.0 * b].map(|v| v * gain)
            })
            .collect();
        let posteriors = self.posteriors(&features);
        for row in 0..CELLS {
            for (column, cell) in input.row_mut(row).chunks_exact_mut(INPUTS).enumerate() {
                let pixels = pixels_of(row, column);
                for (values, pixel) in cell.chunks_exact_mut(4).zip(pixels) {
                    values[..3].copy_from_slice(&features[pixel]);
                    values[3] = 2.0 * posteriors[pixel];
                }
                cell[16] = pixels.iter().map(|&pixel| self.prior[pixel] - 0.5).sum();
                cell[17] = if self.fitted { 1.0 } else { -1.0 };
            }
        }
    }

    /// From -1 for a colour seen only outside the prior to 1 for one seen only inside.
    fn posteriors(&self, features: &[[f32; 3]]) -> Vec<f32> {
        let level = |value: f32| ((3.0 * value + BINS as f32 / 2.0) as usize).min(BINS - 1);
        let bin = |&[a, b, c]: &[f32; 3]| (level(a) * BINS + level(b)) * BINS + level(c);
        let bins: Vec<usize> = features.iter().map(bin).collect();
        let mut counts = vec![[0.0_f32; 2]; BINS.pow(3)];
        for (&bin, &prior) in bins.iter().zip(&self.prior) {
            counts[bin][0] += prior * prior;
            counts[bin][1] += (1.0 - prior) * (1.0 - prior);
        }
        let totals = [0, 1].map(|side| counts.iter().map(|count| count[side]).sum::<f32>() + 1.0);
        let posterior = |&bin: &usize| {
            let [inside, outside] = [0, 1].map(|side| counts[bin][side] / totals[side]);
            (inside - outside) / (inside + outside + 1e-3)
        };
        bins.iter().map(posterior).collect()
    }
}

fn pixels_of(row: usize, column: usize) -> [usize; 4] {
    [0, 1, SIDE, SIDE + 1].map(|offset| 2 * row * SIDE + 2 * column + offset)
}

/// The log-odds of each pixel.
pub(super) fn decode(output: &Tensor) -> Array2<f32> {
    Array2::from_shape_fn((SIDE, SIDE), |(row, column)| {
        output.row(row / 2)[column / 2 * OUTPUTS + row % 2 * 2 + column % 2]
    })
}

/// The slope of the cross-entropy between the network's output and the true coverage.
pub(super) fn loss_slopes(output: &Tensor, truth: &[f32], slopes: &mut Tensor) {
    for row in 0..CELLS {
        let cells = slopes.row_mut(row).chunks_exact_mut(OUTPUTS);
        for (column, (slopes, odds)) in cells.zip(output.row(row).chunks(OUTPUTS)).enumerate() {
            for ((slope, odds), pixel) in slopes.iter_mut().zip(odds).zip(pixels_of(row, column)) {
                // The clamp keeps subnormal numbers, which are slow, out of the gradient.
                *slope = 1.0 / (1.0 + (-odds.clamp(-15.0, 15.0)).exp()) - truth[pixel];
            }
        }
    }
}
