//! Training and the search on masks, on synthetic shapes whose parameters are known.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use levelset_dct::grid_to_mask;
use ndarray::{Array2, ArrayView1, s};
use shape_synth::{Samples, figures, plates};

use crate::*;

fn train(samples: &Samples) -> Model {
    let parameters = Parameters::from_array(&samples.names, samples.parameters.view()).unwrap();
    let examples = Examples::new(&samples.masks).with_parameters(&parameters);
    Model::fit(&examples, &TrainOptions::default()).unwrap()
}

fn masks_only(masks: &[Array2<bool>]) -> Result<Model, Error> {
    Model::fit(&Examples::new(masks), &TrainOptions::default())
}

static JUMPS: LazyLock<Model> = LazyLock::new(|| train(&figures::star_jumps(100, 96, 1)));

fn repair(model: &Model, mask: &Array2<bool>) -> Found {
    model.repair(mask.view(), &SearchOptions::default()).unwrap()
}

fn iou(a: &Array2<bool>, b: &Array2<bool>) -> f64 {
    let count = |mask: Array2<bool>| mask.iter().filter(|&&pixel| pixel).count() as f64;
    count(a & b) / count(a | b)
}

/// The RMS error of the parameters, over their RMS deviation among `samples`.
fn error(hypothesis: &Hypothesis, truth: ArrayView1<'_, f64>, samples: &Samples) -> f64 {
    let gaps = hypothesis
        .parameters
        .iter()
        .zip(truth)
        .map(|(found, truth)| found.number().unwrap() - truth);
    (gaps.map(|gap| gap * gap).sum::<f64>()
        / samples.parameters.var_axis(ndarray::Axis(0), 0.0).sum())
    .sqrt()
}

/// The mask turned about its centre, on a larger canvas.
fn turned(mask: &Array2<bool>, angle: f64, mirrored: bool) -> Array2<bool> {
    let level_set = levelset_dct::signed_distance::<f32, _>(mask.view()).unwrap();
    grid_to_mask(
        level_set.view(),
        &Pose { x: 90.0, y: 80.0, scale: 1.2, angle, mirrored },
        (170, 180),
    )
    .unwrap()
}

#[test]
fn a_sound_mask_stays_as_it_is_and_gives_its_parameters() {
    let unseen = figures::star_jumps(8, 120, 2);
    for (mask, truth) in unseen.masks.iter().zip(unseen.parameters.outer_iter()) {
        let found = repair(&JUMPS, mask);
        let best = found.best();
        assert_eq!((&best.mask(), best.filled_share), (mask, 0.0));
        assert!(iou(&best.shape(), mask) > 0.8);
        assert!(error(best, truth, &unseen) < 0.25);
        assert!(found.hypotheses.is_sorted_by(|a, b| a.confidence >= b.confidence));
    }
}

#[test]
fn a_missing_part_is_restored_and_a_false_blob_dropped() {
    for truth in figures::star_jumps(4, 96, 3).masks {
        let mut damaged = truth.clone();
        damaged.slice_mut(s![42..58, ..]).fill(false);
        damaged.slice_mut(s![84..94, 2..12]).fill(true);
        let found = repair(&JUMPS, &damaged);
        let (before, after) = (iou(&damaged, &truth), iou(&found.best().mask(), &truth));
        assert!(before < 0.8 && after > 0.8, "{before} became {after}");
        assert!(!found.best().mask()[[89, 7]] && found.best().filled_share > 0.1);
    }
}

#[test]
fn shapes_with_holes_and_several_parts_are_completed() {
    let model = train(&plates::plates(80, 96, 1));
    for truth in plates::plates(4, 140, 2).masks {
        let mut probabilities = truth.mapv(f32::from);
        probabilities.slice_mut(s![.., 55..75]).fill(0.5);
        let best = model
            .complete(probabilities.view(), &SearchOptions::default())
            .unwrap()
            .hypotheses
            .remove(0);
        assert!(iou(&best.mask(), &truth) > 0.95 && iou(&best.shape(), &truth) > 0.85);
    }
}

#[test]
fn look_alike_views_are_separate_hypotheses_and_never_their_average() {
    let views = figures::turning(144, 96);
    let model = train(&figures::turning(72, 96));
    for view in [21, 39, 101] {
        let found = repair(&model, &views.masks[view]);
        let errors = |view: usize| {
            found
                .hypotheses
                .iter()
                .map(|h| error(h, views.parameters.row(view), &views))
                .collect::<Vec<_>>()
        };
        let (own, opposite) = (errors(view), errors((view + 72) % 144));
        assert!(own.iter().any(|&error| error < 0.2), "{own:?}");
        assert!(opposite.iter().any(|&error| error < 0.4), "{opposite:?}");
        assert!(own[0].min(opposite[0]) < 0.2);
    }
}

