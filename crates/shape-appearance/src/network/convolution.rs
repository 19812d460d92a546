//! The two kernels that take nearly all of the network's time.
//!
//! With channels last, the pixels under one row of a filter are one run of memory, so both
//! kernels are matrix products that need no unfolded copy of the image. Each keeps a tile of
//! 6 x 16 sums in registers.

use pulp::Simd;

use super::Tensor;

/// Output channels in a tile. Every layer has a multiple of this.
pub(super) const TILE_CHANNELS: usize = 16;
/// Pixels in a tile. Every layer's side is a multiple of this.
const TILE_PIXELS: usize = 6;

/// Runs `$kernel::<S, vectors in a tile's row, ..>`.
macro_rules! with_tile_width {
    ($kernel:ident::<$($rest:tt),*>($($argument:expr),*)) => {
        match S::F32_LANES {
            16 => $kernel::<S, 1, $($rest),*>($($argument),*),
            8 => $kernel::<S, 2, $($rest),*>($($argument),*),
            4 => $kernel::<S, 4, $($rest),*>($($argument),*),
            _ => $kernel::<S, 16, $($rest),*>($($argument),*),
        }
    };
}

/// `output = max(floor, input * filters + bias)`. The weights are a row-major matrix with a column
/// for each output channel, and rows in the order filter row, filter column, input channel; the
/// bias is its last row.
pub(super) struct Convolve<'a> {
    pub(super) input: &'a Tensor,
    pub(super) weights: &'a [f32],
    pub(super) filter_side: usize,
    pub(super) floor: f32,
    pub(super) output: &'a mut Tensor,
}

impl pulp::WithSimd for Convolve<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        with_tile_width!(convolve::<TILE_PIXELS>(simd, self));
    }
}

#[inline(always)]
fn convolve<S: Simd, const V: usize, const P: usize>(simd: S, task: Convolve) {
    let Convolve { input, weights, filter_side, floor, output } = task;
    let (run, inset) = (filter_side * input.channels, 1 - filter_side / 2);
    let tiles = output.channels / TILE_CHANNELS;
    let weights = S::as_simd_f32s(weights).0.as_chunks::<V>().0;
    let (filters, bias) = weights.split_at(filter_side * run * tiles);
    let floor = simd.splat_f32s(floor);
    for tile in 0..tiles {
        for row in 0..input.side {
            for column in (0..input.side).step_by(P) {
                let mut sums = [bias[tile]; P];
                for tap in 0..filter_side {
                    let start = input.offset(row + tap + inset, column + inset);
                    let mut pixels = [&input.values[..run]; P];
                    for (p, pixel) in pixels.iter_mut().enumerate() {
                        *pixel = &input.values[start + p * input.channels..][..run];
                    }
                    let filters = &filters[tap * run * tiles + tile..];
                    for k in 0..run {
                        let filter = filters[k * tiles];
                        for (sums, pixel) in sums.iter_mut().zip(pixels) {
                            accumulate(simd, sums, pixel[k], &filter);
                        }
                    }
                }
                let out = S::as_mut_simd_f32s(output.row_mut(row)).0.as_chunks_mut::<V>().0;
                for (p, sums) in sums.iter().enumerate() {
                    for (out, &sum) in out[(column + p) * tiles + tile].iter_mut().zip(sums) {
                        *out = simd.max_f32s(sum, floor);
                    }
                }
            }
        }
    }
}

/// Adds the loss's gradient by the weights of a [`Convolve`], given that by its output.
pub(super) struct AddWeightGradient<'a> {
    pub(super) input: &'a Tensor,
    pub(super) by_output: &'a Tensor,
    pub(super) filter_side: usize,
    pub(super) by_weights: &'a mut [f32],
}

impl pulp::WithSimd for AddWeightGradient<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        match self.filter_side {
            3 => with_tile_width!(add_weight_gradient::<6>(simd, self)),
            _ => with_tile_width!(add_weight_gradient::<4>(simd, self)),
        }
    }
}

