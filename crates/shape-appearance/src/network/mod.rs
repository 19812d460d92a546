//! A small U-Net: its layers, and the passes forward and back.

mod convolution;
mod optimiser;
mod tensor;

use ndarray::{Array2, s};
use rand::Rng;

use convolution::{AddWeightGradient, Convolve, TILE_CHANNELS};
pub(crate) use optimiser::Optimiser;
pub(crate) use tensor::Tensor;

/// Cells along each side of the input and the output.
pub(crate) const CELLS: usize = 48;
/// Values in a cell of the input.
pub(crate) const INPUTS: usize = 18;
/// Values in a cell of the output.
pub(crate) const OUTPUTS: usize = TILE_CHANNELS;
/// Well above the weights that training reaches. It bounds what a stored model may hold.
pub(crate) const LARGEST_WEIGHT: f32 = 8.0;

/// How a layer's input comes from the output of the layer before.
#[derive(Clone, Copy)]
enum Source {
    Same,
    /// At half the side. The layer before must also be the `skip` of a later one.
    Pooled,
    /// At twice the side, added to the output of layer `skip`.
    Enlarged {
        skip: usize,
    },
}

struct Layer {
    source: Source,
    side: usize,
    filter_side: usize,
    inputs: usize,
    outputs: usize,
}

const fn layer(source: Source, side: usize, inputs: usize, outputs: usize) -> Layer {
    Layer { source, side, filter_side: 3, inputs, outputs }
}

/// 33 million multiplications in all. Every layer but the last is rectified.
const LAYERS: [Layer; 12] = [
    layer(Source::Same, CELLS, INPUTS, 16),
    layer(Source::Pooled, CELLS / 2, 16, 32),
    layer(Source::Same, CELLS / 2, 32, 32),
    layer(Source::Pooled, CELLS / 4, 32, 48),
    layer(Source::Same, CELLS / 4, 48, 48),
    layer(Source::Pooled, CELLS / 8, 48, 64),
    layer(Source::Same, CELLS / 8, 64, 64),
    layer(Source::Same, CELLS / 8, 64, 48),
    layer(Source::Enlarged { skip: 4 }, CELLS / 4, 48, 32),
    layer(Source::Enlarged { skip: 2 }, CELLS / 2, 32, 16),
    layer(Source::Enlarged { skip: 0 }, CELLS, 16, 16),
    Layer { filter_side: 1, ..layer(Source::Same, CELLS, 16, OUTPUTS) },
];
const LAST: usize = LAYERS.len() - 1;
/// The layer whose output describes local texture: deep enough to ignore colour, and not so deep
/// that only the outline is left.
const TEXTURE: usize = 2;
/// Cells along each side of [`Weights::texture`], and values in each.
pub(crate) const TEXTURE_SHAPE: (usize, usize) = (LAYERS[TEXTURE].side, LAYERS[TEXTURE].outputs);

impl Layer {
    /// The shape of the weights: see [`Convolve`].
    fn shape(&self) -> (usize, usize) {
        (self.filter_side * self.filter_side * self.inputs + 1, self.outputs)
    }
}

/// A matrix for each layer: the weights, or a gradient by them.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Weights(Vec<Array2<f32>>);

/// A tensor for each layer's output, and one for its input where that is not just the last output.
pub(crate) struct Activations {
    inputs: Vec<Tensor>,
    outputs: Vec<Tensor>,
}

impl Activations {
    pub(crate) fn new() -> Self {
        let input = |(i, layer): (usize, &Layer)| match layer.source {
            Source::Same if i > 0 => Tensor::zeros(0, 0),
            _ => Tensor::zeros(layer.side, layer.inputs),
        };
        Self {
            inputs: LAYERS.iter().enumerate().map(input).collect(),
            outputs: LAYERS.iter().map(|layer| Tensor::zeros(layer.side, layer.outputs)).collect(),
        }
    }

    pub(crate) fn input_mut(&mut self) -> &mut Tensor {
        &mut self.inputs[0]
    }

    pub(crate) fn output(&self) -> &Tensor {
        &self.outputs[LAST]
    }

    pub(crate) fn output_mut(&mut self) -> &mut Tensor {
        &mut self.outputs[LAST]
    }
}

impl Weights {
    pub(crate) fn zeros() -> Self {
        Self(LAYERS.iter().map(|layer| Array2::zeros(layer.shape())).collect())
    }

    /// Uniform weights that keep the size of a signal from layer to layer.
    pub(crate) fn random(random: &mut impl Rng) -> Self {
        let mut weights = Self::zeros();
        for matrix in &mut weights.0 {
            let bound = (4.0 / matrix.nrows() as f32).sqrt();
            matrix.slice_mut(s![..-1, ..]).mapv_inplace(|_| random.random_range(-bound..bound));
        }
        weights
    }

    #[cfg(feature = "serde")]
    pub(crate) fn values(&self) -> impl Iterator<Item = f32> {
        self.0.iter().flatten().copied()
    }

