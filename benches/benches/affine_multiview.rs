//! Each entry point of `affine-multiview`, on views of a synthetic head.

use affine_multiview::{
    AlignOptions, BasisViews, Catt, EpaOptions, ExtendedProcrustes, Factorization, Fundamental,
    Procrustes, StableOptions, reference_pair, stable_points, virtual_references,
};
use criterion::Criterion;
use ndarray::Axis;
use shape_synth::heads::{Head, observe};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let views = observe(&Head::random(3000, 1), 0.004, 2);
    let basis = BasisViews::new(virtual_references(views.view()).unwrap(), None).unwrap();
    let (view, [first, second]) =
        (views.index_axis(Axis(0), 0), basis.means().each_ref().map(|mean| mean.view()));
    let catt = Catt::estimate(view, first, second).unwrap();
    criterion.bench_function("tensor", |b| b.iter(|| Catt::estimate(view, first, second).unwrap()));
    criterion.bench_function("transfer", |b| b.iter(|| catt.transfer(first, second).unwrap()));
    criterion.bench_function("fundamental", |b| {
        b.iter(|| Fundamental::estimate(first, second).unwrap())
    });
    criterion.bench_function("pose alignment", |b| {
        b.iter(|| basis.align(view, &AlignOptions::default()).unwrap())
    });
    for count in [300, 3000] {
        let views = views.slice(ndarray::s![..count, .., ..]);
        let mut group = criterion.benchmark_group(format!("{count} views"));
        group.bench_function("procrustes", |b| b.iter(|| Procrustes::align(views).unwrap()));
        group.bench_function("factorization", |b| b.iter(|| Factorization::new(views).unwrap()));
        group.bench_function("stable points", |b| {
            b.iter(|| stable_points(views, &StableOptions::default()).unwrap())
        });
        group.bench_function("reference pair", |b| b.iter(|| reference_pair(views).unwrap()));
        group.bench_function("epa", |b| {
            b.iter(|| ExtendedProcrustes::align(views, &basis, &EpaOptions::default()).unwrap())
        });
    }
    criterion.final_summary();
}
