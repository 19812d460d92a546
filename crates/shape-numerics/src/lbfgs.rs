//! Limited-memory BFGS with a line search for the Wolfe conditions.

use std::collections::VecDeque;

use ndarray::Array1;

use crate::{Minimum, Observer, Progress, StopReason};

/// The share of the promised decrease that a step must deliver (Armijo's condition).
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// The share of the starting slope that may remain after a step (Wolfe's condition).
const REMAINING_SLOPE: f64 = 0.9;
/// Evaluations allowed for one line search.
const MAX_TRIALS: usize = 25;
/// Steps in a row that must gain less than the tolerance. One alone is often a poor direction.
const QUIET_STEPS: usize = 3;

/// Options of [`lbfgs`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LbfgsOptions {
    /// The most steps to take. Default 200.
    pub iterations: usize,
    /// Steps remembered to estimate the curvature. Default 10.
    pub memory: usize,
    /// Converged when steps gain less than this times `max(|cost|, 1)`. Default 1e-9.
    pub cost_tolerance: f64,
    /// Converged when no element of the gradient is larger than this. Default 1e-8.
    pub gradient_tolerance: f64,
    /// The stage named in progress reports.
    pub stage: &'static str,
}

impl Default for LbfgsOptions {
    fn default() -> Self {
        Self {
            iterations: 200,
            memory: 10,
            cost_tolerance: 1e-9,
            gradient_tolerance: 1e-8,
            stage: "optimising",
        }
    }
}

/// Minimises a smooth function. `objective(point, gradient)` overwrites the gradient and returns
/// the cost; where the function is undefined it returns infinity or NaN, and the step is shortened.
pub fn lbfgs(
    mut objective: impl FnMut(&[f64], &mut [f64]) -> f64,
    start: &[f64],
    options: &LbfgsOptions,
    observer: Observer<'_>,
) -> Minimum {
    minimise(&mut objective, start, options, observer)
}

type Objective<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]) -> f64;

/// A point with its cost and gradient. The cost is infinite where either is undefined.
struct Sample {
    point: Array1<f64>,
    cost: f64,
    gradient: Array1<f64>,
}

impl Sample {
    fn new(objective: Objective<'_>, point: Vec<f64>) -> Self {
        let mut gradient = vec![0.0; point.len()];
        let cost = objective(&point, &mut gradient);
        let defined = cost.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        Self {
            point: point.into(),
            cost: if defined { cost } else { f64::INFINITY },
            gradient: gradient.into(),
        }
    }
}

/// A remembered step, the change of gradient along it, and their product.
struct Curvature {
    step: Array1<f64>,
    change: Array1<f64>,
    product: f64,
}

fn minimise(
    objective: Objective<'_>,
    start: &[f64],
    options: &LbfgsOptions,
    observer: Observer<'_>,
) -> Minimum {
    let mut here = Sample::new(objective, start.to_vec());
    let mut best = Minimum::at_start(start, here.cost);
    if !here.cost.is_finite() {
        return best.stopped(StopReason::NotFinite);
    }
    let mut history = VecDeque::new();
    let mut quiet = 0;
    let stop = loop {
        let flat = here.gradient.iter().all(|slope| slope.abs() <= options.gradient_tolerance);
        if flat || quiet == QUIET_STEPS {
            break StopReason::Converged;
        }
        if observer(Progress::new(options.stage, best.iterations, options.iterations)).is_break() {
            break StopReason::Cancelled;
        }
        if best.iterations == options.iterations {
            break StopReason::IterationLimit;
        }
        let negligible = options.cost_tolerance * here.cost.abs().max(1.0);
        let direction = direction(&history, &here.gradient);
        let next =
            match line_search(objective, &here, &direction, negligible, &mut best.evaluations) {
                Ok(next) => next,
                Err(stop) if history.is_empty() => break stop,
                Err(_) => {
                    history.clear();
                    continue;
                }
            };
        quiet = if here.cost - next.cost <= negligible { quiet + 1 } else { 0 };
        let (step, change) = (&next.point - &here.point, &next.gradient - &here.gradient);
        let product = step.dot(&change);
        if product > 0.0 {
            history.push_front(Curvature { step, change, product });
            history.truncate(options.memory);
        }
        here = next;
        best.iterations += 1;
    };
    Minimum { point: here.point.to_vec(), cost: here.cost, stop, ..best }
}

