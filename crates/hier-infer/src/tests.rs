//! A toy in which two parameter values, `t` and `−t`, give one shape.

use std::ops::ControlFlow;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, concatenate};
use shape_numerics::LeastSquaresProblem;

use crate::problem::Problem;
use crate::*;

/// A bump that moves with `|t|`.
fn shape(t: f64) -> Array1<f64> {
    Array1::linspace(-1.0, 2.0, 24).mapv(|x: f64| (-4.0 * (x - t.abs()).powi(2)).exp())
}

fn train(options: &Options, observer: Observer<'_>) -> Result<Hierarchy, Error> {
    let parameters = Array1::linspace(-1.0, 1.0, 60).insert_axis(Axis(1));
    let shapes = Array2::from_shape_fn((60, 24), |(i, j)| shape(parameters[[i, 0]])[j]);
    let mut views = [View::new(shapes.view(), 1.0 / 24.0), View::new(parameters.view(), 1.0)];
    views.iter_mut().for_each(|view| view.noise_floor = 1e-4);
    Hierarchy::fit_with_progress(&views, shapes.dot(&shapes.t()).view(), options, observer)
}

fn hierarchy() -> Hierarchy {
    train(&Options { levels: vec![4, 2], ..Options::default() }, &unobserved).unwrap()
}

/// Squared distance to a target, with an offset as the pose.
struct Distance {
    target: Array1<f64>,
    residual: Array1<f64>,
}

impl Distance {
    fn to(target: Array1<f64>) -> Self {
        Self { residual: target.clone(), target }
    }
}

impl Energy for Distance {
    fn value(&mut self, shape: ArrayView1<'_, f64>, pose: &[f64]) -> f64 {
        self.residual = 30.0 * (&shape + pose[0] - &self.target);
        0.5 * self.residual.dot(&self.residual)
    }

    fn linearise(
        &mut self,
        by_latent: ArrayView2<'_, f64>,
        gradient: &mut [f64],
        mut matrix: ArrayViewMut2<'_, f64>,
    ) {
        let jacobian = 30.0 * concatenate![Axis(1), by_latent, Array2::ones((24, 1))];
        gradient.copy_from_slice(&jacobian.t().dot(&self.residual).to_vec());
        matrix += &jacobian.t().dot(&jacobian);
    }
}

#[test]
fn the_search_finds_both_explanations_and_the_pose() {
    let hierarchy = hierarchy();
    let finest = hierarchy.finest();
    let mut energy = Distance::to(shape(0.62) + 0.1);
    let fits =
        hierarchy.search(&mut energy, finest.latents().row(40), &[0.0], &SearchOptions::default());
    let fits = fits.unwrap();
    let mut found: Vec<f64> =
        fits[..2].iter().map(|fit| finest.views()[1].mean(fit.latent.view()).unwrap()[0]).collect();
    found.sort_by(f64::total_cmp);
    assert_abs_diff_eq!(found[..], [-0.62, 0.62][..], epsilon = 0.05);
    assert_abs_diff_eq!(fits[0].pose[0], 0.1, epsilon = 0.01);
}

#[test]
fn the_gradient_with_the_variance_term_matches_finite_differences() {
    for level in hierarchy().levels() {
        let mut energy = Distance::to(shape(0.3));
        let mut problem = Problem::new(&level.views()[0], &mut energy, 50.0);
        let point: Vec<f64> =
            level.latents().row(17).iter().map(|x| x + 0.2).chain([0.05]).collect();
        let mut gradient = vec![0.0; point.len()];
        problem.cost(&point);
        problem.linearise(
            &point,
            &mut gradient,
            Array2::zeros((point.len(), point.len())).view_mut(),
        );
        for (index, found) in gradient.into_iter().enumerate() {
            let [below, above] = [-1e-5, 1e-5].map(|change| {
                let mut moved = point.clone();
                moved[index] += change;
                problem.cost(&moved)
            });
            assert_relative_eq!(found, (above - below) / 2e-5, max_relative = 1e-4, epsilon = 1e-4);
        }
    }
}

#[test]
fn a_restart_from_the_optimum_stays_there() {
    let (hierarchy, mut energy) = (hierarchy(), Distance::to(shape(0.4)));
    let options = SearchOptions { variance_weight: 0.0, steps: 500, ..SearchOptions::default() };
    let first = hierarchy.descend(&mut energy, 42, &[0.0], &options).unwrap();
    let again = hierarchy.refine(&mut energy, first.latent.view(), &first.pose, &options).unwrap();
    assert!(again.energy <= first.energy);
    assert_eq!(again.stop, StopReason::Converged);
}

#[test]
fn bad_input_and_cancelling_give_errors() {
    for levels in [vec![], vec![2, 4], vec![2, 0]] {
        let error = train(&Options { levels: levels.clone(), ..Options::default() }, &unobserved);
        assert_eq!(error.unwrap_err(), Error::Levels(levels));
    }
    let cancelled = train(&Options::default(), &|_| ControlFlow::Break(()));
    assert_eq!(cancelled.unwrap_err(), Error::Cancelled);

    let (hierarchy, options) = (hierarchy(), SearchOptions::default());
    let mut energy = Distance::to(shape(0.4));
    let missing = hierarchy.descend(&mut energy, 60, &[0.0], &options);
    assert_eq!(missing, Err(Error::NoSuchSample { sample: 60, samples: 60 }));
    assert_eq!(hierarchy.descend(&mut energy, 3, &[f64::NAN], &options), Err(Error::NotFinite));
    assert!(hierarchy.refine(&mut energy, Array1::zeros(9).view(), &[0.0], &options).is_err());
}
