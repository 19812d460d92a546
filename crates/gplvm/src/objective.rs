//! The one trainer: L-BFGS on a weighted sum of likelihoods that share their inputs.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rayon::prelude::*;
use shape_numerics::{LbfgsOptions, Observer, StopReason, lbfgs, matmul};

use crate::error::check_positive;
use crate::gp::LEAST_NOISE_RATIO;
use crate::hyperparameters::{per_dimension, tie_slopes};
use crate::likelihood::{Likelihood, Setting};
use crate::{Error, Gp, View, well_spread_rows};

/// Training has converged when steps gain less than this share of the cost.
const COST_TOLERANCE: f64 = 1e-7;
/// Or when every slope is below this, in nats for each output: no test could detect the rest.
const GRADIENT_TOLERANCE: f64 = 1e-2;
/// Steps that L-BFGS remembers. They cost little beside a factorisation.
const MEMORY: usize = 20;
/// The noise ratio at the start: enough to smooth the cost while the latents find their order.
const STARTING_NOISE: f64 = 0.1;
/// How fast hyperparameters move beside the latents, times the root of the number of rows.
const LATENT_PACE: f64 = 2.0;
/// With fixed inputs the cost curves some thirty times more in a length scale than in the noise.
const REGRESSION_PACE: Pace = Pace { length: 0.3, noise: 1.5 };

/// The change in a log hyperparameter for a unit change in its variable.
#[derive(Debug, Clone, Copy)]
struct Pace {
    length: f64,
    noise: f64,
}

/// How training went.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// The negative log marginal likelihood reached, or its bound with inducing points. For
    /// several views, the weighted sum.
    pub cost: f64,
    /// L-BFGS steps taken.
    pub iterations: usize,
    /// Evaluations of the cost and its gradient.
    pub evaluations: usize,
    /// Why training stopped. The model is the best found, also when it was cancelled.
    pub stop: StopReason,
}

/// How the inputs follow from the optimiser's variables.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Inputs<'a> {
    /// They stay as they start.
    Fixed,
    /// Each moves by itself.
    Free,
    /// They move within the span of these orthonormal columns.
    Spanned(ArrayView2<'a, f64>),
}

/// One view's likelihood, and where its own parameters start. Its variables are the changes in the
/// log length scales, in the log of the noise ratio's excess over the floor, and in the inducing points.
#[derive(Debug)]
pub(crate) struct Term {
    pub(crate) likelihood: Likelihood,
    pub(crate) length_scales: Vec<f64>,
    noise_excess: f64,
    weight: f64,
    noise_floor: f64,
    inducing: Array2<f64>,
    pace: Pace,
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
    fn influence(&self) -> f64 {
        if self.likelihood.is_constant() {
            0.0
        } else {
            self.weight * self.likelihood.outputs() as f64
        }
    }

    fn variables(&self) -> usize {
        self.length_scales.len() + 1 + self.inducing.len()
    }

    fn length_scales_at(&self, variables: &[f64]) -> Vec<f64> {
        let changes = self.length_scales.iter().zip(variables);
        changes.map(|(start, change)| start * (self.pace.length * change).exp()).collect()
    }

    /// The move of an inducing point for a unit change in its variable.
    fn inducing_pace(&self) -> Array1<f64> {
        per_dimension(&self.length_scales, self.inducing.ncols())
    }

    /// The setting before any variable has moved.
    pub(crate) fn start<'a>(&self, inputs: ArrayView2<'a, f64>) -> Setting<'a> {
        self.setting(inputs, &vec![0.0; self.variables()])
    }

    fn setting<'a>(&self, inputs: ArrayView2<'a, f64>, variables: &[f64]) -> Setting<'a> {
        let (noise, moves) =
            (variables[self.length_scales.len()], &variables[self.length_scales.len() + 1..]);
        Setting {
            inputs,
            inducing: &as_matrix(moves, inputs.ncols()) * &self.inducing_pace() + &self.inducing,
            length_scales: per_dimension(&self.length_scales_at(variables), inputs.ncols()),
            noise_ratio: self.noise_floor + self.noise_excess * (self.pace.noise * noise).exp(),
        }
    }

    /// The cost at the best signal variance, and its gradients in the inputs and the term's variables.
    fn evaluate(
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

/// The weighted cost per output column. The variables are all zero at the start: first the moves of
/// the inputs, then each term's own.
#[derive(Debug)]
pub(crate) struct Objective<'a> {
    start: ArrayView2<'a, f64>,
    inputs: Inputs<'a>,
    /// The move of an input for a unit change in its variable.
    unit: f64,
    terms: Vec<Term>,
}

/// What [`Objective::minimise`] found.
pub(crate) struct Trained {
    pub(crate) inputs: Array2<f64>,
    pub(crate) processes: Vec<Gp>,
    pub(crate) training: Training,
}

impl<'a> Objective<'a> {
    pub(crate) fn new(
        start: ArrayView2<'a, f64>,
        inputs: Inputs<'a>,
        unit: f64,
        mut terms: Vec<Term>,
    ) -> Self {
        // A hyperparameter acts on every row, so the cost curves far more in it than in one
        // input. L-BFGS needs many fewer steps when the variables are scaled to match.
        if !matches!(inputs, Inputs::Fixed) {
            let total: f64 = terms.iter().map(Term::influence).sum();
            for term in &mut terms {
                let rows = start.nrows() as f64 * term.influence() / total;
                let pace = LATENT_PACE / rows.max(1.0).sqrt();
                term.pace = Pace { length: pace, noise: pace };
            }
        }
        Self { start, inputs, unit, terms }
    }

