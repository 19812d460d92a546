//! The one trainer: L-BFGS on a weighted sum of likelihoods that share their inputs.

use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;
use shape_numerics::{LbfgsOptions, Observer, StopReason, lbfgs, matmul};

use crate::term::{Pace, Term, as_matrix};
use crate::{Error, Gp};

/// Training has converged when steps gain less than this share of the cost.
const COST_TOLERANCE: f64 = 1e-7;
/// Or when every slope is below this, in nats for each output: no test could detect the rest.
const GRADIENT_TOLERANCE: f64 = 1e-2;
/// Steps that L-BFGS remembers. They cost little beside a factorisation.
const MEMORY: usize = 20;
/// How fast hyperparameters move beside the latents, times the root of the number of rows.
const LATENT_PACE: f64 = 2.0;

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
        let terms = self.terms.par_iter_mut().zip(&own);
        let Some(parts) =
            terms.map(|(term, own)| term.evaluate(inputs.view(), own)).collect::<Option<Vec<_>>>()
        else {
            return f64::INFINITY;
        };
        let total = self.terms.iter().map(Term::influence).sum::<f64>().max(f64::MIN_POSITIVE);
        let (mut cost, mut on_inputs, mut on_own) = (0.0, Array2::zeros(inputs.dim()), Vec::new());
        for ((term, part), own) in self.terms.iter().zip(parts).zip(own) {
            let share = term.influence() / total / term.likelihood.outputs() as f64;
            cost += share * part.0;
            on_inputs.scaled_add(share * self.unit, &part.1);
            let mut slopes: Vec<_> = part.2.iter().map(|slope| share * slope).collect();
            if !matches!(self.inputs, Inputs::Fixed) {
                cost += term.tether(own, &mut slopes);
            }
            on_own.extend(slopes);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::View;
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
                let mut at = (random(1, count, 4) * 0.1).row(0).to_vec();
                // The first length scale, beyond its tether.
                at[objective.input_variables()] = 2.2 / objective.terms[0].pace.length;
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
