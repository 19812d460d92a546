//! The cosine basis, folded by its symmetry.
//!
//! Even harmonics are symmetric about the middle of the line and odd ones antisymmetric. Replace each
//! mirrored pair of values by their sum (left) and difference (right), and each harmonic needs only one
//! half. On the left half the even harmonics are a cosine basis again, so it folds again. A few folds
//! leave little over a third of the products.

use std::f64::consts::PI;
use std::ops::Range;

use crate::real::Real;

/// The most outputs that the kernel sums at once: with two vectors each, twelve of sixteen registers.
pub(super) const MAX_OUTPUTS: usize = 6;

#[derive(Debug)]
pub(super) struct FoldedBasis<T> {
    pub(super) length: usize,
    /// The length of the part that each fold acts on, the whole line first.
    pub(super) folds: Vec<usize>,
    /// The place of each harmonic when those that need the same part of the line stand together.
    pub(super) places: Vec<usize>,
    /// From a folded line to harmonics in their places.
    pub(super) forward: Vec<Block<T>>,
    /// The transpose of `forward`, the innermost part first.
    pub(super) inverse: Vec<Block<T>>,
}

/// A few outputs, each a weighted sum of the same inputs.
#[derive(Debug)]
pub(super) struct Block<T> {
    pub(super) inputs: Range<usize>,
    pub(super) outputs: Range<usize>,
    /// The length of the folded part whose differences these pixels are, if they are differences.
    pub(super) fold: Option<usize>,
    /// For each input, its weight in each output.
    pub(super) weights: Vec<T>,
}

/// The factor that gives a cosine unit length.
pub(super) fn normalisation(harmonic: usize, length: usize) -> f64 {
    (if harmonic == 0 { 1.0 } else { 2.0 } / length as f64).sqrt()
}

impl<T: Real> FoldedBasis<T> {
    pub(super) fn new(length: usize, harmonics: usize) -> Self {
        // Harmonic k at pixel p is cos(pi k (2p + 1) / 2n): one period of the table, at whole steps.
        let cosines: Vec<f64> =
            (0..4 * length).map(|step| (PI * step as f64 / (2 * length) as f64).cos()).collect();
        let mut basis = Self {
            length,
            folds: Vec::new(),
            places: vec![0; harmonics],
            forward: Vec::new(),
            inverse: Vec::new(),
        };
        let (mut part, mut step) = (length, 1);
        // A part with a middle value folds, but its left half has no symmetry left.
        while part > 1 && part * step == length && harmonics.div_ceil(step) > MAX_OUTPUTS {
            basis.folds.push(part);
            basis.add_group(
                (step..harmonics).step_by(2 * step).collect(),
                part.div_ceil(2)..part,
                &cosines,
            );
            (part, step) = (part.div_ceil(2), 2 * step);
        }
        basis.add_group((0..harmonics).step_by(step).collect(), 0..part, &cosines);
        basis.inverse.reverse();
        basis
    }

    fn add_group(&mut self, harmonics: Vec<usize>, pixels: Range<usize>, cosines: &[f64]) {
        let first = self.forward.last().map_or(0, |block| block.outputs.end);
        let places = first..first + harmonics.len();
        for (place, &harmonic) in places.clone().zip(&harmonics) {
            self.places[harmonic] = place;
        }
        let (length, fold) = (self.length, (pixels.start > 0).then_some(pixels.end));
        let weight = |place: usize, pixel: usize| {
            let harmonic = harmonics[place - first];
            T::of(
                normalisation(harmonic, length)
                    * cosines[harmonic * (2 * pixel + 1) % cosines.len()],
            )
        };
        self.forward.extend(blocks(pixels.clone(), places.clone(), fold, |pixel, place| {
            weight(place, pixel)
        }));
        self.inverse.extend(blocks(places, pixels, fold, weight));
    }
}

/// Splits `outputs` evenly, since a block of one or two would leave the multipliers waiting.
fn blocks<T>(
    inputs: Range<usize>,
    outputs: Range<usize>,
    fold: Option<usize>,
    weight: impl Fn(usize, usize) -> T,
) -> impl Iterator<Item = Block<T>> {
    let count = outputs.len().div_ceil(MAX_OUTPUTS);
    let edge = move |block: usize| outputs.start + block * (outputs.end - outputs.start) / count;
    (0..count).map(move |block| {
        let outputs = edge(block)..edge(block + 1);
        let pairs =
            inputs.clone().flat_map(|input| outputs.clone().map(move |output| (input, output)));
        let weights = pairs.map(|(input, output)| weight(input, output)).collect();
        Block { inputs: inputs.clone(), outputs, fold, weights }
    })
}
