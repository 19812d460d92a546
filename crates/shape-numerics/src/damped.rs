//! Damped Gauss-Newton (Levenberg-Marquardt) for a few dozen unknowns.

use ndarray::{Array2, ArrayView1, ArrayViewMut2, ShapeBuilder};

use crate::{Cholesky, Minimum, StopReason};

/// Rejected steps in a row after which no descent is to be had.
const MAX_REJECTIONS: usize = 8;
/// The least curvature that damping assumes, as a share of the largest, so that an unknown
/// which the cost ignores stays put.
const CURVATURE_FLOOR: f64 = 1e-14;

/// A cost whose curvature is approximated by a positive semi-definite matrix.
///
/// For residuals `r` with Jacobian `J`, the cost is `½ rᵀr`, the gradient `Jᵀr` and the matrix `JᵀJ`.
pub trait LeastSquaresProblem {
    /// The cost at a point: infinity or NaN where it is undefined.
    fn cost(&mut self, point: &[f64]) -> f64;

    /// Adds the gradient and the Gauss-Newton matrix to buffers that arrive zeroed. Only the
    /// matrix's lower triangle is used.
    ///
    /// `point` is always that of the latest call to [`cost`](Self::cost), whose work may be reused.
    fn linearise(&mut self, point: &[f64], gradient: &mut [f64], matrix: ArrayViewMut2<'_, f64>);
}

/// Options of [`damped_least_squares`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct DampedOptions {
    /// The most steps to take. Default 50.
    pub iterations: usize,
    /// The first damping, as a share of the matrix's diagonal. Default 1e-3.
    pub damping: f64,
    /// Converged when a step gains, or promises, less than this times `|cost|`. Default 1e-10.
    pub cost_tolerance: f64,
    /// Converged when a step gains, or promises, less than this. Default 0.
    pub absolute_tolerance: f64,
}

impl Default for DampedOptions {
    fn default() -> Self {
        Self { iterations: 50, damping: 1e-3, cost_tolerance: 1e-10, absolute_tolerance: 0.0 }
    }
}

/// Minimises a problem by steps that solve `(H + λ diag H) step = −gradient`. The damping `λ`
/// follows how well the quadratic model predicted the last step.
pub fn damped_least_squares(
    problem: &mut dyn LeastSquaresProblem,
    start: &[f64],
    options: &DampedOptions,
) -> Minimum {
    let mut best = Minimum::at_start(start, problem.cost(start));
    if !best.cost.is_finite() {
        return best.stopped(StopReason::NotFinite);
    }
    let size = start.len();
    // Column-major, as the factorisation wants it: a transposing copy would cost as much as that.
    let (mut gradient, mut matrix) = (vec![0.0; size], Array2::zeros((size, size).f()));
    let mut damping = options.damping;
    'steps: while best.iterations < options.iterations {
        gradient.fill(0.0);
        matrix.fill(0.0);
        problem.linearise(&best.point, &mut gradient, matrix.view_mut());
        if gradient.iter().all(|&slope| slope == 0.0) {
            return best.stopped(StopReason::Converged);
        }
        let negligible = options.absolute_tolerance.max(options.cost_tolerance * best.cost.abs());
        for rejections in 0..MAX_REJECTIONS {
            if let Some((point, promised)) = step(&best.point, &gradient, &matrix, damping) {
                if promised <= negligible || point == best.point {
                    return best.stopped(StopReason::Converged);
                }
                let cost = problem.cost(&point);
                best.evaluations += 1;
                let gain = best.cost - cost;
                if cost.is_finite() && gain > 0.0 {
                    (best.point, best.cost) = (point, cost);
                    best.iterations += 1;
                    if gain <= negligible {
                        return best.stopped(StopReason::Converged);
                    }
                    damping *= (1.0 - (2.0 * gain / promised - 1.0).powi(3)).max(0.1);
                    continue 'steps;
                }
            }
            // A damping far below this changes no step, so raising it slowly would waste trials.
            damping = damping.max(1e-4) * f64::from(4 << rejections);
        }
        return best.stopped(StopReason::NoDescent);
    }
    best
}

/// The point after a damped step, and the gain that the quadratic model promises.
fn step(
    from: &[f64],
    gradient: &[f64],
    matrix: &Array2<f64>,
    damping: f64,
) -> Option<(Vec<f64>, f64)> {
    let floor = CURVATURE_FLOOR * matrix.diag().fold(0.0, |a: f64, &b| a.max(b));
    let added = matrix.diag().mapv(|curvature| damping * curvature.max(floor));
    let mut damped = matrix.clone();
    damped.diag_mut().scaled_add(1.0, &added);
    let gradient = ArrayView1::from(gradient);
    let uphill = Cholesky::new(damped.view()).ok()?.solve_vector(gradient);
    let promised = 0.5 * uphill.dot(&(added * &uphill + gradient));
    let point = from.iter().zip(&uphill).map(|(x, up)| x - up).collect();
    promised.is_finite().then_some((point, promised))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fits `a exp(b t)` to samples of `2 exp(−t / 2)`. A third unknown has no effect.
    struct Decay;

    fn residuals(point: &[f64]) -> impl Iterator<Item = (f64, [f64; 2])> {
        (0..10).map(f64::from).map(|t| {
            let curve = (point[1] * t).exp();
            (point[0] * curve - 2.0 * (-0.5 * t).exp(), [curve, point[0] * t * curve])
        })
    }

    impl LeastSquaresProblem for Decay {
        fn cost(&mut self, point: &[f64]) -> f64 {
            residuals(point).map(|(residual, _)| 0.5 * residual * residual).sum()
        }

        fn linearise(
            &mut self,
            point: &[f64],
            gradient: &mut [f64],
            mut matrix: ArrayViewMut2<'_, f64>,
        ) {
            for (residual, slopes) in residuals(point) {
                for i in 0..2 {
                    gradient[i] += residual * slopes[i];
                    (0..=i).for_each(|j| matrix[[i, j]] += slopes[i] * slopes[j]);
                }
            }
        }
    }

    #[test]
    fn recovers_a_curve_and_stays_there() {
        let options = DampedOptions::default();
        let found = damped_least_squares(&mut Decay, &[0.5, 0.2, 7.0], &options);
        assert_eq!(found.stop, StopReason::Converged);
        assert!((found.point[0] - 2.0).abs() < 1e-12 && (found.point[1] + 0.5).abs() < 1e-12);
        assert_eq!(found.point[2], 7.0);
        let again = damped_least_squares(&mut Decay, &[2.0, -0.5, 7.0], &options);
        assert_eq!((again.stop, again.iterations), (StopReason::Converged, 0));
    }

    #[test]
    fn says_why_it_stopped_early() {
        let options = DampedOptions { iterations: 2, ..Default::default() };
        let stop = |start: &[f64]| damped_least_squares(&mut Decay, start, &options).stop;
        assert_eq!(stop(&[0.5, 0.2]), StopReason::IterationLimit);
        assert_eq!(stop(&[f64::NAN, 0.2]), StopReason::NotFinite);
    }
}
