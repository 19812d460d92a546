//! Whole models on synthetic heads, whose true shapes and views are known.

use std::ops::ControlFlow;

use affine_multiview::{Error as GeometryError, Similarity, StableOptions};
use ndarray::{Array2, Array3, ArrayView2, Axis, s};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use shape_numerics::unobserved;
use shape_synth::heads::{EXPRESSIONS, Head, LANDMARKS, observe};

use crate::*;

const METHODS: [Method; 3] = [Method::Flat, Method::Paper, Method::Refined];
const NOISE: f64 = 0.004;

fn heads(count: usize) -> Array3<f64> {
    observe(&Head::random(count, 1), NOISE, 2)
}

fn frontal(count: usize) -> Array3<f64> {
    observe(
        &Head::random(count, 1)
            .into_iter()
            .map(|head| Head { yaw: 0.0, pitch: 0.0, ..head })
            .collect::<Vec<_>>(),
        NOISE,
        2,
    )
}

fn asking(method: Method) -> Options {
    Options { method: Some(method), modes: Some(3), ..Options::default() }
}

fn train(points: &Array3<f64>, options: &Options) -> Result<Model, Error> {
    Model::fit(&Samples::new(points.view()), options)
}

fn distance(found: &Array2<f64>, truth: ArrayView2<f64>) -> f64 {
    ((found - &truth).pow2().sum() / truth.nrows() as f64).sqrt()
}

/// The mean error of drawing unseen heads in other unseen heads' views.
fn transfer_error(model: &Model) -> f64 {
    let error = |pair: &[Head]| {
        let [shape, view] = [0, 1].map(|i| model.fit_sample(pair[i].landmarks().view()).unwrap());
        let truth = Head { expression: pair[0].expression, ..pair[1] }.landmarks();
        let found = model.transfer(&shape, &view.pose).unwrap();
        distance(
            &Similarity::between(found.view(), truth.view()).unwrap().apply(found.view()),
            truth.view(),
        )
    };
    Head::random(40, 9).chunks(2).map(error).sum::<f64>() / 20.0
}

fn knock_out(points: &mut Array3<f64>) {
    for (i, mut sample) in points.outer_iter_mut().enumerate() {
        (0..LANDMARKS)
            .filter(|point| (point * 7 + i * 3) % 11 < 2)
            .for_each(|point| sample.row_mut(point).fill(f64::NAN));
    }
}

#[test]
fn defaults_find_the_kind_of_data_and_its_three_modes() {
    for (points, method) in [
        (heads(200), Method::Refined),
        (frontal(200), Method::Flat),
        (observe(&Head::turning(), NOISE, 3), Method::Refined),
    ] {
        let model = train(&points, &Options::default()).unwrap();
        assert_eq!((model.method(), model.modes(), model.has_view_terms()), (method, 3, false));
        assert_eq!(model.summary().stop, StopReason::Converged);
    }
}

#[test]
fn the_refinement_recovers_angles_and_the_shape_in_3d() {
    let model = train(&heads(200), &Options::default()).unwrap();
    let front = model.fit_sample(Head::default().landmarks().view()).unwrap().pose.angles();
    for yaw in [-50.0, -10.0, 30.0] {
        let head = Head { expression: [0.9, 0.1, 0.5], yaw, ..Head::default() };
        let fit = model.fit_sample((head.landmarks() * 80.0 + 300.0).view()).unwrap();
        assert!(
            ((fit.pose.angles().yaw - front.yaw).to_degrees() - yaw).abs() < 0.5,
            "{:?}",
            fit.pose.angles()
        );
        assert!(fit.residual < NOISE && fit.stop == StopReason::Converged);
        let span = |shape: &Array2<f64>, a, b| (&shape.row(a) - &shape.row(b)).pow2().sum().sqrt();
        let (found, truth) =
            (model.shape_3d(&fit.shape).unwrap() * fit.pose.size() / 80.0, head.shape());
        assert!(
            (0..LANDMARKS)
                .all(|point| (span(&found, 1, point) - span(&truth, 1, point)).abs() < 0.02)
        );
    }
}

#[test]
fn transfer_improves_from_flat_to_paper_to_refined() {
    let [flat, paper, refined] =
        METHODS.map(|method| transfer_error(&train(&heads(150), &asking(method)).unwrap()));
    assert!(
        refined < NOISE && refined < paper && paper < 0.02 && flat > 0.05,
        "{flat} {paper} {refined}"
    );
}

#[test]
fn the_papers_own_choices_train_too() {
    let mut options = asking(Method::Paper);
    options.paper = PaperOptions {
        stable: Some(StableOptions::default()),
        real_references: true,
        correspondence: true,
    };
    let model = train(&observe(&Head::turning(), 0.0, 0), &options).unwrap();
    assert!(
        model
            .fit_sample(
                Head { expression: [0.5; 3], yaw: 12.0, ..Head::default() }.landmarks().view()
            )
            .unwrap()
            .residual
            < 0.02
    );
}

