//! Training on masks, and each way of searching one.
#![allow(missing_docs, reason = "criterion's macros define a public function")]

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::s;
use shape_segment::{Examples, Model, Parameters, SearchOptions, TrainOptions};
use shape_synth::figures::walkers;

fn masks(criterion: &mut Criterion) {
    let samples = walkers(200, 128, 1);
    let parameters = Parameters::from_array(&samples.names, samples.parameters.view()).unwrap();
    let examples = Examples::new(&samples.masks).with_parameters(&parameters);
    let train = || Model::fit(&examples, &TrainOptions::default()).unwrap();
    criterion.bench_function("masks/train 200", |b| b.iter(train));

    let (model, options) = (train(), SearchOptions::default());
    for size in [64, 256, 2048] {
        let sound = walkers(1, size, 2).masks.remove(0);
        let (mut damaged, mut hidden) = (sound.clone(), sound.mapv(f32::from));
        let waist = s![2 * size / 5..3 * size / 5, ..];
        damaged.slice_mut(waist).fill(false);
        hidden.slice_mut(waist).fill(0.5);
        let mut group = criterion.benchmark_group(format!("masks/{size}"));
        group.bench_function("sound", |b| b.iter(|| model.repair(sound.view(), &options)));
        group.bench_function("damaged", |b| b.iter(|| model.repair(damaged.view(), &options)));
        group.bench_function("hidden", |b| b.iter(|| model.complete(hidden.view(), &options)));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = masks
}
criterion_main!(benches);
