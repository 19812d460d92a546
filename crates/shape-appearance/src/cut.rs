//! The cut along edges.

use ndarray::{Array2, ArrayView2, ArrayView3};

use crate::error::{Error, check_size};

/// What a contour costs, in the units of the log-odds.
///
/// Parting two neighbouring pixels whose colours differ by `d` costs
/// `smoothness + edge_weight * exp(-d² / (2 mean(d²)))`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct CutOptions {
    /// The cost everywhere. Default 0.1.
    pub smoothness: f32,
    /// The further cost where the image has no edge. Default 5.
    pub edge_weight: f32,
    /// Solver steps. Evidence spreads by less than a pixel a step. Default 30.
    pub steps: usize,
}

impl Default for CutOptions {
    fn default() -> Self {
        Self { smoothness: 0.1, edge_weight: 5.0, steps: 30 }
    }
}

/// Smooths log-odds within an image's regions, so that their sign is the minimum graph cut.
///
/// The result `u` minimises `½ Σ (u - log_odds)² + Σ cost(i, j) |uᵢ - uⱼ|` over 4-neighbours.
/// The pixels with `u > 0` are then the mask that maximises the log-odds inside it less the cost
/// of its contour. Unlike max-flow, the solver takes the same time on every image and vectorises,
/// and `u` can be interpolated to enlarge the mask.
///
/// # Errors
/// If the arrays are empty, differ in size, or hold a value that is not finite.
pub fn cut(
    image: ArrayView3<f32>,
    log_odds: ArrayView2<f32>,
    options: &CutOptions,
) -> Result<Array2<f32>, Error> {
    let (rows, columns, channels) = image.dim();
    if image.is_empty() {
        return Err(Error::Empty("image"));
    }
    check_size("log-odds map", image.dim(), log_odds.dim())?;
    if !log_odds.sum().is_finite() {
        return Err(Error::NotFinite("log-odds map"));
    }
    if !(image.sum() + options.smoothness + options.edge_weight).is_finite() {
        return Err(Error::NotFinite("image or the cut's cost"));
    }
    let (image, log_odds) = (image.as_standard_layout(), log_odds.as_standard_layout());
    let image = image.as_slice().expect("standard layout");
    let log_odds = log_odds.as_slice().expect("standard layout");
    let smoothed = shape_numerics::vectorised(
        #[inline(always)]
        || {
            let links = match channels {
                3 => links(image, 3, columns, options),
                _ => links(image, channels, columns, options),
            };
            solve(log_odds, links, options.steps)
        },
    );
    Ok(Array2::from_shape_vec((rows, columns), smoothed).expect("one value a pixel"))
}

/// The links from each pixel to the one `offset` further in row-major order.
struct Links {
    offset: usize,
    capacity: Vec<f32>,
    flow: Vec<f32>,
    /// The flow carried on by its momentum, after `offset` zeros for the links that do not exist.
    ahead: Vec<f32>,
}

#[inline(always)]
fn links(image: &[f32], channels: usize, columns: usize, options: &CutOptions) -> [Links; 2] {
    let pixels = image.len() / channels;
    let mut contrasts = [vec![0.0_f32; pixels], vec![0.0; pixels]];
    for (contrast, offset) in contrasts.iter_mut().zip([1, columns]) {
        let neighbours = image[offset * channels..].chunks_exact(channels);
        for ((sum, a), b) in contrast.iter_mut().zip(image.chunks_exact(channels)).zip(neighbours) {
            *sum = a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum();
        }
    }
    let row_ends = (columns - 1..pixels).step_by(columns);
    row_ends.clone().for_each(|end| contrasts[0][end] = 0.0);
    let total: f32 = contrasts.iter().map(|contrast| ndarray::aview1(contrast).sum()).sum();
    let sharpness = pixels as f32 / total.max(1e-12);
    for contrast in &mut contrasts {
        for value in contrast {
            let cost = options.smoothness + options.edge_weight * decay(*value * sharpness);
            *value = cost.max(0.0);
        }
    }
    let [mut across, down] = contrasts;
    row_ends.for_each(|end| across[end] = 0.0);
    [(1, across), (columns, down)].map(|(offset, capacity)| Links {
        offset,
        capacity,
        flow: vec![0.0; pixels],
        ahead: vec![0.0; offset + pixels],
    })
}