/// The two-loop recursion, over a history with the newest first. Without one, a unit step downhill.
fn direction(history: &VecDeque<Curvature>, gradient: &Array1<f64>) -> Array1<f64> {
    let mut direction = -gradient;
    let Some(newest) = history.front() else {
        return direction / gradient.dot(gradient).sqrt();
    };
    let mut shares = Vec::with_capacity(history.len());
    for past in history {
        let share = past.step.dot(&direction) / past.product;
        direction.scaled_add(-share, &past.change);
        shares.push(share);
    }
    direction *= newest.product / newest.change.dot(&newest.change);
    for (past, share) in history.iter().zip(shares).rev() {
        let excess = past.change.dot(&direction) / past.product;
        direction.scaled_add(share - excess, &past.step);
    }
    direction
}

/// Brackets a step that meets both conditions, or failing that returns one that lowers the cost.
fn line_search(
    objective: Objective<'_>,
    from: &Sample,
    direction: &Array1<f64>,
    negligible: f64,
    evaluations: &mut usize,
) -> Result<Sample, StopReason> {
    let slope = from.gradient.dot(direction);
    let (mut low, mut low_cost, mut low_slope) = (0.0, from.cost, slope);
    let (mut high, mut high_cost) = (f64::INFINITY, f64::INFINITY);
    let mut accepted = None;
    let mut length = 1.0;
    for _ in 0..MAX_TRIALS {
        let point = from.point.iter().zip(direction).map(|(x, d)| x + length * d).collect();
        let trial = Sample::new(objective, point);
        *evaluations += 1;
        if trial.cost < low_cost && trial.cost <= from.cost + SUFFICIENT_DECREASE * length * slope {
            (low, low_cost, low_slope) = (length, trial.cost, trial.gradient.dot(direction));
            if low_slope >= REMAINING_SLOPE * slope {
                return Ok(trial);
            }
            accepted = Some(trial);
        } else {
            (high, high_cost) = (length, trial.cost);
        }
        if high.is_infinite() {
            length *= 4.0;
            continue;
        }
        let width = high - low;
        if -low_slope * width <= negligible {
            return accepted.ok_or(StopReason::Converged);
        }
        // The minimum of the parabola through the bracket's ends, kept away from both.
        let vertex = -0.5 * low_slope * width / (high_cost - low_cost - low_slope * width);
        length = low + width * vertex.clamp(0.1, 0.7);
    }
    accepted.ok_or(StopReason::NoDescent)
}

#[cfg(test)]
mod tests {
    use std::ops::ControlFlow;

    use super::*;
    use crate::unobserved;

    fn rosenbrock(point: &[f64], gradient: &mut [f64]) -> f64 {
        let (across, along) = (point[1] - point[0] * point[0], 1.0 - point[0]);
        gradient[0] = -400.0 * point[0] * across - 2.0 * along;
        gradient[1] = 200.0 * across;
        100.0 * across * across + along * along
    }

    #[test]
    fn finds_the_end_of_the_valley_and_stays_there() {
        let options = LbfgsOptions::default();
        let found = lbfgs(rosenbrock, &[-1.2, 1.0], &options, &unobserved);
        assert_eq!(found.stop, StopReason::Converged);
        assert!(found.point.iter().all(|x| (x - 1.0).abs() < 1e-5) && found.evaluations < 70);
        let again = lbfgs(rosenbrock, &found.point, &options, &unobserved);
        assert!(again.stop == StopReason::Converged && again.cost <= found.cost);
    }

    #[test]
    fn backs_away_from_where_the_cost_is_undefined() {
        let barrier = |x: &[f64], gradient: &mut [f64]| {
            gradient[0] = 100.0 - 1.0 / x[0];
            100.0 * x[0] - x[0].ln()
        };
        let options = LbfgsOptions::default();
        assert!((lbfgs(barrier, &[0.5], &options, &unobserved).point[0] - 0.01).abs() < 1e-6);
        assert_eq!(lbfgs(barrier, &[-1.0], &options, &unobserved).stop, StopReason::NotFinite);
    }

    #[test]
    fn says_why_it_stopped_early() {
        let options = LbfgsOptions { iterations: 5, ..Default::default() };
        let limited = lbfgs(rosenbrock, &[-1.2, 1.0], &options, &unobserved);
        assert_eq!((limited.stop, limited.iterations), (StopReason::IterationLimit, 5));
        let cancel = |at: Progress| {
            if at.done == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let cancelled = lbfgs(rosenbrock, &[-1.2, 1.0], &options, &cancel);
        assert_eq!((cancelled.stop, cancelled.iterations), (StopReason::Cancelled, 2));
    }
}