    /// The inverse of [`values`](Self::values), if their number is right.
    #[cfg(feature = "serde")]
    pub(crate) fn from_values(values: &[f32]) -> Option<Self> {
        let mut weights = Self::zeros();
        weights.0.iter_mut().flatten().zip(values).for_each(|(to, from)| *to = *from);
        (weights.values().count() == values.len()).then_some(weights)
    }

    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(|matrix| matrix.fill(0.0));
    }

    /// From the input of `state` to its output.
    pub(crate) fn forward(&self, state: &mut Activations) {
        self.forward_through(LAST, state);
    }

    /// Features of local texture for the input of `state`.
    pub(crate) fn texture<'a>(&self, state: &'a mut Activations) -> &'a Tensor {
        self.forward_through(TEXTURE, state);
        &state.outputs[TEXTURE]
    }

    fn forward_through(&self, last: usize, state: &mut Activations) {
        let arch = pulp::Arch::new();
        for (i, layer) in LAYERS[..=last].iter().enumerate() {
            let (earlier, later) = state.outputs.split_at_mut(i);
            let own = &mut state.inputs[i];
            arch.dispatch(
                #[inline(always)]
                || match layer.source {
                    Source::Same => {}
                    Source::Pooled => own.pool(&earlier[i - 1], 0.25),
                    Source::Enlarged { skip } => {
                        own.values.copy_from_slice(&earlier[skip].values);
                        own.spread(&earlier[i - 1], 1.0);
                    }
                },
            );
            arch.dispatch(Convolve {
                input: if own.side == 0 { &earlier[i - 1] } else { own },
                weights: self.0[i].as_slice().expect("standard layout"),
                filter_side: layer.filter_side,
                floor: if i == LAST { f32::MIN } else { 0.0 },
                output: &mut later[0],
            });
        }
    }

    /// The filters that carry a gradient back through each layer but the first.
    pub(crate) fn adjoint(&self) -> Adjoint {
        let reverse = |(layer, matrix): (&Layer, &Array2<f32>)| {
            let taps = layer.filter_side * layer.filter_side;
            let mut reversed = Array2::zeros((taps * layer.outputs + 1, layer.inputs));
            let to = reversed.axis_chunks_iter_mut(ndarray::Axis(0), layer.outputs);
            for (mut to, tap) in to.zip((0..taps).rev()) {
                to.assign(&matrix.slice(s![tap * layer.inputs..(tap + 1) * layer.inputs, ..]).t());
            }
            reversed
        };
        Adjoint(LAYERS.iter().zip(&self.0).skip(1).map(reverse).collect())
    }
}

/// See [`Weights::adjoint`].
pub(crate) struct Adjoint(Vec<Array2<f32>>);

impl Adjoint {
    /// Adds to `gradient`, given a forward pass and the loss's slope in the output of `slopes`.
    pub(crate) fn backward(
        &self,
        state: &Activations,
        slopes: &mut Activations,
        gradient: &mut Weights,
    ) {
        let arch = pulp::Arch::new();
        for (i, layer) in LAYERS.iter().enumerate().rev() {
            let (earlier, later) = slopes.outputs.split_at_mut(i);
            let (by_output, filter_side) = (&later[0], layer.filter_side);
            let shared_input = state.inputs[i].side == 0;
            arch.dispatch(AddWeightGradient {
                input: if shared_input { &state.outputs[i - 1] } else { &state.inputs[i] },
                by_output,
                filter_side,
                by_weights: gradient.0[i].as_slice_mut().expect("standard layout"),
            });
            if i == 0 {
                break;
            }
            let own = &mut slopes.inputs[i];
            arch.dispatch(Convolve {
                input: by_output,
                weights: self.0[i - 1].as_slice().expect("standard layout"),
                filter_side,
                floor: f32::MIN,
                output: if shared_input { &mut earlier[i - 1] } else { own },
            });
            arch.dispatch(
                #[inline(always)]
                || {
                    match layer.source {
                        Source::Same => {}
                        Source::Pooled => earlier[i - 1].spread(own, 0.25),
                        Source::Enlarged { skip } => {
                            earlier[i - 1].pool(own, 1.0);
                            std::mem::swap(&mut earlier[skip], own);
                        }
                    }
                    let values = &state.outputs[i - 1].values;
                    for (slope, &value) in earlier[i - 1].values.iter_mut().zip(values) {
                        *slope = if value > 0.0 { *slope } else { 0.0 };
                    }
                },
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(2);
        let weights = Weights::random(&mut random);
        let (mut state, mut slopes) = (Activations::new(), Activations::new());
        for row in 0..CELLS {
            state.input_mut().row_mut(row).fill_with(|| random.random_range(-1.0..1.0));
            slopes.output_mut().row_mut(row).fill_with(|| random.random_range(0.0..1.0));
        }
        let loss_slopes = slopes.output().values.clone();
        let mut gradient = Weights::zeros();
        weights.forward(&mut state);
        weights.adjoint().backward(&state, &mut slopes, &mut gradient);

        for (i, slope) in gradient.0.iter().enumerate() {
            // Along the gradient itself, and along an unrelated direction added to it.
            let length = slope.pow2().sum().sqrt();
            let direction = slope.mapv(|s| s / length + random.random_range(-0.01..0.01));
            let mut loss = |step: f32| {
                let mut moved = weights.clone();
                moved.0[i].scaled_add(step, &direction);
                moved.forward(&mut state);
                let terms = state.output().values.iter().zip(&loss_slopes);
                terms.map(|(a, b)| f64::from(a * b)).sum::<f64>()
            };
            let measured = (loss(1e-3) - loss(-1e-3)) / 2e-3;
            let expected = f64::from((slope * &direction).sum());
            assert!((measured / expected - 1.0).abs() < 0.005, "layer {i}: {measured} {expected}");
        }
    }
}