/// `exp(-x)` to within 0.02, in operations that vectorise.
#[inline(always)]
fn decay(x: f32) -> f32 {
    (1.0 - x / 16.0).max(0.0).powi(16)
}

/// Accelerated projected gradient on the dual problem, whose unknowns are the flows.
#[inline(always)]
fn solve(log_odds: &[f32], mut links: [Links; 2], steps: usize) -> Vec<f32> {
    /// One over the largest eigenvalue of the grid's Laplacian.
    const RATE: f32 = 1.0 / 8.0;
    let pixels = log_odds.len();
    let mut level = log_odds.to_vec();
    for step in 0..steps {
        let momentum = if step + 1 == steps { 0.0 } else { step as f32 / (step as f32 + 3.0) };
        for Links { offset, capacity, flow, ahead } in &mut links {
            let state = ahead[*offset..].iter_mut().zip(flow).zip(&*capacity);
            for (((ahead, flow), &capacity), (here, there)) in
                state.zip(level.iter().zip(&level[*offset..]))
            {
                let pushed = *ahead + RATE * (there - here);
                let capped = if pushed < capacity { pushed } else { capacity };
                let capped = if capped > -capacity { capped } else { -capacity };
                *ahead = capped + momentum * (capped - *flow);
                *flow = capped;
            }
        }
        let [across, down] = &links;
        let (left, right) = (&across.ahead[..pixels], &across.ahead[1..][..pixels]);
        let (above, below) = (&down.ahead[..pixels], &down.ahead[down.offset..][..pixels]);
        for (i, level) in level[..pixels].iter_mut().enumerate() {
            *level = log_odds[i] + (right[i] - left[i]) + (below[i] - above[i]);
        }
    }
    level
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_sign_is_the_best_of_all_masks() {
        let mut random = rand_pcg::Pcg32::seed_from_u64(1);
        let options = CutOptions { smoothness: 0.2, edge_weight: 1.0, steps: 500 };
        for _ in 0..20 {
            let image = Array3::from_shape_simple_fn((3, 4, 3), || random.random::<f32>());
            let odds = Array2::from_shape_simple_fn((3, 4), || random.random_range(-2.0..2.0));
            let links = links(image.as_slice().unwrap(), 3, 4, &options);
            let gain = |mask: u32| {
                let inside = |i: usize| mask >> i & 1 == 1;
                let mut gain: f32 =
                    (0..12).filter(|&i| inside(i)).map(|i| odds[[i / 4, i % 4]]).sum();
                for Links { offset, capacity, .. } in &links {
                    let parted = (0..12 - offset).filter(|&i| inside(i) != inside(i + offset));
                    gain -= parted.map(|i| capacity[i]).sum::<f32>();
                }
                gain
            };
            let level = cut(image.view(), odds.view(), &options).unwrap();
            let found = level.iter().enumerate().map(|(i, &u)| u32::from(u > 0.0) << i).sum();
            let best = (0..1 << 12).map(gain).fold(f32::MIN, f32::max);
            assert!(gain(found) > best - 1e-3);
        }
    }

    #[test]
    fn the_contour_moves_to_the_edge() {
        let image = Array3::from_shape_fn((20, 30, 1), |(_, c, _)| f32::from(c < 17));
        let odds = Array2::from_shape_fn((20, 30), |(_, c)| (14.5 - c as f32) / 4.0);
        let level = cut(image.view(), odds.view(), &CutOptions::default()).unwrap();
        assert!(level.indexed_iter().all(|((_, c), &u)| (u > 0.0) == (c < 17)));
    }

    #[test]
    fn bad_input_is_refused() {
        let (image, options) = (Array3::zeros((2, 2, 3)), CutOptions::default());
        assert!(cut(image.view(), Array2::zeros((2, 3)).view(), &options).is_err());
        assert!(cut(image.view(), Array2::from_elem((2, 2), f32::NAN).view(), &options).is_err());
    }
}
