//! Gauss-Newton on one specimen: its shape, and the pose of each of its views.
//!
//! Each view's pose is eliminated before the views are summed, so the cost is linear in the views.

use ndarray::{Array1, Array2, ArrayView2, aview1, s};
use shape_numerics::StopReason;

use crate::basis::{Basis, energy};
use crate::linearize::normal_equations;
use crate::observation::Observation;
use crate::pose::{PARAMETERS, STRETCH};
use crate::{Error, Pose};

/// Real samples take three to six steps.
const MAX_STEPS: usize = 60;

/// A gain of this many noise variances is a step of a hundredth of the estimate's own spread.
const NEGLIGIBLE_GAIN: f64 = 1e-4;

/// The same as a share of the cost, for a sample that is far noisier than the training data.
const NEGLIGIBLE_SHARE: f64 = 1e-8;

/// The longest step in any parameter of a pose, beyond which the linearisation misleads.
const LONGEST_STEP: f64 = 0.3;

/// A step this much shorter than Gauss-Newton's that still gains nothing ends the search.
const SHORTEST_SHARE: f64 = 1e-4;

/// Curvature given to every parameter of a pose, so that one the points do not fix stays put.
const DAMPING: f64 = 1e-9;

/// The views of one shape, and the estimate so far.
#[derive(Clone, Debug)]
pub(crate) struct Specimen {
    pub(crate) views: Vec<Observation>,
    pub(crate) poses: Vec<Pose>,
    pub(crate) shape: Vec<f64>,
}

/// A Gauss-Newton step, with what it tells about the estimate's spread.
pub(crate) struct Step {
    /// The squared residual and the priors before the step, in units of the working frame.
    cost: f64,
    /// What the linear model promises after it.
    promised: f64,
    poses: Vec<[f64; PARAMETERS]>,
    /// Each view's normal equations with its pose swept out.
    swept: Vec<Array2<f64>>,
    /// The shape's normal equations, swept.
    shape: Array2<f64>,
}

impl Specimen {
    /// Starts from the mean shape.
    pub(crate) fn new<'a>(
        basis: &Basis,
        views: impl Iterator<Item = ArrayView2<'a, f64>>,
    ) -> Result<Self, Error> {
        let (views, poses) =
            views.map(|view| Observation::new(basis, view)).collect::<Result<_, _>>()?;
        Ok(Self { views, poses, shape: vec![0.0; basis.modes().nrows()] })
    }

    /// Steps to the most probable shape and poses.
    pub(crate) fn settle(&mut self, basis: &Basis) -> StopReason {
        if basis.is_flat() && !self.has_gaps() {
            self.project(basis);
            return StopReason::Converged;
        }
        let (mut step, mut share) = (self.step(basis), 1.0);
        for _ in 0..MAX_STEPS {
            if !step.cost.is_finite() {
                return StopReason::NotFinite;
            }
            let before = (self.poses.clone(), self.shape.clone());
            self.advance(&step, share);
            if step.cost - step.promised
                <= NEGLIGIBLE_GAIN * basis.noise + NEGLIGIBLE_SHARE * step.cost
            {
                return StopReason::Converged;
            }
            let next = self.step(basis);
            if next.cost < step.cost {
                (step, share) = (next, 1.0);
            } else {
                ((self.poses, self.shape), share) = (before, share / 4.0);
                if share < SHORTEST_SHARE {
                    return StopReason::NoDescent;
                }
            }
        }
        StopReason::IterationLimit
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.views.iter().any(|view| !view.missing.is_empty())
    }

    /// A flat model's modes are at right angles to each other and to every change of pose, so whole
    /// views need no search.
    fn project(&mut self, basis: &Basis) {
        let mut sum = Array1::zeros(basis.fields.ncols());
        for (view, pose) in self.views.iter().zip(&self.poses) {
            sum += &aview1(&view.lifted_residual(basis, &[], pose));
        }
        let views = self.views.len() as f64;
        for (value, mode) in self.shape.iter_mut().zip(basis.modes().outer_iter()) {
            *value = mode.dot(&sum) / (views * mode.dot(&mode) + basis.noise);
        }
    }

    pub(crate) fn step(&self, basis: &Basis) -> Step {
        let modes = self.shape.len();
        let mut shape = Array2::zeros((modes + 1, modes + 1));
        add_prior(&mut shape, 0, &self.shape, basis.noise);
        let mut cost = shape[[modes, modes]];
        let mut swept = Vec::with_capacity(self.views.len());
        for (view, pose) in self.views.iter().zip(&self.poses) {
            let mut equations = normal_equations(basis, view, &self.shape, pose);
            add_prior(&mut equations, 0, &[0.0; PARAMETERS], DAMPING);
            add_prior(&mut equations, STRETCH, &pose.stretch(), basis.noise / basis.stretch);
            cost += equations[[PARAMETERS + modes, PARAMETERS + modes]];
            sweep(&mut equations, PARAMETERS);
            shape += &equations.slice(s![PARAMETERS.., PARAMETERS..]);
            swept.push(equations);
        }
        sweep(&mut shape, modes);
        let pose_step = |equations: &Array2<f64>| {
            std::array::from_fn(|i| {
                let taken: f64 =
                    (0..modes).map(|j| equations[[i, PARAMETERS + j]] * shape[[j, modes]]).sum();
                equations[[i, PARAMETERS + modes]] - taken
            })
        };
        Step {
            cost,
            promised: shape[[modes, modes]],
            poses: swept.iter().map(pose_step).collect(),
            swept,
            shape,
        }
    }

    /// Takes a share of a step.
    pub(crate) fn advance(&mut self, step: &Step, share: f64) {
        let longest = step
            .poses
            .as_flattened()
            .iter()
            .fold(LONGEST_STEP, |longest, value| longest.max(value.abs()));
        let share = share * LONGEST_STEP / longest;
        for (pose, change) in self.poses.iter_mut().zip(&step.poses) {
            *pose = pose.stepped(&change.map(|value| share * value));
        }
        let changes = step.shape.column(self.shape.len());
        self.shape.iter_mut().zip(changes).for_each(|(value, change)| *value += share * change);
    }

    /// Each view's squared residual.
    pub(crate) fn misfits(&self, basis: &Basis) -> Vec<f64> {
        self.views
            .iter()
            .zip(&self.poses)
            .map(|(view, pose)| energy(&view.minus(basis.draw(&self.shape, pose))))
            .collect()
    }
}

