//! Training and prediction in `gplvm`.
#![allow(missing_docs, reason = "criterion's macros define a public function")]

use criterion::{Criterion, criterion_group, criterion_main};
use gplvm::{Gp, GpOptions, Gplvm, Hyperparameters, Likelihood, Options};
use shape_spaces_benches::sheet::{sheet, uniform};

fn likelihood(criterion: &mut Criterion) {
    let hyperparameters = Hyperparameters::new(1.0, &[0.5], 0.1);
    for (rows, columns, dimensions) in
        [(100, 1225, 2), (400, 1225, 10), (1000, 12, 2), (1000, 12, 10)]
    {
        let mut likelihood = Likelihood::new(sheet(rows, columns).view()).unwrap();
        let inputs = uniform(rows, dimensions, 5);
        criterion.bench_function(&format!("likelihood/{rows}x{columns} in {dimensions}-D"), |b| {
            b.iter(|| likelihood.evaluate(inputs.view(), &hyperparameters).unwrap());
        });
    }
}

fn models(criterion: &mut Criterion) {
    let mut options = Options::new(10);
    options.iterations = 30;
    for rows in [20, 200, 600] {
        let (data, unseen) = (sheet(rows, 100), sheet(1, 100) * 0.99);
        let model = Gplvm::fit(data.view(), &options).unwrap();
        let (gp, latents) = (model.gp(), model.latents());
        let mut group = criterion.benchmark_group(format!("model/{rows}x100 in 10-D"));
        group.bench_function("30 iterations", |b| b.iter(|| Gplvm::fit(data.view(), &options)));
        group.bench_function("regression", |b| {
            b.iter(|| Gp::fit(latents, data.view(), &GpOptions::default()))
        });
        group.bench_function("mean", |b| b.iter(|| gp.mean(latents.row(0))));
        group.bench_function("mean_jacobian", |b| b.iter(|| gp.mean_jacobian(latents.row(0))));
        group.bench_function("variance_gradient", |b| {
            b.iter(|| gp.variance_gradient(latents.row(0)))
        });
        group.bench_function("decode all", |b| b.iter(|| model.decode(latents)));
        group.bench_function("encode one", |b| b.iter(|| model.encode(unseen.view())));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = likelihood, models
}
criterion_main!(benches);
