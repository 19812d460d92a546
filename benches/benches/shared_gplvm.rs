//! Training on two views, and predicting one from the other.
#![allow(missing_docs, reason = "criterion's macros define a public function")]

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::s;
use shape_spaces_benches::sheet::sheet;
use shared_gplvm::{Options, SharedGplvm, View};

fn two_views(criterion: &mut Criterion) {
    for (rows, inducing_points) in [(30, None), (300, None), (3000, Some(50))] {
        let data = sheet(rows + 10, 110);
        let views = [
            View::new(data.slice(s![..rows, ..100]), 0.01),
            View::new(data.slice(s![..rows, 100..]), 0.1),
        ];
        let mut options = Options::new(4);
        (options.iterations, options.inducing_points) = (30, inducing_points);
        let model = SharedGplvm::fit(&views, &options).unwrap();
        let mut group = criterion.benchmark_group(format!("shared/{rows}"));
        group.bench_function("30 iterations", |b| b.iter(|| SharedGplvm::fit(&views, &options)));
        group.bench_function("predict ten", |b| {
            b.iter(|| model.predict(0, 1, data.slice(s![rows.., ..100])))
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = two_views
}
criterion_main!(benches);
