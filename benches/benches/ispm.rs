//! Training, fitting and transfer with each method of `ispm`, on a synthetic head.

use criterion::Criterion;
use ispm::{Method, Model, Options, Pose, Samples};
use ndarray::{Axis, s};
use shape_synth::heads::{Head, observe};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let views = observe(&Head::random(3000, 1), 0.004, 2);
    let sample = views.index_axis(Axis(0), 0);
    let mut gapped = sample.to_owned();
    gapped.slice_mut(s![..;4, ..]).fill(f64::NAN);
    for method in [Method::Flat, Method::Paper, Method::Refined] {
        let mut options = Options::default();
        options.method = Some(method);
        let train = |count: usize| {
            Model::fit(&Samples::new(views.slice(s![..count, .., ..])), &options).unwrap()
        };
        let mut group = criterion.benchmark_group(method.to_string());
        for count in [30, 300, 3000] {
            group.bench_function(format!("train on {count}"), |b| b.iter(|| train(count)));
        }
        let model = train(300);
        let fit = model.fit_sample(sample).unwrap();
        group.bench_function("fit", |b| b.iter(|| model.fit_sample(sample).unwrap()));
        group.bench_function("fit with gaps", |b| {
            b.iter(|| model.fit_sample(gapped.view()).unwrap())
        });
        group.bench_function("transfer", |b| {
            b.iter(|| model.transfer(&fit, &Pose::default()).unwrap())
        });
    }
    criterion.final_summary();
}