#[test]
fn shape_parameters_do_not_follow_the_view() {
    let model = train(&observe(&Head::turning(), 0.0, 0), &Options::default()).unwrap();
    for expression in EXPRESSIONS {
        let [left, right] = [-22.0, 18.0].map(|yaw| {
            model
                .fit_sample(Head { expression, yaw, ..Head::default() }.landmarks().view())
                .unwrap()
        });
        assert!(
            left.shape.iter().zip(&right.shape).all(|(a, b)| (a - b).abs() < 0.01),
            "{:?} {:?}",
            left.shape,
            right.shape
        );
    }
}

proptest! {
    #![proptest_config(Config { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn noise_free_transfer_of_a_rigid_shape_is_exact_at_any_scale(seed: u64, exponent in -6.0..=6.0f64) {
        let scale = 10f64.powf(exponent);
        let views: Vec<_> = Head::random(14, seed).into_iter().map(|head| Head { expression: [0.3; 3], ..head }).collect();
        let points = observe(&views, 0.0, 0) * scale;
        for method in [Method::Paper, Method::Refined] {
            let model = train(&points.slice(s![2.., .., ..]).to_owned(), &Options { method: Some(method), ..Options::default() }).unwrap();
            let [shape, view] = [0, 1].map(|i| model.fit_sample(points.index_axis(Axis(0), i)).unwrap());
            let error = distance(&model.transfer(&shape, &view.pose).unwrap(), points.index_axis(Axis(0), 1));
            prop_assert!(model.modes() == 0 && error < 1e-9 * scale, "{method}: {error}");
        }
    }
}

#[test]
fn every_method_trains_on_gaps_and_fills_them() {
    for method in METHODS {
        let truth = if method == Method::Flat { frontal(150) } else { heads(150) };
        let mut points = truth.clone();
        knock_out(&mut points);
        let model = train(&points.slice(s![10.., .., ..]).to_owned(), &asking(method)).unwrap();
        for (given, truth) in points.outer_iter().zip(truth.outer_iter()).take(10) {
            let error = distance(&model.fit_sample(given).unwrap().points, truth);
            assert!(
                error < if method == Method::Paper { 0.02 } else { 2.0 * NOISE },
                "{method}: {error}"
            );
        }
    }
}

#[test]
fn tied_views_share_one_shape() {
    let points = observe(&Head::turning(), NOISE, 4);
    let labels: Vec<usize> = (0..44).map(|i| i / 11).collect();
    for method in METHODS {
        let options = Options { modes: Some(10), ..asking(method) };
        let model =
            Model::fit(&Samples::new(points.view()).with_specimens(&labels), &options).unwrap();
        assert_eq!((model.modes(), model.summary().specimens), (3, 4));
        let fits = model.fit_specimen(points.slice(s![11..22;5, .., ..])).unwrap();
        assert!(fits.len() == 3 && fits.iter().all(|fit| fit.shape == fits[0].shape));
        assert!(method != Method::Refined || fits.iter().all(|fit| fit.residual < 2.5 * NOISE));
    }
}

#[test]
fn landmarks_that_slide_with_the_view_get_view_terms() {
    let slid = |head: &Head| {
        let mut points = head.landmarks();
        points.slice_mut(s![17..20, 1]).mapv_inplace(|y| y + 0.3 * head.yaw.to_radians());
        points
    };
    let views: Vec<_> =
        Head::random(300, 5).into_iter().map(|head| Head { roll: 0.0, ..head }).collect();
    let mut points = observe(&views, NOISE, 6);
    points
        .outer_iter_mut()
        .zip(&views)
        .for_each(|(mut sample, head)| sample += &(slid(head) - head.landmarks()));
    let model = train(&points, &asking(Method::Refined)).unwrap();
    let [left, right] =
        [-25.0, 25.0].map(|yaw| slid(&Head { yaw, expression: [0.5; 3], ..Head::default() }));
    let [from, to] = [&left, &right].map(|points| model.fit_sample(points.view()).unwrap());
    assert!(model.has_view_terms());
    assert!(distance(&model.transfer(&from, &to.pose).unwrap(), right.view()) < 0.005);
}

#[test]
fn a_full_turn_trains() {
    let views: Vec<_> = Head::random(200, 7)
        .into_iter()
        .map(|head| Head { yaw: head.yaw * 180.0 / 35.0, ..head })
        .collect();
    let model = train(&observe(&views, NOISE, 8), &Options::default()).unwrap();
    assert!(model.method() == Method::Refined && transfer_error(&model) < 0.002);
}

