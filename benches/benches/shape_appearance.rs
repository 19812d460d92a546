//! The pieces of `shape-appearance`, on synthetic photos.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use shape_appearance::{
    Appearance, AppearanceOptions, Correlator, CutOptions, LocalColours, Prior, Window, cut,
    unobserved,
};
use shape_synth::{Photo, PhotoOptions, figures, photo};

fn photos(count: usize, shape: (usize, usize)) -> Vec<Photo> {
    let mut options = PhotoOptions::default();
    options.shape = shape;
    let masks = figures::star_jumps(count, 128, 1).masks;
    masks.iter().zip(0..).map(|(mask, seed)| photo(mask.view(), &options, seed)).collect()
}

fn pieces(criterion: &mut Criterion) {
    let large = photos(1, (3000, 4000)).remove(0);
    let window = Window::whole((3000, 4000)).with_samples((180, 240));
    criterion.bench_function("shrink 4000 x 3000", |b| b.iter(|| window.crop(large.pixels.view())));

    let image = window.crop(large.pixels.view()).unwrap();
    let object = window.crop_map(large.mask.view()).unwrap();
    let background = 1.0 - &object;
    let colours = LocalColours::new(image.view()).unwrap();
    let odds = colours.log_odds(object.view(), background.view()).unwrap();
    criterion.bench_function("palette 240 x 180", |b| b.iter(|| LocalColours::new(image.view())));
    criterion.bench_function("local colours 240 x 180", |b| {
        b.iter(|| colours.log_odds(object.view(), background.view()));
    });
    criterion.bench_function("cut 240 x 180", |b| {
        b.iter(|| cut(image.view(), odds.view(), &CutOptions::default()));
    });
    let correlator = Correlator::new(odds.view(), object.dim()).unwrap();
    criterion
        .bench_function("correlate 240 x 180", |b| b.iter(|| correlator.scores(object.view())));
}

fn learned(criterion: &mut Criterion) {
    let photos = photos(8, (240, 320));
    let examples: Vec<_> =
        photos.iter().map(|photo| (photo.pixels.view(), photo.mask.view())).collect();
    let mut options = AppearanceOptions::default();
    options.steps = Some(10);
    let fit = || Appearance::fit(&examples, &options, &unobserved).unwrap();
    criterion.bench_function("train 10 steps", |b| b.iter(fit));

    let (appearance, (pixels, mask)) = (fit(), examples[0]);
    let region = Window::around(mask).unwrap();
    criterion.bench_function("classify", |b| {
        b.iter(|| appearance.log_odds(pixels, &region, Prior::Boxed))
    });
    criterion.bench_function("resemblance", |b| b.iter(|| appearance.resemblance(pixels, mask)));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(20);
    targets = pieces, learned
}
criterion_main!(benches);
