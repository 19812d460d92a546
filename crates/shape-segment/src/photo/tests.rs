use std::sync::LazyLock;

use ndarray::{Array3, Axis, s};
use shape_appearance::Window;
use shape_synth::{Photo, PhotoOptions, figures, photo};

use super::*;
use crate::{Examples, TrainOptions};

static MASKS: LazyLock<Vec<Array2<bool>>> = LazyLock::new(|| figures::star_jumps(40, 128, 1).masks);
static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model::fit(&Examples::new(&MASKS), &TrainOptions::default()).unwrap());

/// An unseen figure in clutter.
fn scene(seed: u64, change: impl FnOnce(&mut PhotoOptions)) -> Photo {
    let mut options = PhotoOptions::default();
    change(&mut options);
    photo(figures::star_jumps(3, 128, 100 + seed).masks[seed as usize % 3].view(), &options, seed)
}

fn boxed(scene: &Photo) -> Start<'static> {
    let [x, y, width, height] = scene.loose_bounds(0.05);
    Start::Box(Rect { x, y, width, height })
}

fn segment(model: &Model, pixels: &Array3<u8>, start: Start<'_>) -> Found {
    model.segment(pixels.view(), start, &SearchOptions::default()).unwrap()
}

fn overlap(found: &Found, truth: &Array2<bool>) -> f64 {
    let mask = found.best().mask();
    (&mask & truth).mapv(f64::from).sum() / (&mask | truth).mapv(f64::from).sum()
}

#[track_caller]
fn assert_overlap(found: &Found, truth: &Array2<bool>, least: f64) {
    let overlap = overlap(found, truth);
    assert!(overlap > least, "the overlap is {overlap}");
}

#[test]
fn a_part_behind_a_bar_is_restored() {
    let scene = scene(3, |options| options.occlusion = 0.2);
    let found = segment(&MODEL, &scene.pixels, boxed(&scene));
    assert_overlap(&found, &scene.mask, 0.85);
    let hidden = &scene.mask & &scene.occluder;
    let restored = &hidden & &found.best().mask();
    assert!(restored.mapv(f64::from).sum() > 0.7 * hidden.mapv(f64::from).sum());
}

#[test]
fn a_figure_is_found_from_a_box_from_the_whole_photo_and_from_nothing() {
    for scene in (0..4).map(|seed| scene(seed, |_| ())) {
        for start in [boxed(&scene), Start::Box(Rect::whole(scene.mask.dim())), Start::Anywhere] {
            assert_overlap(&segment(&MODEL, &scene.pixels, start), &scene.mask, 0.75);
        }
    }
}

#[test]
fn the_papers_method_finds_it_too() {
    let (scene, options) =
        (scene(1, |_| ()), SearchOptions { method: Method::Paper, hypotheses: 1 });
    assert_overlap(
        &MODEL.segment(scene.pixels.view(), boxed(&scene), &options).unwrap(),
        &scene.mask,
        0.7,
    );
}

#[test]
fn a_turned_figure_gives_its_angle() {
    let scene = scene(2, |options| (options.angle, options.clutter) = (1.9, 4));
    let found = segment(&MODEL, &scene.pixels, boxed(&scene));
    assert_overlap(&found, &scene.mask, 0.8);
    assert!((found.best().pose.angle - 1.9).abs() < 0.25, "{:?}", found.best().pose);
}

#[test]
fn a_photo_without_the_object_has_low_confidence() {
    for seed in 0..4 {
        let with = scene(seed, |_| ());
        let without = photo(Array2::default((9, 9)).view(), &PhotoOptions::default(), seed).pixels;
        assert!(segment(&MODEL, &with.pixels, boxed(&with)).best().confidence > 0.5);
        for pixels in [without, Array3::from_elem((240, 320, 3), 128)] {
            let confidence = segment(&MODEL, &pixels, boxed(&with)).best().confidence;
            assert!(confidence < 0.5, "{confidence}");
        }
    }
}

#[test]
fn a_video_is_followed_and_a_lost_object_found_again() {
    let frame =
        |x: f64| scene(5, |options| (options.fill, options.centre) = (0.45, Some([x, 120.0])));
    let first = frame(60.0);
    let mut found = segment(&MODEL, &first.pixels, boxed(&first));
    for (x, shown) in
        [(66.0, true), (73.0, true), (0.0, false), (250.0, true), (244.0, true), (90.0, true)]
    {
        let scene = frame(if shown { x } else { -900.0 });
        found = segment(&MODEL, &scene.pixels, Start::Previous(&found));
        assert_eq!(found.best().confidence > 0.5, shown, "at {x}: {}", found.best().confidence);
        if shown {
            assert_overlap(&found, &scene.mask, 0.8);
        }
    }
}

#[test]
fn learned_appearance_finds_what_colours_cannot() {
    // Upright stripes on level ones, in the same two greys.
    let striped = |mask: &Array2<bool>| {
        Array3::from_shape_fn((mask.nrows(), mask.ncols(), 1), |(row, column, _)| {
            if (if mask[[row, column]] { column } else { row }) % 4 < 2 { 70 } else { 170 }
        })
    };
    let photos: Vec<_> = MASKS.iter().map(striped).collect();
    let options = TrainOptions { appearance_steps: Some(100), ..TrainOptions::default() };
    let model = Model::fit(&Examples::new(&MASKS).with_photos(&photos), &options).unwrap();
    let truth = figures::star_jumps(1, 128, 7).masks.remove(0);
    assert_overlap(&segment(&model, &striped(&truth), Start::Anywhere), &truth, 0.75);
    assert!(overlap(&segment(&MODEL, &striped(&truth), Start::Anywhere), &truth) < 0.6);
}

#[test]
fn grey_strided_and_tiny_photos_work() {
    let scene = scene(3, |options| (options.colours, options.clutter) = ([[250; 3]; 2], 0));
    let grey = scene.pixels.slice(s![.., .., 1..2]);
    let found = MODEL.segment(grey, boxed(&scene), &SearchOptions::default()).unwrap();
    assert_overlap(&found, &scene.mask, 0.8);
    assert_eq!(found.best().mask(), segment(&MODEL, &grey.to_owned(), boxed(&scene)).best().mask());
    for size in [(4, 4), (4, 900), (900, 5)] {
        let pixels = Window::whole((240, 320))
            .with_samples(size)
            .crop(grey)
            .unwrap()
            .mapv(|value| value as u8);
        // The memory is of a frame of another size.
        let next = segment(&MODEL, &pixels, Start::Previous(&found));
        assert_eq!(segment(&MODEL, &pixels, Start::Previous(&next)).best().mask().dim(), size);
    }
}

#[test]
fn bad_boxes_and_photos_are_refused() {
    let pixels = scene(0, |_| ()).pixels;
    let result = |pixels, [x, y, width, height]: [f64; 4]| {
        MODEL.segment(pixels, Start::Box(Rect { x, y, width, height }), &SearchOptions::default())
    };
    assert!(result(pixels.view(), [-50.0, 100.0, 200.0, 900.0]).is_ok());
    for rect in [
        [400.0, 0.0, 50.0, 50.0],
        [9.0, 9.0, 2.0, 2.0],
        [f64::NAN, 0.0, 50.0, 50.0],
        [90.0, 90.0, -50.0, -50.0],
    ] {
        assert!(matches!(result(pixels.view(), rect), Err(Error::Box { .. })));
    }
    let two_channels = result(pixels.view().split_at(Axis(2), 2).0, [0.0, 0.0, 50.0, 50.0]);
    assert!(two_channels.unwrap_err().to_string().contains("1 or 3 channels"));
}