#[test]
fn a_mirrored_sample_is_flagged_and_does_no_harm() {
    for mut points in [frontal(80), heads(80)] {
        let plain = points.index_axis(Axis(0), 0).to_owned();
        points.slice_mut(s![0, .., 0]).mapv_inplace(|x| -x);
        let model = train(&points, &Options::default()).unwrap();
        let [mirrored, plain] = [points.index_axis(Axis(0), 0), plain.view()]
            .map(|view| model.fit_sample(view).unwrap());
        assert!(mirrored.pose.is_mirrored() && !plain.pose.is_mirrored() && model.modes() == 3);
        assert!(
            distance(&model.aligned(&mirrored).unwrap(), model.aligned(&plain).unwrap().view())
                < 1e-6
        );
    }
}

#[test]
fn aligned_samples_of_a_flat_model_keep_all_their_detail() {
    let points = frontal(40);
    let (model, sample) =
        (train(&points, &Options::default()).unwrap(), points.index_axis(Axis(0), 3));
    let aligned = model.aligned(&model.fit_sample(sample).unwrap()).unwrap();
    assert!(
        distance(
            &Similarity::between(aligned.view(), sample).unwrap().apply(aligned.view()),
            sample
        ) < 1e-12
    );
}

#[test]
fn memory_order_does_not_matter() {
    let points = heads(40);
    let transposed = points.t().as_standard_layout().into_owned().reversed_axes();
    let [a, b] = [&points, &transposed].map(|points| {
        train(points, &Options::default())
            .unwrap()
            .fit_sample(points.index_axis(Axis(0), 0))
            .unwrap()
    });
    assert!(distance(&a.points, b.points.view()) < 1e-9);
}

#[test]
fn degenerate_training_data_gets_a_typed_error() {
    let error = |points: ndarray::ArrayView3<f64>, options: &Options| {
        Model::fit(&Samples::new(points), options).unwrap_err()
    };
    let (mut points, defaults) = (heads(30), Options::default());
    assert!(matches!(error(points.slice(s![..1, .., ..]), &defaults), Error::TooFewSamples { .. }));
    assert!(matches!(
        error(points.slice(s![.., ..3, ..]), &defaults),
        Error::InSample { sample: 0, .. }
    ));
    let alike = observe(&[Head::default(); 9], 0.0, 0);
    assert!(matches!(error(alike.view(), &defaults), Error::NoVariation));
    let mut coplanar = points.clone();
    for (mut sample, head) in coplanar.outer_iter_mut().zip(Head::random(30, 0)) {
        let squeeze = ndarray::array![head.yaw.to_radians().cos(), 1.0];
        sample.assign(&(Head::default().landmarks() * squeeze));
    }
    let short: Vec<_> =
        (0..30).map(|i| Head { yaw: f64::from(i) / 100.0, ..Head::default() }).collect();
    for method in [Method::Paper, Method::Refined] {
        for flat in [&alike, &coplanar, &observe(&short, NOISE, 0)] {
            assert!(matches!(
                error(flat.view(), &asking(method)),
                Error::Geometry(GeometryError::NoDepth)
            ));
        }
    }
    points.slice_mut(s![.., 4, ..]).fill(f64::NAN);
    assert!(matches!(
        error(points.view(), &defaults),
        Error::Geometry(GeometryError::NeverSeen { point: 4 })
    ));
    points[[7, 2, 1]] = f64::INFINITY;
    assert_eq!(
        error(points.view(), &defaults).to_string(),
        "sample 7: coordinate 1 of point 2 is inf"
    );
}

#[test]
fn tiny_sets_train_or_say_why_not() {
    for (samples, landmarks, method) in
        (2..8).flat_map(|n| [4, 5, 9].map(|l| METHODS.map(|m| (n, l, m)))).flatten()
    {
        let points = heads(samples).slice(s![.., 4..4 + landmarks, ..]).to_owned();
        match train(&points, &asking(method)) {
            Ok(model) => {
                assert!(model.fit_sample(points.index_axis(Axis(0), 0)).unwrap().residual < 0.2)
            }
            Err(error) => assert!(
                matches!(error, Error::Geometry(GeometryError::NoDepth)),
                "{samples} x {landmarks}: {error}"
            ),
        }
    }
}

#[test]
fn bad_samples_and_parameters_get_a_typed_error() {
    let model = train(&heads(40), &Options::default()).unwrap();
    let line = Array2::from_shape_fn((LANDMARKS, 2), |(row, _)| row as f64);
    assert!(matches!(model.fit_sample(line.view()), Err(Error::Collinear)));
    assert!(matches!(
        model.fit_sample(line.slice(s![1.., ..])),
        Err(Error::Count { found: 33, .. })
    ));
    assert!(matches!(
        model.fit_sample((line * f64::NAN).view()),
        Err(Error::Geometry(GeometryError::TooFewPoints { .. }))
    ));
    assert!(matches!(model.draw(&[0.0], &Pose::default()), Err(Error::Count { .. })));
    assert!(matches!(model.shape_3d(&[f64::NAN; 3]), Err(Error::NotFinite)));
}

