//! Each routine of `shape-numerics`, on a small and a large input.
#![allow(missing_docs, reason = "criterion's macros define a public function")]

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array2;
use shape_numerics::{
    Cholesky, Keep, Part, Pca, Store, exp_in_place, ln_in_place, matmul, svd, symmetric_eigen,
    triangular_matmul_into,
};
use shape_spaces_benches::sheet::{sheet, uniform};

fn matrices(criterion: &mut Criterion) {
    for size in [12, 500] {
        let a = uniform(size, size, 1);
        let positive = matmul(a.view(), a.t()) + Array2::<f64>::eye(size);
        let (mut out, lower) = (a.clone(), (a.view(), Part::Lower));
        let mut group = criterion.benchmark_group(format!("matrix/{size}"));
        group.bench_function("matmul", |b| b.iter(|| matmul(a.view(), a.view())));
        group.bench_function("triangles", |b| {
            b.iter(|| {
                triangular_matmul_into(
                    (out.view_mut(), Part::Lower),
                    lower,
                    lower,
                    1.0,
                    Store::Replace,
                )
            })
        });
        group.bench_function("cholesky", |b| b.iter(|| Cholesky::new(positive.view())));
        group.bench_function("eigen", |b| b.iter(|| symmetric_eigen(positive.view())));
        group.bench_function("svd", |b| b.iter(|| svd(a.view())));
    }
}

fn principal_components(criterion: &mut Criterion) {
    for (rows, columns) in [(200, 1225), (2000, 2000), (20_000, 1225)] {
        let data = sheet(rows, columns);
        criterion.bench_function(&format!("pca/100 of {rows}x{columns}"), |b| {
            b.iter(|| Pca::fit(data.view(), Keep::Components(100)))
        });
    }
}

fn elementwise(criterion: &mut Criterion) {
    let mut double = uniform(1, 2048, 1).row(0).to_vec();
    let mut single: Vec<f32> = double.iter().map(|&value| value as f32).collect();
    criterion.bench_function("exp and ln/2048 f64", |b| {
        b.iter(|| (exp_in_place(&mut double), ln_in_place(&mut double)))
    });
    criterion.bench_function("exp and ln/2048 f32", |b| {
        b.iter(|| (exp_in_place(&mut single), ln_in_place(&mut single)))
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = matrices, principal_components, elementwise
}
criterion_main!(benches);
