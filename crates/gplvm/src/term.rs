//! One view's part in training: its likelihood as a function of the optimiser's variables.

use ndarray::{Array1, Array2, ArrayView2, Axis};

use crate::error::check_positive;
use crate::gp::LEAST_NOISE_RATIO;
use crate::hyperparameters::{per_dimension, tie_slopes};
use crate::likelihood::{Likelihood, Setting};
use crate::{Error, View, well_spread_rows};

/// The noise ratio at the start: enough to smooth the cost while the latents find their order.
const STARTING_NOISE: f64 = 0.1;
/// How far the logarithm of a latent length scale moves freely.
const TETHER_LENGTH: f64 = 2.0;
/// With fixed inputs the cost curves some thirty times more in a length scale than in the noise.
const REGRESSION_PACE: Pace = Pace { length: 0.3, noise: 1.5 };

/// The change in a log hyperparameter for a unit change in its variable.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) length: f64,
    pub(crate) noise: f64,
}

/// One view's likelihood, and where its own parameters start. Its variables are the changes in the
/// log length scales, in the log of the noise ratio's excess over the floor, and in the inducing points.
#[derive(Debug)]
pub(crate) struct Term {
    pub(crate) likelihood: Likelihood,
    pub(crate) length_scales: Vec<f64>,
    pub(crate) noise_excess: f64,
    pub(crate) weight: f64,
    noise_floor: f64,
    inducing: Array2<f64>,
    pub(crate) pace: Pace,
}

impl Term {
    /// `view` has been checked, and has as many rows as `inputs`.
    pub(crate) fn new(
        view: &View<'_>,
        inputs: ArrayView2<'_, f64>,
        length_scales: Vec<f64>,
        inducing_points: Option<usize>,
    ) -> Result<Self, Error> {
        check_positive("the noise floor", view.noise_floor)?;
        let chosen = match inducing_points {
            Some(count) if count < inputs.nrows() => {
                check_positive("the number of inducing points", count as f64)?;
                if count > crate::MAX_EXACT_ROWS {
                    return Err(Error::TooManyRows(count));
                }
                well_spread_rows(
                    (&inputs / &per_dimension(&length_scales, inputs.ncols())).view(),
                    count,
                )
            }
            _ => Vec::new(),
        };
        Ok(Self {
            likelihood: Likelihood::with_inducing(view.data, chosen.len())?,
            length_scales,
            noise_excess: STARTING_NOISE,
            weight: view.weight,
            noise_floor: view.noise_floor.max(LEAST_NOISE_RATIO),
            inducing: inputs.select(Axis(0), &chosen),
            pace: REGRESSION_PACE,
        })
    }

    /// The term's part in the sum. A constant view says nothing about the inputs.
    pub(crate) fn influence(&self) -> f64 {
        if self.likelihood.is_constant() {
            0.0
        } else {
            self.weight * self.likelihood.outputs() as f64
        }
    }

    pub(crate) fn variables(&self) -> usize {
        self.length_scales.len() + 1 + self.inducing.len()
    }

    pub(crate) fn length_scales_at(&self, variables: &[f64]) -> Vec<f64> {
        let changes = self.length_scales.iter().zip(variables);
        changes.map(|(start, change)| start * (self.pace.length * change).exp()).collect()
    }

    /// The move of an inducing point for a unit change in its variable.
    fn inducing_pace(&self) -> Array1<f64> {
        per_dimension(&self.length_scales, self.inducing.ncols())
    }

    /// The cost before any variable has moved, at the best signal variance.
    pub(crate) fn starting_cost(&mut self, inputs: ArrayView2<'_, f64>) -> Result<f64, Error> {
        let factorised = self.likelihood.factorise(&self.start(inputs))?;
        Ok(self.likelihood.cost(factorised, self.likelihood.best_variance(factorised)))
    }

    /// The setting before any variable has moved.
    pub(crate) fn start<'a>(&self, inputs: ArrayView2<'a, f64>) -> Setting<'a> {
        self.setting(inputs, &vec![0.0; self.variables()])
    }

    pub(crate) fn setting<'a>(
        &self,
        inputs: ArrayView2<'a, f64>,
        variables: &[f64],
    ) -> Setting<'a> {
        let (noise, moves) =
            (variables[self.length_scales.len()], &variables[self.length_scales.len() + 1..]);
        Setting {
            inputs,
            inducing: &as_matrix(moves, inputs.ncols()) * &self.inducing_pace() + &self.inducing,
            length_scales: per_dimension(&self.length_scales_at(variables), inputs.ncols()),
            noise_ratio: self.noise_floor + self.noise_excess * (self.pace.noise * noise).exp(),
        }
    }

    /// A penalty on length scales that stray far from their start; its gradient is added to
    /// `slopes`. The likelihood is flat at both extremes, so a light view that the others' steps
    /// carried there would never return. A lone view feels none: its latents can rescale.
    pub(crate) fn tether(&self, variables: &[f64], slopes: &mut [f64]) -> f64 {
        let mut penalty = 0.0;
        for (variable, slope) in variables[..self.length_scales.len()].iter().zip(slopes) {
            let change = self.pace.length * variable;
            let excess = change - change.clamp(-TETHER_LENGTH, TETHER_LENGTH);
            penalty += 0.5 * excess * excess;
            *slope += self.pace.length * excess;
        }
        penalty
    }

    /// The cost at the best signal variance, and its gradients in the inputs and the term's variables.
    pub(crate) fn evaluate(
        &mut self,
        inputs: ArrayView2<'_, f64>,
        variables: &[f64],
    ) -> Option<(f64, Array2<f64>, Vec<f64>)> {
        if self.likelihood.is_constant() {
            return Some((0.0, Array2::zeros(inputs.dim()), vec![0.0; variables.len()]));
        }
        let setting = self.setting(inputs, variables);
        let factorised = self.likelihood.factorise(&setting).ok()?;
        let variance = self.likelihood.best_variance(factorised);
        let cost = self.likelihood.cost(factorised, variance) - self.likelihood.cost_as_noise();
        let slopes = self.likelihood.slopes(&setting, variance);
        let mut gradient = tie_slopes(slopes.log_length_scales, self.length_scales.len());
        gradient.iter_mut().for_each(|slope| *slope *= self.pace.length);
        let above_floor = 1.0 - self.noise_floor / setting.noise_ratio;
        gradient.push(slopes.log_noise_ratio * above_floor * self.pace.noise);
        gradient.extend(slopes.inducing * self.inducing_pace());
        Some((cost, slopes.inputs, gradient))
    }
}

pub(crate) fn as_matrix(values: &[f64], columns: usize) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((values.len() / columns, columns), values)
        .expect("the values fill whole rows")
}
