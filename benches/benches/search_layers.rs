//! The layers under a search: `bibby-reid-energy`, `shape-similarity` and `hier-infer`.
#![allow(missing_docs, reason = "criterion's macros define a public function")]

use bibby_reid_energy::{Evidence, Histograms, Pose};
use criterion::{Criterion, criterion_group, criterion_main};
use hier_infer::{Hierarchy, View};
use ndarray::{Array2, Array3};
use shape_similarity::{Neighbours, SimilaritySpace, overlaps};
use shape_spaces_benches::sheet::sheet;

fn energy(criterion: &mut Criterion) {
    for side in [96, 960] {
        let middle = side as f32 / 2.0;
        let disc = Array2::from_shape_fn((side, side), |(row, column)| {
            middle / 2.0 - (row as f32 - middle).hypot(column as f32 - middle)
        });
        let evidence = Evidence::from_log_odds(disc.view()).unwrap();
        let pose = Pose::new(f64::from(middle) + 2.0, f64::from(middle), 1.05);
        let (evaluation, basis) =
            (evidence.evaluate(disc.view(), &pose), Array3::ones((10, side, side)));
        let photo = Array3::from_shape_fn((side, side, 3), |(r, c, k)| (r * 3 + c * (k + 1)) as u8);
        let (inside, outside) = (disc.mapv(|l| l.max(0.0)), disc.mapv(|l| (-l).max(0.0)));
        let mut group = criterion.benchmark_group(format!("energy/{side}"));
        group.bench_function("value", |b| b.iter(|| evidence.evaluate(disc.view(), &pose)));
        group.bench_function("derivatives", |b| b.iter(|| evaluation.derivatives(basis.view())));
        group.bench_function("histograms", |b| {
            b.iter(|| {
                Histograms::new(photo.view(), inside.view(), outside.view())?.log_odds(photo.view())
            })
        });
    }
}

fn spaces(criterion: &mut Criterion) {
    for rows in [30, 300] {
        let (shapes, masks) = (sheet(rows, 48), sheet(rows, 4096).mapv(|value| value > 0.0));
        let (similarities, neighbours) =
            (overlaps(masks.view()), Neighbours::nearest(shapes.view(), 8));
        let mut group = criterion.benchmark_group(format!("similarity/{rows}"));
        group.bench_function("overlaps", |b| b.iter(|| overlaps(masks.view())));
        group.bench_function("peaks", |b| b.iter(|| neighbours.peaks(similarities.row(0))));
        group.bench_function("fit", |b| {
            b.iter(|| {
                SimilaritySpace::fit(
                    shapes.view(),
                    similarities.view(),
                    &shape_similarity::Options::new(4),
                )
            })
        });
        group.finish();

        let views = [View::new(shapes.view(), 1.0)];
        let fit = || {
            Hierarchy::fit(&views, similarities.view(), &hier_infer::Options::default()).unwrap()
        };
        let hierarchy = fit();
        let mut group = criterion.benchmark_group(format!("hierarchy/{rows}"));
        group.bench_function("fit", |b| b.iter(fit));
        group.bench_function("look-alikes", |b| {
            b.iter(|| hierarchy.look_alikes(hierarchy.finest().latents().row(0)))
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = energy, spaces
}
criterion_main!(benches);