/// `K` weights of a run share a tile, and must divide the run.
#[inline(always)]
fn add_weight_gradient<S: Simd, const V: usize, const K: usize>(simd: S, task: AddWeightGradient) {
    /// Pixels visited for one tile, so that they stay in the first cache for the next.
    const BLOCK_PIXELS: usize = 144;
    let AddWeightGradient { input, by_output, filter_side, by_weights } = task;
    let (run, inset) = (filter_side * input.channels, 1 - filter_side / 2);
    let (side, tiles) = (input.side, by_output.channels / TILE_CHANNELS);
    let by_weights = S::as_mut_simd_f32s(by_weights).0.as_chunks_mut::<V>().0;
    let (by_filters, by_bias) = by_weights.split_at_mut(filter_side * run * tiles);
    let block_rows = BLOCK_PIXELS.div_ceil(side);
    for first_row in (0..side).step_by(block_rows) {
        let rows = first_row..side.min(first_row + block_rows);
        for tile in 0..tiles {
            for first in (0..filter_side * run).step_by(K) {
                let mut sums = [by_bias[tile]; K];
                for (k, sums) in sums.iter_mut().enumerate() {
                    *sums = by_filters[(first + k) * tiles + tile];
                }
                let (tap, within) = (first / run, first % run);
                for row in rows.clone() {
                    let pixels = &input.values[input.offset(row + tap + inset, inset) + within..];
                    let slopes = &S::as_simd_f32s(by_output.row(row)).0.as_chunks::<V>().0[tile..];
                    for column in 0..side {
                        let slope = slopes[column * tiles];
                        let pixel = &pixels[column * input.channels..column * input.channels + K];
                        for (sums, &value) in sums.iter_mut().zip(pixel) {
                            accumulate(simd, sums, value, &slope);
                        }
                    }
                }
                for (k, sums) in sums.iter().enumerate() {
                    by_filters[(first + k) * tiles + tile] = *sums;
                }
            }
            let mut sums = by_bias[tile];
            for row in rows.clone() {
                let slopes = S::as_simd_f32s(by_output.row(row)).0.as_chunks::<V>().0;
                for column in 0..side {
                    accumulate(simd, &mut sums, 1.0, &slopes[column * tiles + tile]);
                }
            }
            by_bias[tile] = sums;
        }
    }
}

#[inline(always)]
fn accumulate<S: Simd, const V: usize>(
    simd: S,
    sums: &mut [S::f32s; V],
    factor: f32,
    values: &[S::f32s; V],
) {
    let factor = simd.splat_f32s(factor);
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum = simd.mul_add_e_f32s(factor, value, *sum);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_gives_the_textbook_sum() {
        let mut input = Tensor::zeros(6, 2);
        for row in 0..6 {
            for (i, value) in input.row_mut(row).iter_mut().enumerate() {
                *value = ((row * 5 + i * i) % 7) as f32 - 3.0;
            }
        }
        let weights: Vec<f32> = (0..19 * 32).map(|i| (i * i % 13) as f32 - 6.0).collect();
        for arch in [pulp::Arch::new(), pulp::Arch::Scalar] {
            let mut output = Tensor::zeros(6, 32);
            let (input, weights) = (&input, &weights[..]);
            arch.dispatch(Convolve {
                input,
                weights,
                filter_side: 3,
                floor: 0.0,
                output: &mut output,
            });
            for (row, column, channel) in ndarray::indices((6, 6, 32)) {
                let products = ndarray::indices((3, 3, 2)).into_iter().map(|(r, c, k)| {
                    input.values[input.offset(row + r, column + c) + k]
                        * weights[((r * 3 + c) * 2 + k) * 32 + channel]
                });
                let expected = (products.sum::<f32>() + weights[18 * 32 + channel]).max(0.0);
                assert_eq!(output.row(row)[column * 32 + channel], expected);
            }
        }
    }
}
