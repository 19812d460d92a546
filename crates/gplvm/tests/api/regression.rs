use gplvm::ndarray::{Array1, Array2, Axis, array, concatenate, s};
use gplvm::{Error, Gp, GpOptions, Hyperparameters, LengthScales, Likelihood, StopReason};

use crate::{assert_close, random};

fn six_rows() -> (Array2<f64>, Array2<f64>, Hyperparameters) {
    (
        array![[0.0, 0.0], [1.0, 0.5], [2.0, -1.0], [0.5, 2.0], [-1.0, 1.0], [1.5, 1.5]],
        array![[1.0, 0.0], [2.0, 1.0], [0.5, 3.0], [-1.0, 2.0], [0.0, -2.0], [2.5, 1.0]],
        Hyperparameters::new(1.5, &[0.8, 1.7], 0.1),
    )
}

fn given(hyperparameters: Hyperparameters, inducing_points: Option<usize>) -> GpOptions {
    let mut options = GpOptions::default();
    (options.hyperparameters, options.inducing_points) = (Some(hyperparameters), inducing_points);
    options
}

#[test]
fn agrees_with_values_stored_from_gpy() {
    let (inputs, outputs, hyperparameters) = six_rows();
    let mut likelihood = Likelihood::new(outputs.view()).unwrap();
    let found = likelihood.evaluate(inputs.view(), &hyperparameters).unwrap();
    let lengths = &found.log_length_scales;
    assert_close(
        &array![found.cost, found.log_variance, lengths[0], lengths[1], found.log_noise],
        &array![22.282_239_8, -3.483_782_6, 3.692_701_7, 3.665_343_3, -0.421_540_0],
        1e-5,
    );
    let exact = (None, array![1.568_866_3, 0.878_144_3], 0.136_387_5);
    // The well-spread three are rows 0, 2 and 5.
    let sparse = (Some(3), array![0.887_406_7, 0.527_400_6], 0.619_766_8);
    for (inducing, mean, variance) in [exact, sparse] {
        let gp = Gp::fit(inputs.view(), outputs.view(), &given(hyperparameters.clone(), inducing))
            .unwrap();
        let predicted = gp.predict(array![[0.7, 0.2]].view()).unwrap();
        assert_close(&predicted.mean.row(0), &mean, 1e-6);
        assert!((predicted.variance[0] - variance).abs() < 1e-6);
    }
}

#[test]
fn the_likelihood_of_many_outputs_is_the_sum_over_each() {
    let (inputs, outputs) = (random(30, 3, 1), random(30, 50, 2));
    let hyperparameters = Hyperparameters::new(0.7, &[0.9], 0.2);
    let evaluate = |outputs| {
        Likelihood::new(outputs).unwrap().evaluate(inputs.view(), &hyperparameters).unwrap()
    };
    let (whole, each): (_, Vec<_>) =
        (evaluate(outputs.view()), outputs.axis_chunks_iter(Axis(1), 1).map(evaluate).collect());
    assert!((whole.cost - each.iter().map(|one| one.cost).sum::<f64>()).abs() < 1e-7);
    assert_close(
        &whole.inputs,
        &each.iter().fold(Array2::zeros((30, 3)), |sum, one| sum + &one.inputs),
        1e-7,
    );
}

#[test]
fn the_gradient_for_many_rows_agrees_with_finite_differences_at_low_and_full_rank() {
    let hyperparameters = Hyperparameters::new(0.7, &[1.2], 0.2);
    let mut likelihood = Likelihood::new(random(450, 3, 1).view()).unwrap();
    for dimensions in [2, 7] {
        let (inputs, step) = (random(450, dimensions, 2), random(450, dimensions, 3) * 1e-5);
        let mut at =
            |inputs: Array2<f64>| likelihood.evaluate(inputs.view(), &hyperparameters).unwrap();
        let numeric = (at(&inputs + &step).cost - at(&inputs - &step).cost) / 2.0;
        assert!(((at(inputs).inputs * step).sum() / numeric - 1.0).abs() < 1e-5);
    }
}

#[test]
fn derivatives_at_a_point_agree_with_finite_differences() {
    let (inputs, outputs) = (random(45, 3, 1), random(45, 4, 2));
    for inducing in [None, Some(11)] {
        let options = given(Hyperparameters::new(2.0, &[0.5, 0.9, 1.4], 0.05), inducing);
        let gp = Gp::fit(inputs.view(), outputs.view(), &options).unwrap();
        for point in random(4, 3, 3).rows() {
            let step = Array2::<f64>::eye(3) * 1e-5;
            let (ahead, behind) = (
                gp.predict((&point + &step).view()).unwrap(),
                gp.predict((&point - &step).view()).unwrap(),
            );
            assert_close(
                &gp.mean_jacobian(point).unwrap().t(),
                &((&ahead.mean - &behind.mean) / 2e-5),
                1e-6,
            );
            assert_close(
                &gp.variance_gradient(point).unwrap(),
                &((&ahead.variance - &behind.variance) / 2e-5),
                1e-6,
            );
            assert_close(
                &gp.mean(point).unwrap(),
                &((&ahead.mean + &behind.mean) / 2.0).row(0),
                1e-7,
            );
            assert!(
                (gp.variance(point).unwrap() - (ahead.variance[0] + behind.variance[0]) / 2.0)
                    .abs()
                    < 1e-7
            );
        }
    }
}

