use std::ops::ControlFlow;
use std::sync::LazyLock;

use ndarray::Array3;
use rand::{Rng, SeedableRng};
use shape_numerics::unobserved;

use super::*;

/// A striped ellipse at a random place on a plain ground of the same two greys. Odd seeds have
/// upright stripes and even ones level stripes.
fn scene(seed: u64) -> (Array3<u8>, Array2<bool>) {
    let mut random = rand_pcg::Pcg32::seed_from_u64(seed);
    let [x, y, a, b] = [36.0..60.0, 34.0..46.0, 18.0..30.0, 18.0..28.0]
        .map(|range| random.random_range::<f32, _>(range));
    let mask = Array2::from_shape_fn((80, 96), |(r, c)| {
        ((c as f32 - x) / a).hypot((r as f32 - y) / b) < 1.0
    });
    let photo = Array3::from_shape_fn((80, 96, 1), |(r, c, _)| {
        let across = if seed % 2 == 1 { c } else { r };
        let light = if mask[[r, c]] { across / 2 % 2 == 0 } else { r + c < 88 };
        70 + 100 * u8::from(light) + random.random_range(0..20)
    });
    (photo, mask)
}

fn fit(
    scenes: &[(Array3<u8>, Array2<bool>)],
    steps: usize,
    observer: Observer,
) -> Result<Appearance, Error> {
    let examples: Vec<_> = scenes.iter().map(|(photo, mask)| (photo.view(), mask.view())).collect();
    Appearance::fit(&examples, &AppearanceOptions { steps: Some(steps), seed: 0 }, observer)
}

pub(super) fn trained() -> &'static Appearance {
    static MODEL: LazyLock<Appearance> =
        LazyLock::new(|| fit(&(0..12).map(scene).collect::<Vec<_>>(), 60, &unobserved).unwrap());
    &MODEL
}

#[test]
fn texture_is_learned_where_colour_says_nothing() {
    for (photo, mask) in (100..104).map(scene) {
        // Off centre, so that the mean shape would not do.
        let mut region = Window::around(mask.view()).unwrap();
        region.width *= 1.3;
        let shape = mask.mapv(f32::from);
        for prior in [Prior::Boxed, Prior::Shape(shape.view())] {
            let odds = trained().log_odds(photo.view(), &region, prior).unwrap();
            let wrong = odds.iter().zip(&mask).filter(|&(&odds, &inside)| (odds > 0.0) != inside);
            let share = wrong.count() as f32 / shape.sum();
            assert!(share < 0.12, "{share}");
        }
    }
}

#[test]
fn resemblance_sees_inside_the_outline() {
    for seed in 100..104 {
        let (photo, mask) = scene(seed);
        let weights = trained().resemblance(photo.view(), mask.view()).unwrap();
        let same_stripes: f32 = weights.iter().skip(seed as usize % 2).step_by(2).sum();
        assert!((0.99..1.001).contains(&same_stripes), "{weights}");
    }
}

#[test]
fn the_thread_count_does_not_change_the_model() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&[scene(0), scene(1)], 3, &unobserved).unwrap())
    });
    assert_eq!(one, three);
}

#[test]
fn a_mask_of_one_pixel_or_of_all_trains() {
    let dot = Array2::from_shape_fn((80, 96), |at| at == (0, 95));
    let scenes = [(scene(0).0, dot), (scene(1).0, Array2::from_elem((80, 96), true))];
    let model = fit(&scenes, 5, &unobserved).unwrap();
    let odds = model.log_odds(scenes[0].0.view(), &Window::whole((80, 96)), Prior::Anywhere);
    assert!(odds.unwrap().sum().is_finite());
}

#[test]
fn bad_input_is_named() {
    let message = |second| fit(&[scene(0), second], 1, &unobserved).unwrap_err().to_string();
    let (photo, mask) = scene(1);
    assert_eq!(message((photo.clone(), mask.mapv(|_| false))), "example 1: the mask is empty");
    assert!(message((photo, mask.t().to_owned())).contains("(96, 80)"));
    assert!(message((Array3::zeros((80, 96, 4)), mask)).contains("not 4"));
    assert_eq!(fit(&[scene(0)], 1, &unobserved), Err(Error::TooFewExamples(1)));
    assert_eq!(fit(&[scene(0), scene(1)], 9, &|_| ControlFlow::Break(())), Err(Error::Cancelled));
    let nan = Array3::from_elem((9, 9, 3), f32::NAN);
    assert!(trained().log_odds(nan.view(), &Window::whole((9, 9)), Prior::Boxed).is_err());
}