impl Step {
    /// The posterior covariance of the shape.
    pub(crate) fn shape_covariance(&self, noise: f64) -> Array2<f64> {
        &self.shape.slice(s![..-1, ..-1]) * -noise
    }

    /// The posterior variances of the parameters of stretch, summed over all views.
    pub(crate) fn stretch_variance(&self, noise: f64) -> f64 {
        let modes = self.shape.nrows() - 1;
        let variance = |equations: &Array2<f64>, i: usize| {
            let link = equations.slice(s![i, PARAMETERS..PARAMETERS + modes]);
            let through_shape: f64 =
                (0..modes).map(|j| link[j] * self.shape.slice(s![j, ..modes]).dot(&link)).sum();
            -noise * (equations[[i, i]] + through_shape)
        };
        self.swept
            .iter()
            .map(|equations| variance(equations, STRETCH) + variance(equations, STRETCH + 1))
            .sum()
    }
}

/// Adds `weight |values|^2` to normal equations, for the parameters from `first` on.
fn add_prior(equations: &mut Array2<f64>, first: usize, values: &[f64], weight: f64) {
    let last = equations.nrows() - 1;
    for (i, value) in (first..).zip(values) {
        equations[[i, i]] += weight;
        equations[[i, last]] -= weight * value;
        equations[[last, i]] -= weight * value;
        equations[[last, last]] += weight * value * value;
    }
}

/// The sweep operator on the first `pivots` rows: `[[A, B], [B', C]]` becomes
/// `[[-A^-1, A^-1 B], [B' A^-1, C - B' A^-1 B]]`. A parameter without curvature is held fixed.
fn sweep(matrix: &mut Array2<f64>, pivots: usize) {
    let size = matrix.nrows();
    let values = matrix.as_slice_mut().expect("normal equations are in standard layout");
    let mut scaled = vec![0.0; size];
    shape_numerics::vectorised(
        #[inline(always)]
        || {
            for pivot in 0..pivots {
                let row = &values[pivot * size..][..size];
                let inverse = if row[pivot] > 0.0 { 1.0 / row[pivot] } else { 0.0 };
                scaled.iter_mut().zip(row).for_each(|(scaled, value)| *scaled = value * inverse);
                scaled[pivot] = -inverse;
                for row in values.chunks_exact_mut(size) {
                    let factor = row[pivot];
                    row.iter_mut()
                        .zip(&scaled)
                        .for_each(|(value, scaled)| *value -= factor * scaled);
                    row[pivot] = factor * inverse;
                }
                values[pivot * size..][..size].copy_from_slice(&scaled);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use shape_numerics::Cholesky;

    use super::*;

    #[test]
    fn sweeping_gives_the_inverse_the_solution_and_the_complement() {
        let root = Array2::from_shape_fn((7, 9), |(i, j)| ((i * 9 + j).pow(2) as f64).sin());
        let matrix = root.dot(&root.t());
        let mut swept = matrix.clone();
        sweep(&mut swept, 4);
        let (inverse, b) = (
            Cholesky::new(matrix.slice(s![..4, ..4])).unwrap().inverse(),
            matrix.slice(s![..4, 4..]),
        );
        let errors = [
            &swept.slice(s![..4, ..4]) + &inverse,
            &swept.slice(s![..4, 4..]) - &inverse.dot(&b),
            &swept.slice(s![4.., 4..]) - &matrix.slice(s![4.., 4..]) + b.t().dot(&inverse).dot(&b),
        ];
        assert!(errors.iter().flatten().all(|error| error.abs() < 1e-12));
    }
}
