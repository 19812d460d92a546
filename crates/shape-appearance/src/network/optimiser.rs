//! Gradient descent with orthogonalised momentum (Muon).
//!
//! Each layer steps equally far in every direction that its gradient spans. That needs no
//! normalising layers, and suits a budget of a few thousand steps.

use ndarray::{Array2, Zip};
use rayon::prelude::*;

use super::{LARGEST_WEIGHT, Weights};

const MOMENTUM: f32 = 0.9;
/// Holds each layer's singular values below its reciprocal.
const WEIGHT_DECAY: f32 = 0.03;

pub(crate) struct Optimiser {
    velocity: Weights,
}

impl Optimiser {
    pub(crate) fn new() -> Self {
        Self { velocity: Weights::zeros() }
    }

    /// Steps against the sum of `gradients`, by `rate` in the spectral norm.
    pub(crate) fn step(&mut self, weights: &mut Weights, gradients: &[&Weights], rate: f32) {
        let layers = weights.0.par_iter_mut().zip(&mut self.velocity.0).enumerate();
        layers.for_each(|(i, (weights, velocity))| {
            let mut direction = gradients[0].0[i].clone();
            gradients[1..].iter().for_each(|gradient| direction += &gradient.0[i]);
            Zip::from(velocity).and(&mut direction).for_each(|velocity, direction| {
                *velocity = MOMENTUM * *velocity + *direction;
                *direction += MOMENTUM * *velocity;
            });
            Zip::from(weights).and(&orthogonalised(&direction)).for_each(|weight, direction| {
                let moved = *weight - rate * (direction + WEIGHT_DECAY * *weight);
                *weight = moved.clamp(-LARGEST_WEIGHT, LARGEST_WEIGHT);
            });
        });
    }
}

/// A tall matrix with its singular values moved near to 1, by Newton-Schulz steps. The steps are
/// gathered in a small square matrix, so the tall one enters only two products.
fn orthogonalised(matrix: &Array2<f32>) -> Array2<f32> {
    /// The odd quintic that each step applies to the singular values.
    const QUINTIC: [f32; 3] = [3.4445, -4.775, 2.0315];
    const STEPS: usize = 4;
    let mut gram = matrix.t().dot(matrix);
    // At least the square of the largest singular value.
    let bound = gram.iter().map(|&g| f64::from(g).powi(2)).sum::<f64>().sqrt().max(1e-20) as f32;
    gram /= bound;
    let mut gathered = Array2::eye(gram.nrows()) / bound.sqrt();
    for step in 1..=STEPS {
        let mut factor = gram.dot(&gram) * QUINTIC[2];
        factor.scaled_add(QUINTIC[1], &gram);
        factor.diag_mut().mapv_inplace(|value| value + QUINTIC[0]);
        gathered = gathered.dot(&factor);
        if step < STEPS {
            gram = factor.dot(&gram).dot(&factor);
        }
    }
    matrix.dot(&gathered)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn unequal_directions_come_out_alike() {
        // Orthogonal columns of length 50 and 1.
        let result = orthogonalised(&array![[30.0, 0.8], [40.0, -0.6], [0.0, 0.0]]);
        let gram = result.t().dot(&result);
        assert!(gram.diag().iter().all(|square| (0.4..1.5).contains(square)), "{gram}");
        assert!(gram[[0, 1]].abs() < 1e-3 && result[[0, 0]] > 0.0 && result[[0, 1]] > 0.0);
        assert_eq!(orthogonalised(&Array2::zeros((3, 2))), Array2::<f32>::zeros((3, 2)));
    }
}
