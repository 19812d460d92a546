//! Which training photos an object resembles, inside its outline as well as along it.

use ndarray::{Array1, Array2, ArrayView2, ArrayView3, Axis, s};

use super::features::{Crop, SIDE, window_for};
use crate::error::{Error, check_size};
use crate::network::{Activations, TEXTURE_SHAPE, Weights};
use crate::{BOX_SLACK, Window};

/// Blocks along each side of the crop over which gradients are pooled.
const GRADIENT_BLOCKS: usize = 8;
/// Directions of a gradient that are told apart.
const DIRECTIONS: usize = 8;
const GRADIENT_LENGTH: usize = GRADIENT_BLOCKS * GRADIENT_BLOCKS * DIRECTIONS;
/// Blocks along each side of the crop over which the network's texture features are pooled.
const TEXTURE_BLOCKS: usize = 6;
/// Values in a descriptor: its gradients, then its texture.
pub(super) const LENGTH: usize =
    GRADIENT_LENGTH + TEXTURE_BLOCKS * TEXTURE_BLOCKS * TEXTURE_SHAPE.1;
/// The byte that stands for a value equal to the root mean square of its part.
const UNIT: f32 = 48.0;
/// A photo's weight is its squared distance to this negative power: 10% further, a seventh.
const SHARPNESS: i32 = 20;

/// A descriptor of each training photo.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Gallery {
    pub(super) descriptors: Array2<u8>,
    /// One over each part's variance among the training photos, so that the parts count equally.
    precisions: [f32; 2],
}

impl Gallery {
    /// From at least one descriptor, a row each.
    pub(super) fn new(descriptors: Array2<u8>) -> Self {
        let variances = descriptors.mapv(f32::from).var_axis(Axis(0), 0.0);
        let (gradients, texture) = variances.view().split_at(Axis(0), GRADIENT_LENGTH);
        Self { descriptors, precisions: [gradients, texture].map(|part| 1.0 / (part.sum() + 1.0)) }
    }

    /// A weight for each training photo. They sum to 1.
    pub(super) fn weights(&self, descriptor: &[u8]) -> Array1<f32> {
        let squared = |a: &[u8], b: &[u8]| {
            a.iter().zip(b).map(|(&a, &b)| (i32::from(a) - i32::from(b)).pow(2)).sum::<i32>() as f32
        };
        let own = descriptor.split_at(GRADIENT_LENGTH);
        let distances = self.descriptors.map_axis(Axis(1), |other| {
            let other = other.as_slice().expect("standard layout").split_at(GRADIENT_LENGTH);
            let [gradients, texture] = self.precisions;
            gradients * squared(own.0, other.0) + texture * squared(own.1, other.1) + 1e-6
        });
        let nearest = distances.fold(f32::MAX, |nearest, &distance| nearest.min(distance));
        let weights = distances.mapv(|distance| (nearest / distance).powi(SHARPNESS));
        &weights / weights.sum()
    }
}

pub(super) fn describe<T: Copy + Into<f32>>(
    network: &Weights,
    image: ArrayView3<T>,
    mask: ArrayView2<bool>,
) -> Result<Vec<u8>, Error> {
    check_size("mask", image.dim(), mask.dim())?;
    let window = window_for(&Window::around(mask).ok_or(Error::Empty("mask"))?.grown(BOX_SLACK));
    let crop = Crop::new(image, &window, window.crop_map(mask)?.into_raw_vec_and_offset().0, true)?;
    let mut state = Activations::new();
    crop.encode(state.input_mut());
    let texture = network.texture(&mut state);

    let (side, channels) = TEXTURE_SHAPE;
    let mut pooled = vec![0.0; LENGTH - GRADIENT_LENGTH];
    for row in 0..side {
        for (column, cell) in texture.row(row).chunks_exact(channels).enumerate() {
            let sums = &mut pooled[block_of([row, column], side, TEXTURE_BLOCKS) * channels..];
            sums.iter_mut().zip(cell).for_each(|(sum, value)| *sum += value);
        }
    }
    Ok(quantised(&gradients(&crop)).chain(quantised(&pooled)).collect())
}

#[inline(always)]
fn block_of([row, column]: [usize; 2], side: usize, blocks: usize) -> usize {
    row * blocks / side * blocks + column * blocks / side
}

/// A histogram of the directions of the brightness gradient in each block.
fn gradients(crop: &Crop) -> Vec<f32> {
    let tones = Array2::from_shape_fn((SIDE, SIDE), |(row, column)| {
        crop.colours[row * SIDE + column].iter().map(|value| value.max(0.0).sqrt()).sum::<f32>()
    });
    let blurred = |map: ArrayView2<f32>| {
        let [above, middle, below] =
            [0, 1, 2].map(|top| map.slice(s![top..top + map.nrows() - 2, ..]));
        (&above + &below + 2.0 * &middle).reversed_axes()
    };
    let tones = blurred(blurred(tones.view()).view());
    let directions: [_; DIRECTIONS] =
        std::array::from_fn(|k| (k as f32 * std::f32::consts::TAU / DIRECTIONS as f32).sin_cos());
    let mut histograms = vec![[0.0; DIRECTIONS]; GRADIENT_BLOCKS * GRADIENT_BLOCKS];
    for row in 1..SIDE - 3 {
        for column in 1..SIDE - 3 {
            let x = tones[[row, column + 1]] - tones[[row, column - 1]];
            let y = tones[[row + 1, column]] - tones[[row - 1, column]];
            // The length times the cube of the cosine to each direction.
            let scale = 1.0 / (x * x + y * y + 1e-6);
            let histogram = &mut histograms[block_of([row + 1, column + 1], SIDE, GRADIENT_BLOCKS)];
            for (sum, (sin, cos)) in histogram.iter_mut().zip(directions) {
                *sum += scale * (x * cos + y * sin).max(0.0).powi(3);
            }
        }
    }
    histograms.into_flattened()
}

/// Square roots, so that no strong edge decides alone, at a fixed length, so that contrast does not.
fn quantised(sums: &[f32]) -> impl Iterator<Item = u8> {
    let mean = sums.iter().sum::<f32>() / sums.len() as f32 + 1e-9;
    sums.iter().map(move |sum| (UNIT * (sum / mean).sqrt() + 0.5) as u8)
}