#[test]
fn an_observer_cancels() {
    let result =
        Model::fit_with_progress(&Samples::new(heads(40).view()), &Options::default(), &|_| {
            ControlFlow::Break(())
        });
    assert!(matches!(result, Err(Error::Cancelled)));
}

#[test]
fn the_coupled_model_reproduces_simultaneous_views() {
    let pair = |head: &Head| {
        [-20.0, 20.0]
            .map(|yaw| Head { expression: head.expression, yaw, ..Head::default() }.landmarks())
    };
    let model =
        CoupledViewModel::fit(&Head::random(30, 1).iter().map(pair).collect::<Vec<_>>(), Some(5))
            .unwrap();
    let unseen = pair(&Head::random(1, 2)[0]);
    let found = model.views(&model.parameters(&unseen).unwrap()).unwrap();
    assert!(
        model.modes() == 3
            && (0..2).all(|side| distance(&found[side], unseen[side].view()) < 1e-10)
    );
}

#[test]
fn cross_validation_keeps_twins_together_and_names_a_wrong_sample() {
    let mut points = heads(100);
    let twin = &points.index_axis(Axis(0), 10) * 2.0 + 1.0;
    points.index_axis_mut(Axis(0), 71).assign(&twin);
    points[[40, 12, 0]] += 0.4;
    let labels: Vec<usize> = (0..100).map(|i| i / 2).collect();
    let options =
        ValidationOptions { train: asking(Method::Refined), ..ValidationOptions::default() }
            .with_groups(&labels);
    let found = cross_validate(&Samples::new(points.view()), &options, &unobserved).unwrap();
    assert!(found.samples.chunks(2).all(|pair| pair[0].fold == pair[1].fold));
    assert_eq!(found.samples[10].fold, found.samples[71].fold);
    assert_eq!((found.suspects(), found.samples[40].worst_landmark), (vec![40], 12));
    let [model, flat, mean] =
        [|s: &HeldOut| s.model, |s: &HeldOut| s.flat, |s: &HeldOut| s.mean_shape]
            .map(|part| found.mean(part));
    assert!(
        model.fit < flat.fit
            && flat.fit < mean.fit
            && model.fit < model.hidden
            && model.hidden < mean.hidden
    );
    let one_group = ValidationOptions::default().with_groups(&[0; 100]);
    assert!(matches!(
        cross_validate(&Samples::new(points.view()), &one_group, &unobserved),
        Err(Error::TooFewFolds)
    ));
}

#[cfg(feature = "serde")]
#[test]
fn stored_models_give_the_same_answers_and_survive_corruption() {
    let mut points = heads(30).slice(s![.., ..12, ..]).to_owned();
    points[[0, 3, 0]] = f64::NAN;
    let sample = points.index_axis(Axis(0), 0);
    let load = |bytes: &[u8]| postcard::from_bytes::<Model>(bytes).ok();
    for method in METHODS {
        let model = train(&points, &asking(method)).unwrap();
        let bytes = postcard::to_stdvec(&model).unwrap();
        assert!(
            distance(
                &load(&bytes).unwrap().fit_sample(sample).unwrap().points,
                model.fit_sample(sample).unwrap().points.view()
            ) < 1e-12
        );
        for (position, flip) in
            (0..bytes.len()).flat_map(|position| [(position, 0x01), (position, 0xc0)])
        {
            let mut altered = bytes.clone();
            altered[position] ^= flip;
            if let Some(Ok(fit)) = load(&altered).map(|model| model.fit_sample(sample)) {
                assert!(fit.points.iter().all(|value| value.is_finite()));
            }
        }
    }
}

#[test]
fn stray_samples_are_left_out_and_rare_ones_are_not() {
    let mut views = Head::random(150, 1);
    views.iter_mut().for_each(|head| (head.yaw, head.pitch) = (head.yaw / 3.0, head.pitch / 3.0));
    views[7].yaw = 70.0;
    let mut points = observe(&views, NOISE, 2);
    points[[20, 5, 0]] = 40.0;
    let shuffled = points
        .slice(s![90, .., ..])
        .select(Axis(0), &(0..LANDMARKS).map(|i| i * 7 % LANDMARKS).collect::<Vec<_>>());
    points.slice_mut(s![90, .., ..]).assign(&shuffled);
    let model = train(&points, &Options::default()).unwrap();
    assert_eq!((model.method(), model.modes()), (Method::Refined, 3));
    assert_eq!(model.summary().left_out, [20, 90]);
}
