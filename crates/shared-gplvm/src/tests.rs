use gplvm::Gplvm;
use ndarray::{Array1, Array2, array};

use super::*;

/// A smooth function of the positions in each column, with a little roughness as noise.
fn waves(positions: &Array1<f64>, columns: usize, phase: f64) -> Array2<f64> {
    Array2::from_shape_fn((positions.len(), columns), |(row, column)| {
        let wave = ((1.0 + 0.1 * column as f64) * positions[row] + phase * column as f64).sin();
        wave + 0.003 * (1e4 * wave).sin()
    })
}

fn largest(errors: Array2<f64>) -> f64 {
    errors.fold(0.0, |largest, error| error.abs().max(largest))
}

#[test]
fn one_view_is_the_gplvm_whatever_its_weight() {
    let data = waves(&Array1::linspace(-1.0, 1.0, 30), 6, 1.0);
    let mut options = Options::new(2);
    let fit = |weight, options: &Options| {
        let shared = SharedGplvm::fit(&[View::new(data.view(), weight)], options).unwrap();
        largest(&shared.latents() - &Gplvm::fit(data.view(), options).unwrap().latents())
    };
    assert_eq!(fit(1.0, &options), 0.0);
    options.iterations = 10;
    assert!(fit(0.01, &options) < 1e-6);
}

#[test]
fn any_view_predicts_any_other() {
    let views = |positions| {
        [(9, 1.0, 1.0), (4, 2.0, 1e3), (3, 0.7, 1e-3)]
            .map(|(columns, phase, unit)| (waves(&positions, columns, phase) * unit, unit))
    };
    let (training, unseen) =
        (views(Array1::linspace(-1.0, 1.0, 50)), views(Array1::linspace(-0.9, 0.9, 8)));
    let weighted =
        training.each_ref().map(|(data, _)| View::new(data.view(), 1.0 / data.ncols() as f64));
    for (inducing, constraint) in [(None, None), (Some(12), Some(1))] {
        let mut options = Options::new(1);
        (options.inducing_points, options.back_constraint) = (inducing, constraint);
        let model = SharedGplvm::fit(&weighted, &options).unwrap();
        for (from, to) in [(0, 1), (1, 2), (2, 0)] {
            let predicted = model.predict(from, to, unseen[from].0.view()).unwrap();
            assert!(largest(predicted.mean - &unseen[to].0) < 0.03 * unseen[to].1);
        }
    }
}

#[test]
fn the_heavier_of_two_unrelated_views_is_fitted() {
    let ordered = Array1::linspace(-1.0, 1.0, 40);
    let data = [waves(&ordered, 5, 1.0), waves(&(ordered * 1e3).sin(), 5, 1.0)];
    for heavy in 0..2 {
        let views =
            [0, 1].map(|view| View::new(data[view].view(), if view == heavy { 50.0 } else { 1.0 }));
        let model = SharedGplvm::fit(&views, &Options::new(1)).unwrap();
        let noise = |view: usize| model.view(view).hyperparameters().noise;
        assert!(100.0 * noise(heavy) < noise(1 - heavy));
    }
}

#[test]
fn an_ambiguous_row_gets_one_explanation_and_not_their_mean() {
    let positions = Array1::linspace(-1.0, 1.0, 41);
    let (signed, even) = (waves(&positions, 1, 0.0), waves(&positions.pow2(), 3, 1.0));
    let model = SharedGplvm::fit(
        &[View::new(signed.view(), 30.0), View::new(even.view(), 1.0)],
        &Options::new(1),
    )
    .unwrap();
    let predicted = model.predict(1, 0, waves(&array![0.72 * 0.72], 3, 1.0).view()).unwrap();
    assert!(model.view(1).hyperparameters().noise < 1e-3, "the light view was given up");
    assert!((predicted.mean[[0, 0]].abs() - 0.72f64.sin()).abs() < 0.03);
}

#[test]
fn a_constant_view_is_predicted_and_moves_nothing() {
    let (data, constant) =
        (waves(&Array1::linspace(-1.0, 1.0, 20), 4, 1.0), Array2::from_elem((20, 2), 0.3));
    let mut options = Options::new(1);
    options.iterations = 10;
    let model =
        SharedGplvm::fit(&[View::new(data.view(), 1.0), View::new(constant.view(), 1.0)], &options)
            .unwrap();
    assert_eq!(model.predict(0, 1, data.view()).unwrap().mean, constant);
    assert!(
        largest(&model.latents() - &Gplvm::fit(data.view(), &options).unwrap().latents()) < 1e-6
    );
}

#[test]
fn the_view_at_fault_is_named() {
    let data = waves(&Array1::linspace(-1.0, 1.0, 9), 2, 1.0);
    let good = View::new(data.view(), 1.0);
    let message =
        |other| SharedGplvm::fit(&[good, other], &Options::default()).unwrap_err().to_string();
    assert_eq!(message(View::new(data.t(), 1.0)), "view 1: expected 9 rows, found 2");
    assert_eq!(
        message(View::new(data.view(), -1.0)),
        "view 1: the weight must be positive and finite, found -1"
    );
    assert_eq!(SharedGplvm::fit(&[], &Options::default()).unwrap_err(), Error::Empty("views"));
    let model = SharedGplvm::fit(&[good], &Options::default()).unwrap();
    assert_eq!(
        model.predict(0, 1, data.view()).unwrap_err(),
        Error::NoSuchView { view: 1, views: 1 }
    );
}