#[test]
fn a_turned_mask_is_found_with_its_angle() {
    let unseen = figures::star_jumps(3, 96, 4);
    for (index, angle) in [1.0, -2.0, 2.8].into_iter().enumerate() {
        let mask = turned(&unseen.masks[index], angle, false);
        let best = repair(&JUMPS, &mask).hypotheses.remove(0);
        assert!((best.pose.angle - angle).abs() < 0.15, "{:?}", best.pose);
        assert_eq!(best.mask(), mask);
    }
}

#[test]
fn mixed_orientations_are_aligned_unless_parameters_could_change_meaning() {
    let mut samples = figures::star_jumps(60, 96, 5);
    assert!(!masks_only(&samples.masks).unwrap().aligned);
    for (index, mask) in samples.masks.iter_mut().enumerate() {
        *mask = turned(mask, 2.4 * index as f64, index % 3 == 0);
    }
    let model = masks_only(&samples.masks).unwrap();
    assert!(model.aligned && !train(&samples).aligned);
    let unseen = turned(&figures::star_jumps(1, 96, 6).masks[0], 0.8, false);
    assert!(iou(&repair(&model, &unseen).best().shape(), &unseen) > 0.75);
}

#[test]
fn another_class_has_low_confidence() {
    let confidence = |samples: Samples| -> Vec<f64> {
        samples.masks.iter().map(|mask| repair(&JUMPS, mask).best().confidence).collect()
    };
    assert!(confidence(plates::plates(4, 96, 7)).iter().all(|&confidence| confidence < 0.1));
    assert!(confidence(figures::star_jumps(8, 96, 7)).iter().sum::<f64>() > 8.0 * 0.6);
}

#[test]
fn strides_and_repeats_do_not_change_the_result() {
    let mask = figures::star_jumps(1, 96, 8).masks.remove(0);
    let transposed = mask.t().as_standard_layout().to_owned();
    let strided = JUMPS.repair(transposed.t(), &SearchOptions::default()).unwrap();
    assert_eq!(strided.best().parameters, repair(&JUMPS, &mask).best().parameters);
}

#[test]
fn few_masks_train_with_the_dimensions_that_they_bear() {
    for count in [2, 6] {
        let samples = figures::star_jumps(count, 96, 9);
        let model = train(&samples);
        assert!(
            model.levels()[0] < count && model.to_string().contains("as many as the data bears")
        );
        assert_eq!(repair(&model, &samples.masks[0]).best().mask(), samples.masks[0]);
    }
}

#[test]
fn bad_training_input_is_named() {
    let mut masks = figures::star_jumps(4, 64, 1).masks;
    assert_eq!(masks_only(&masks[..1]).unwrap_err(), Error::TooFewShapes);
    assert_eq!(masks_only(&vec![masks[0].clone(); 5]).unwrap_err(), Error::TooFewShapes);
    let cancelled =
        Model::fit_with_progress(&Examples::new(&masks), &TrainOptions::default(), &|_| {
            ControlFlow::Break(())
        });
    assert_eq!(cancelled.unwrap_err(), Error::Cancelled);
    masks[2].fill(false);
    let empty = Error::Shape(levelset_dct::Error::EmptyMask);
    assert_eq!(masks_only(&masks).unwrap_err().example(), Some((2, &empty)));
}

#[test]
fn bad_search_input_is_named_and_odd_input_is_answered() {
    let options = SearchOptions::default();
    for mask in [Array2::default((0, 0)), Array2::default((9, 9)), Array2::from_elem((9, 9), true)]
    {
        assert!(matches!(JUMPS.repair(mask.view(), &options), Err(Error::Shape(_))));
    }
    let mut probabilities = Array2::from_elem((20, 30), 0.5);
    assert_eq!(JUMPS.complete(probabilities.view(), &options).unwrap_err(), Error::NoObject);
    probabilities[[3, 4]] = f32::NAN;
    let error = JUMPS.complete(probabilities.view(), &options).unwrap_err();
    assert_eq!(error.to_string(), "the probability at row 3, column 4 is NaN");

    let odd: [fn((usize, usize)) -> bool; 4] =
        [|at| at == (0, 0), |at| at.0 == 0, |at| (at.0 + at.1) % 2 == 0, |at| at != (0, 1)];
    for size in [(2, 2), (3, 700), (600, 500)] {
        for pixel in odd {
            let best = repair(&JUMPS, &Array2::from_shape_fn(size, pixel)).hypotheses.remove(0);
            assert!(
                best.mask().dim() == size && (0.0..0.5).contains(&best.confidence),
                "{size:?}: {}",
                best.confidence
            );
        }
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_model_gives_the_same_answers() {
    let loaded: Model = postcard::from_bytes(&postcard::to_stdvec(&*JUMPS).unwrap()).unwrap();
    let mask = figures::star_jumps(1, 96, 8).masks.remove(0);
    for (a, b) in repair(&loaded, &mask).hypotheses.iter().zip(repair(&JUMPS, &mask).hypotheses) {
        assert_eq!((&a.parameters, a.pose, a.confidence), (&b.parameters, b.pose, b.confidence));
    }
}