    fn input_variables(&self) -> usize {
        match self.inputs {
            Inputs::Fixed => 0,
            Inputs::Free => self.start.len(),
            Inputs::Spanned(basis) => basis.ncols() * self.start.ncols(),
        }
    }

    pub(crate) fn variables(&self) -> usize {
        self.input_variables() + self.terms.iter().map(Term::variables).sum::<usize>()
    }

    /// The inputs, and each term's variables.
    fn unpack<'v>(&self, variables: &'v [f64]) -> (Array2<f64>, Vec<&'v [f64]>) {
        let (moves, mut rest) = variables.split_at(self.input_variables());
        let moves = as_matrix(moves, self.start.ncols());
        let inputs = match self.inputs {
            Inputs::Fixed => self.start.to_owned(),
            Inputs::Free => &moves * self.unit + self.start,
            Inputs::Spanned(basis) => matmul(basis, moves) * self.unit + self.start,
        };
        let own = self.terms.iter().filter_map(|term| rest.split_off(..term.variables()));
        (inputs, own.collect())
    }

    pub(crate) fn evaluate(&mut self, variables: &[f64], gradient: &mut [f64]) -> f64 {
        let (inputs, own) = self.unpack(variables);
        let terms = self.terms.par_iter_mut().zip(own);
        let Some(parts) =
            terms.map(|(term, own)| term.evaluate(inputs.view(), own)).collect::<Option<Vec<_>>>()
        else {
            return f64::INFINITY;
        };
        let total = self.terms.iter().map(Term::influence).sum::<f64>().max(f64::MIN_POSITIVE);
        let (mut cost, mut on_inputs, mut on_own) = (0.0, Array2::zeros(inputs.dim()), Vec::new());
        for (term, part) in self.terms.iter().zip(parts) {
            let share = term.influence() / total / term.likelihood.outputs() as f64;
            cost += share * part.0;
            on_inputs.scaled_add(share * self.unit, &part.1);
            on_own.extend(part.2.iter().map(|slope| share * slope));
        }
        let on_moves = match self.inputs {
            Inputs::Fixed => Array2::zeros((0, 0)),
            Inputs::Free => on_inputs,
            Inputs::Spanned(basis) => matmul(basis.t(), on_inputs.view()),
        };
        gradient
            .iter_mut()
            .zip(on_moves.into_iter().chain(on_own))
            .for_each(|(out, slope)| *out = slope);
        cost
    }

    pub(crate) fn minimise(
        mut self,
        iterations: usize,
        stage: &'static str,
        observer: Observer<'_>,
    ) -> Result<Trained, Error> {
        let mut options = LbfgsOptions::default();
        (options.iterations, options.stage, options.cost_tolerance) =
            (iterations, stage, COST_TOLERANCE);
        (options.memory, options.gradient_tolerance) = (MEMORY, GRADIENT_TOLERANCE);
        let start = vec![0.0; self.variables()];
        let best = lbfgs(|at, gradient| self.evaluate(at, gradient), &start, &options, observer);

        let (inputs, own) = self.unpack(&best.point);
        let (mut processes, mut cost) = (Vec::new(), 0.0);
        for (term, own) in self.terms.into_iter().zip(own) {
            let (setting, length_scales) =
                (term.setting(inputs.view(), own), term.length_scales_at(own));
            let (process, its_cost) =
                Gp::condition(term.likelihood, setting, &length_scales, None)?;
            cost += term.weight * its_cost;
            processes.push(process);
        }
        let training = Training {
            cost,
            iterations: best.iterations,
            evaluations: best.evaluations,
            stop: best.stop,
        };
        Ok(Trained { inputs, processes, training })
    }
}

fn as_matrix(values: &[f64], columns: usize) -> ArrayView2<'_, f64> {
    ArrayView2::from_shape((values.len() / columns, columns), values)
        .expect("the values fill whole rows")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::back_constraint::BackConstraint;
    use crate::testing::random;

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        // The wide view takes the triangular form, and 410 rows make several blocks and tasks.
        for (rows, inducing) in [(14, None), (14, Some(5)), (410, Some(6))] {
            let (start, narrow, wide) =
                (random(rows, 2, 1), random(rows, 3, 2), random(rows, 20, 3));
            let basis = BackConstraint::new(narrow.view(), 1.0).unwrap().basis;
            for inputs in [Inputs::Fixed, Inputs::Free, Inputs::Spanned(basis.view())] {
                let noisy = View { noise_floor: 0.05, ..View::new(narrow.view(), 2.0) };
                let terms = vec![
                    Term::new(&noisy, start.view(), vec![0.8], inducing).unwrap(),
                    Term::new(&View::new(wide.view(), 0.3), start.view(), vec![0.6, 1.1], inducing)
                        .unwrap(),
                ];
                let mut objective = Objective::new(start.view(), inputs, 0.7, terms);
                let count = objective.variables();
                let at = (random(1, count, 4) * 0.1).row(0).to_vec();
                let (mut gradient, mut unused) = (vec![0.0; count], vec![0.0; count]);
                objective.evaluate(&at, &mut gradient);
                for index in (0..count).filter(|index| index % 17 == 0 || index + 60 > count) {
                    let mut cost = |step: f64| {
                        let mut moved = at.clone();
                        moved[index] += step;
                        objective.evaluate(&moved, &mut unused)
                    };
                    let (numeric, analytic) = ((cost(1e-5) - cost(-1e-5)) / 2e-5, gradient[index]);
                    assert!(
                        (numeric - analytic).abs() < 1e-6 * (1.0 + analytic.abs()),
                        "{index}: {numeric} {analytic}"
                    );
                }
            }
        }
    }
}
