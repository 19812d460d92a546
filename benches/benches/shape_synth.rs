//! The cost of making test data with `shape-synth`.

use criterion::Criterion;
use shape_synth::cars::{View, cars};
use shape_synth::{PhotoOptions, figures, photo};

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    criterion
        .bench_function("100 walkers", |bencher| bencher.iter(|| figures::walkers(100, 128, 1)));
    criterion.bench_function("a car's side", |bencher| {
        bencher.iter(|| cars(1, 1)[0].silhouette(View::Side, 300))
    });
    let mask = figures::star_jumps(1, 256, 1).masks.remove(0);
    for shape in [(240, 320), (3000, 4000)] {
        let mut options = PhotoOptions::default();
        options.shape = shape;
        criterion.bench_function(&format!("a photo of {shape:?}"), |bencher| {
            bencher.iter(|| photo(mask.view(), &options, 1))
        });
    }
    criterion.final_summary();
}