#[test]
fn learns_the_noise_and_which_input_matters() {
    let truth = |inputs: &Array2<f64>| inputs.slice(s![.., ..1]).mapv(|x| (4.0 * x).sin());
    let (inputs, unseen) = (random(150, 2, 1), random(50, 2, 2));
    let outputs = truth(&inputs) + random(150, 1, 3) * 0.1;
    let units = array![1e3, 1e-3];
    for inducing in [None, Some(20)] {
        let mut options = GpOptions::default();
        (options.length_scales, options.inducing_points) = (LengthScales::PerDimension, inducing);
        let gp = Gp::fit((&inputs * &units).view(), outputs.view(), &options).unwrap();
        let found = gp.hyperparameters();
        assert!((found.noise / (0.01 / 3.0) - 1.0).abs() < 0.3, "{found:?}");
        assert!(found.length_scales[1] / units[1] > 10.0 * found.length_scales[0] / units[0]);
        assert_close(&gp.predict_mean((&unseen * &units).view()).unwrap(), &truth(&unseen), 0.08);
    }
}

#[test]
fn a_quick_oscillation_is_not_taken_for_noise() {
    let inputs = random(200, 1, 1);
    let outputs = (&inputs * 30.0).sin() + random(200, 1, 2) * 0.1;
    let gp = Gp::fit(inputs.view(), outputs.view(), &GpOptions::default()).unwrap();
    assert!(gp.hyperparameters().noise < 0.01);
    assert_eq!(gp.training().unwrap().stop, StopReason::Converged);
}

#[test]
fn noise_free_and_repeated_rows_train_at_any_scale() {
    let once = Array1::linspace(0.0, 4.0, 5).insert_axis(Axis(1));
    for line in [concatenate![Axis(0), once, once], once] {
        for scale in [1e-6, 1.0, 1e6] {
            let (inputs, outputs) = (&line * scale, (&line * 2.0 + 1.0) * scale);
            let noiseless =
                given(Hyperparameters::new(100.0 * scale * scale, &[5.0 * scale], 0.0), None);
            for options in [GpOptions::default(), noiseless] {
                let gp = Gp::fit(inputs.view(), outputs.view(), &options).unwrap();
                let predicted = gp.predict((array![[1.0], [2.5]] * scale).view()).unwrap();
                assert_close(&(predicted.mean / scale), &array![[3.0], [6.0]], 1e-2);
                assert!(predicted.variance.iter().all(|&variance| variance > 0.0));
                assert_eq!(gp.jitter() > 0.0, options.hyperparameters.is_some());
                assert!(gp.jitter() <= 1e-10 * gp.hyperparameters().variance);
            }
        }
    }
}

#[test]
fn a_constant_column_predicts_the_constant() {
    let inputs = random(20, 2, 1);
    let mut outputs = inputs.sin();
    outputs.column_mut(0).fill(0.1);
    for outputs in [outputs.view(), outputs.slice(s![.., ..1]), outputs.slice(s![..1, ..])] {
        let gp = Gp::fit(inputs.slice(s![..outputs.nrows(), ..]), outputs, &GpOptions::default())
            .unwrap();
        let predicted = gp.predict(random(5, 2, 2).view()).unwrap();
        assert!(predicted.mean.column(0).iter().all(|&value| value == 0.1));
        assert!(predicted.variance.iter().all(|&variance| variance > 0.0));
    }
}

#[test]
fn bad_input_is_named() {
    let (inputs, mut outputs, hyperparameters) = six_rows();
    let fit = |outputs: &Array2<f64>, options| Gp::fit(inputs.view(), outputs.view(), &options);
    let gp = fit(&outputs, given(hyperparameters.clone(), None)).unwrap();
    assert!(matches!(gp.mean(array![1.0].view()), Err(Error::Size { expected: 2, found: 1, .. })));
    assert!(matches!(
        gp.variance(array![1.0, f64::NAN].view()),
        Err(Error::Value { column: 1, .. })
    ));
    assert_eq!(gp.predict(Array2::zeros((0, 2)).view()).unwrap().mean.dim(), (0, 2));
    for (variance, length, noise) in [(f64::NAN, 1.0, 0.1), (1.0, 0.0, 0.1), (1.0, 1.0, -0.1)] {
        let options = given(Hyperparameters::new(variance, &[length], noise), None);
        assert!(matches!(fit(&outputs, options), Err(Error::Option { .. })));
    }
    assert!(matches!(fit(&outputs, given(hyperparameters, Some(0))), Err(Error::Option { .. })));
    assert!(matches!(fit(&random(5, 1, 1), GpOptions::default()), Err(Error::Size { .. })));
    outputs[[4, 1]] = f64::INFINITY;
    let message = fit(&outputs, GpOptions::default()).unwrap_err().to_string();
    assert_eq!(message, "outputs: the value at row 4, column 1 is inf");
    let many = random(10_001, 1, 1);
    assert_eq!(
        Gp::fit(many.view(), many.view(), &GpOptions::default()).unwrap_err(),
        Error::TooManyRows(10_001)
    );
}
