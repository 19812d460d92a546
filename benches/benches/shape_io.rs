//! Reading and writing the files of one input, and a large table.
#![allow(missing_docs, reason = "criterion's macros define a public function")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use shape_synth::{PhotoOptions, figures, photo};

fn files(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let (jpeg, png) = (folder.path().join("photo.jpg"), folder.path().join("mask.png"));
    for (rows, columns) in [(300, 400), (3000, 4000)] {
        let mut options = PhotoOptions::default();
        options.shape = (rows, columns);
        let photo = photo(figures::walkers(1, 256, 0).masks[0].view(), &options, 0);
        shape_io::write_file(&jpeg, shape_io::encode_jpeg(photo.pixels.view()).unwrap()).unwrap();
        shape_io::write_mask(&png, photo.mask.view()).unwrap();
        let mut group = criterion.benchmark_group(format!("shape-io {columns} x {rows}"));
        group.sample_size(10);
        group.bench_function("read photo", |run| run.iter(|| shape_io::read_photo(&jpeg).unwrap()));
        group.bench_function("read mask", |run| {
            run.iter(|| shape_io::read_mask(&png, &[]).unwrap())
        });
        group.bench_function("write mask", |run| {
            run.iter(|| shape_io::write_mask(&png, photo.mask.view()).unwrap())
        });
    }
}

fn table(criterion: &mut Criterion) {
    let row = |index: usize| format!("s{index}{}\n", format!(",{index}.25").repeat(100));
    let text =
        format!("name{}\n{}", ",value".repeat(100), (0..10_000).map(row).collect::<String>());
    criterion.bench_function("shape-io a million numbers", |run| {
        run.iter(|| {
            let table = shape_io::Table::parse(&text).unwrap();
            (1..=100).for_each(|column| _ = black_box(table.column(column).unwrap()));
        });
    });
}

criterion_group!(benches, files, table);
criterion_main!(benches);
