//! `levelset-dct` on small and large inputs. Set `RAYON_NUM_THREADS=1` for the figures of one thread.

use std::hint::black_box;

use criterion::Criterion;
use levelset_dct::{
    Border, Dct, Descriptor, Frame, Lattice, Mesh, Scratch, contours, image_to_grid, isosurface,
    signed_distance_into,
};
use ndarray::{Array2, ArrayD};
use shape_synth::{cars, figures};

fn figure(size: usize) -> Array2<bool> {
    figures::star_jumps(1, size, 1).masks.remove(0)
}

fn car() -> Mesh {
    let car = cars::cars(1, 1).remove(0);
    Mesh::new(car.vertices, car.triangles).unwrap()
}

fn lattice(side: usize) -> Lattice {
    Lattice::new([side; 3], [0.0, 0.7, 0.0], 5.0 / side as f64).unwrap()
}

fn distances(criterion: &mut Criterion) {
    let speckle = Array2::from_shape_fn((512, 512), |(row, column)| {
        (row * row * 31 + column * column * 17) % 97 < 48
    });
    let images = [
        ("figure", figure(32)),
        ("figure", figure(128)),
        ("figure", figure(2048)),
        ("speckle", speckle),
    ];
    let volume = ("car", car().voxels(&lattice(128)).into_dyn());
    for (name, mask) in
        images.map(|(name, mask)| (name, mask.into_dyn())).into_iter().chain([volume])
    {
        let (mut distance, spacing) = (ArrayD::<f32>::zeros(mask.shape()), vec![1.0; mask.ndim()]);
        criterion.bench_function(
            &format!("signed distance/{name} {:?}", mask.shape()),
            |bencher| {
                bencher.iter(|| {
                    signed_distance_into(black_box(mask.view()), &spacing, distance.view_mut())
                        .unwrap()
                });
            },
        );
    }
}

fn transforms(criterion: &mut Criterion) {
    for (shape, kept) in
        [(&[96, 96][..], 35), (&[480, 640], 35), (&[2048, 2048], 2048), (&[128, 128, 128], 25)]
    {
        let plan = Dct::<f32, _>::new(shape, vec![kept; shape.len()]).unwrap();
        let (mut values, mut scratch) = (ArrayD::ones(shape), Scratch::default());
        let mut coefficients = ArrayD::ones(plan.harmonics());
        criterion.bench_function(&format!("inverse DCT/{kept} of {shape:?}"), |bencher| {
            bencher.iter(|| {
                plan.inverse_into(coefficients.view(), values.view_mut(), &mut scratch).unwrap()
            });
        });
        criterion.bench_function(&format!("DCT/{kept} of {shape:?}"), |bencher| {
            bencher.iter(|| {
                plan.forward_into(values.view(), coefficients.view_mut(), &mut scratch).unwrap()
            });
        });
    }
}

fn masks(criterion: &mut Criterion) {
    let descriptor = Descriptor::new(Frame::new([96, 96], 19.0, [35, 35], Some(4.0))).unwrap();
    for size in [128, 4000] {
        let mask = figure(size);
        let (image, mut shape) = (mask.mapv(f32::from), descriptor.describe(mask.view()).unwrap());
        let mut group = criterion.benchmark_group(format!("mask of {size}"));
        group.bench_function("describe", |bencher| {
            bencher.iter(|| descriptor.describe(mask.view()).unwrap())
        });
        group.bench_function("draw", |bencher| {
            bencher.iter(|| {
                descriptor.mask(shape.coefficients.view(), &shape.pose, mask.dim()).unwrap()
            });
        });
        group.bench_function("image to grid", |bencher| {
            bencher.iter(|| {
                image_to_grid(
                    image.view(),
                    &shape.pose,
                    Border::Nearest,
                    shape.level_set.view_mut(),
                )
                .unwrap()
            });
        });
        group.bench_function("contours", |bencher| {
            bencher.iter(|| contours(image.view(), [1.0; 2]).unwrap())
        });
    }
}

fn meshes(criterion: &mut Criterion) {
    for side in [32, 128] {
        let (mesh, lattice) = (car(), lattice(side));
        let distance = mesh.signed_distance(&lattice).unwrap();
        let mut group = criterion.benchmark_group(format!("car in {side} voxels"));
        group.bench_function("signed distance", |bencher| {
            bencher.iter(|| mesh.signed_distance(&lattice).unwrap())
        });
        group.bench_function("isosurface", |bencher| {
            bencher.iter(|| isosurface(distance.view(), &lattice).unwrap())
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for benchmarks in [distances, transforms, masks, meshes] {
        benchmarks(&mut criterion);
    }
    criterion.final_summary();
}
