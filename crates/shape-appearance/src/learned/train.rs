//! The training loop.

use ndarray::Array2;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg32;
use rayon::prelude::*;
use shape_numerics::{Observer, Progress};

use super::example::Example;
use super::{augment, features};
use crate::Error;
use crate::network::{Activations, Optimiser, Weights};

/// Crops in a step. Each worker takes a fixed share, so the thread count does not alter the sums.
const BATCH: usize = 8;
const WORKERS: usize = 4;
/// Other examples, the most alike, that may stand in for an example's fitted shape.
const LOOK_ALIKES: usize = 4;

struct Worker {
    state: Activations,
    slopes: Activations,
    gradient: Weights,
    random: Pcg32,
}

pub(super) fn train(
    examples: &[Example],
    mean_prior: &[f32],
    steps: usize,
    seed: u64,
    observer: Observer,
) -> Result<Weights, Error> {
    let mut random = Pcg32::seed_from_u64(seed);
    let mut weights = Weights::random(&mut random);
    let mut optimiser = Optimiser::new();
    let mut workers = [(); WORKERS].map(|()| Worker {
        state: Activations::new(),
        slopes: Activations::new(),
        gradient: Weights::zeros(),
        random: Pcg32::from_rng(&mut random),
    });
    let look_alikes: Vec<_> =
        (0..examples.len()).into_par_iter().map(|i| look_alikes(examples, i)).collect();
    let mut queue = Vec::new();
    for step in 0..steps {
        while queue.len() < BATCH {
            queue.extend(0..examples.len());
            queue.shuffle(&mut random);
        }
        let batch = queue.split_off(queue.len() - BATCH);
        let adjoint = weights.adjoint();
        workers.par_iter_mut().zip(batch.par_chunks(BATCH / WORKERS)).for_each(
            |(worker, share)| {
                let Worker { state, slopes, gradient, random } = worker;
                gradient.clear();
                for &i in share {
                    let look_alike = look_alikes[i][random.random_range(0..look_alikes[i].len())];
                    let (crop, truth) = augment::draw(&examples[i], mean_prior, look_alike, random);
                    crop.encode(state.input_mut());
                    weights.forward(state);
                    features::loss_slopes(state.output(), &truth, slopes.output_mut());
                    adjoint.backward(state, slopes, gradient);
                }
            },
        );
        let gradients = workers.each_ref().map(|worker| &worker.gradient);
        optimiser.step(&mut weights, &gradients, rate((step as f32 + 0.5) / steps as f32));
        if observer(Progress::new("learning the appearance", step + 1, steps)).is_break() {
            return Err(Error::Cancelled);
        }
    }
    Ok(weights)
}

/// A quick rise, then a straight fall to zero, which averages out the noise of small batches.
fn rate(share_done: f32) -> f32 {
    0.025 * (share_done / 0.03).min(1.0 - share_done)
}

fn look_alikes(examples: &[Example], own: usize) -> Vec<&Array2<f32>> {
    let distance = |other: &Example| {
        let pairs = other.thumbnail.iter().zip(&examples[own].thumbnail);
        pairs.map(|(a, b)| (a - b).abs()).sum::<f32>()
    };
    let mut others: Vec<_> =
        examples.iter().map(|other| (distance(other), &other.thumbnail)).collect();
    others.swap_remove(own);
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    others.into_iter().take(LOOK_ALIKES).map(|(_, thumbnail)| thumbnail).collect()
}
