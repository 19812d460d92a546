use std::ops::ControlFlow;

use gplvm::ndarray::{Array1, Array2, Axis, concatenate, s};
use gplvm::{Error, Gplvm, LengthScales, Options, Progress, StopReason};

use crate::{assert_close, curve, noisy_curve, random};

/// Exact, with inducing points, back-constrained, and with both.
pub(crate) fn variants(dimensions: usize) -> [Options; 4] {
    [(None, None), (Some(12), None), (None, Some(0)), (Some(12), Some(0))].map(|choice| {
        let mut options = Options::new(dimensions);
        (options.inducing_points, options.back_constraint) = choice;
        options
    })
}

#[test]
fn unrolls_a_curve_and_encodes_new_points_on_it() {
    let (data, unseen) = (noisy_curve(60), curve(&Array1::linspace(-0.9, 0.9, 7)));
    for options in variants(1) {
        let model = Gplvm::fit(data.view(), &options).unwrap();
        let order = model.latents().slice(s![..;3, 0]).to_vec();
        assert!(order.is_sorted() || order.iter().rev().is_sorted());
        let decoded = model.decode(model.encode(unseen.view()).unwrap().view()).unwrap();
        assert_close(&decoded.mean, &unseen, 0.03);
        let far = model.decode((&model.latents() + 1e3).view()).unwrap();
        assert!(far.variance[0] > 100.0 * decoded.variance[3]);
    }
}

#[test]
fn a_clean_helix_is_not_torn() {
    let helix = Array2::from_shape_fn((80, 3), |(row, column)| {
        let angle = row as f64 / 8.0;
        [angle.cos(), angle.sin(), angle][column]
    });
    let model = Gplvm::fit(helix.view(), &Options::new(1)).unwrap();
    let between =
        (&model.latents().slice(s![1.., ..]) + &model.latents().slice(s![..-1, ..])) / 2.0;
    let decoded = model.decode(between.view()).unwrap().mean;
    assert_close(&decoded.slice(s![.., ..2]).pow2().sum_axis(Axis(1)), &Array1::ones(79), 0.01);
}

#[test]
fn a_training_row_encodes_to_its_latent_and_a_close_one_nearby() {
    let data = noisy_curve(40);
    for options in variants(1) {
        let model = Gplvm::fit(data.view(), &options).unwrap();
        assert_close(&model.encode(data.view()).unwrap(), &model.latents(), 1e-8);
        assert_close(&model.encode((&data + 1e-9).view()).unwrap(), &model.latents(), 0.02);
    }
}

#[test]
fn training_starts_from_the_given_latents() {
    let (data, start) = (noisy_curve(20), random(20, 2, 5) * 50.0 + 7.0);
    let mut options = Options::new(2);
    (options.starting_latents, options.iterations) = (Some(start.clone()), 0);
    let unmoved = Gplvm::fit(data.view(), &options).unwrap();
    assert_eq!(unmoved.latents(), start);
    options.iterations = 50;
    let moved = Gplvm::fit(data.view(), &options).unwrap();
    assert!(moved.training().unwrap().cost < unmoved.training().unwrap().cost - 100.0);
}

#[test]
fn a_spare_dimension_gets_a_long_length_scale() {
    let mut options = Options::new(2);
    let positions = Array1::linspace(-1.0, 1.0, 50).insert_axis(Axis(1));
    options.starting_latents = Some(concatenate![Axis(1), positions, random(50, 1, 2)]);
    options.length_scales = LengthScales::PerDimension;
    let model = Gplvm::fit(noisy_curve(50).view(), &options).unwrap();
    let reach = model.latents().std_axis(Axis(0), 0.0)
        / Array1::from(model.gp().hyperparameters().length_scales.clone());
    assert!(reach[0] > 10.0 * reach[1], "{reach}");
}

#[test]
fn degenerate_data_trains_at_any_scale_with_the_dimensions_that_it_bears() {
    let line = Array2::from_shape_fn((5, 3), |(row, column)| (row * column) as f64);
    let twice = concatenate![Axis(0), noisy_curve(10), noisy_curve(10)];
    for (data, asked, borne) in
        [(line, 2, 1), (twice, 2, 2), (noisy_curve(6), 10, 5), (random(2, 3, 1), 2, 1)]
    {
        for scale in [1e-6, 1.0, 1e6] {
            for options in variants(asked) {
                let model = Gplvm::fit((&data * scale).view(), &options).unwrap();
                assert_eq!(model.dimensions(), borne);
                let decoded = model.decode(model.latents()).unwrap();
                // Two rows cannot tell signal from noise.
                assert_close(
                    &(decoded.mean / scale),
                    &data,
                    if data.nrows() == 2 { 0.2 } else { 0.05 },
                );
                assert!(decoded.variance.iter().all(|&variance| variance > 0.0));
            }
        }
    }
}

#[test]
fn memory_order_does_not_matter() {
    let columns = noisy_curve(40).t().as_standard_layout().into_owned();
    let strided = columns.t().slice_move(s![..;-2, ..]);
    for mut options in variants(2) {
        options.iterations = 5;
        let copy = Gplvm::fit(strided.as_standard_layout().view(), &options).unwrap();
        assert_close(&Gplvm::fit(strided, &options).unwrap().latents(), &copy.latents(), 1e-6);
    }
}

#[test]
fn cancelling_returns_the_model_so_far() {
    let cancel =
        |at: Progress| if at.done < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let model =
        Gplvm::fit_with_progress(noisy_curve(20).view(), &Options::default(), &cancel).unwrap();
    let training = model.training().unwrap();
    assert_eq!((training.stop, training.iterations), (StopReason::Cancelled, 3));
}

#[test]
fn bad_input_is_named() {
    let error = |data: &Array2<f64>, change: fn(&mut Options)| {
        let mut options = Options::default();
        change(&mut options);
        Gplvm::fit(data.view(), &options).unwrap_err()
    };
    assert_eq!(error(&Array2::ones((1, 4)), |_| ()), Error::NoVariation);
    assert_eq!(error(&Array2::ones((9, 4)), |_| ()), Error::NoVariation);
    assert_eq!(error(&Array2::ones((0, 4)), |_| ()), Error::Empty("data"));
    let mut data = noisy_curve(9);
    assert!(matches!(error(&data, |o| o.dimensions = 0), Error::Option { .. }));
    assert!(matches!(error(&data, |o| o.back_constraint = Some(1)), Error::NoSuchView { .. }));
    assert!(matches!(
        error(&data, |o| (o.back_constraint, o.back_constraint_width) = (Some(0), f64::NAN)),
        Error::Option { .. }
    ));
    assert!(matches!(
        error(&data, |o| o.starting_latents = Some(random(8, 2, 1))),
        Error::Size { .. }
    ));
    assert_eq!(
        error(&data, |o| o.starting_latents = Some(Array2::ones((9, 2)))),
        Error::NoVariation
    );
    data[[2, 5]] = f64::NAN;
    assert!(matches!(error(&data, |_| ()), Error::Value { row: 2, column: 5, .. }));
}
