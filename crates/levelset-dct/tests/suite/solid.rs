use std::collections::HashSet;
use std::f64::consts::PI;

use levelset_dct::{
    Error, Lattice, Mesh, SolidDescriptor, SolidFrame, SolidFrameOptions, isosurface,
};
use ndarray::{Array3, Ix3};
use proptest::prelude::*;

use crate::{noise, noise_array, seeded};

type Triangle = [[f64; 3]; 3];

fn sampled<T>(lattice: &Lattice, function: impl Fn([f64; 3]) -> T) -> Array3<T> {
    Array3::from_shape_fn(lattice.shape(), |(z, y, x)| {
        function(lattice.to_space([x, y, z].map(|at| at as f64)))
    })
}

fn torus([x, y, z]: [f64; 3]) -> f64 {
    0.4 - (x.hypot(z) - 1.0).hypot(y)
}

fn torus_mesh() -> Mesh {
    let lattice = Lattice::new([64, 24, 64], [0.01; 3], 0.05).unwrap();
    isosurface(sampled(&lattice, torus).view(), &lattice).unwrap()
}

fn corners(mesh: &Mesh) -> Vec<Triangle> {
    mesh.triangles()
        .iter()
        .map(|triangle| triangle.map(|vertex| mesh.vertices()[vertex as usize]))
        .collect()
}

/// Unshared vertices, as an STL file has them.
fn soup(triangles: Vec<Triangle>) -> Mesh {
    let indices = (0..triangles.len() as u32)
        .map(|index| [3 * index, 3 * index + 1, 3 * index + 2])
        .collect();
    Mesh::new(triangles.into_flattened(), indices).unwrap()
}

/// The faces of a cube, two triangles each, with each face shrunk by `crack`.
fn cube(centre: [f64; 3], half: f64, crack: f64) -> Vec<Triangle> {
    let faces = (0..6).flat_map(|face| {
        let [a, b, c, d] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[u, v]| {
            let mut point =
                [if face % 2 == 0 { -half } else { half }, u * (half - crack), v * (half - crack)];
            point.rotate_right(face / 2);
            [0, 1, 2].map(|axis| centre[axis] + point[axis])
        });
        [[a, b, c], [a, c, d]]
    });
    faces.collect()
}

fn signed_volume(mesh: &Mesh) -> f64 {
    let prism = |[a, b, c]: Triangle| {
        (a[2] + b[2] + c[2]) * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 6.0
    };
    corners(mesh).into_iter().map(prism).sum()
}

fn count(voxels: &Array3<bool>) -> usize {
    voxels.iter().filter(|&&inside| inside).count()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_isosurface_of_noise_is_a_manifold_around_the_positive_voxels(shape in [1..8usize, 1..8usize, 1..8usize], seed: u64) {
        // Rounding gives exact zeros and ties.
        let level_set = noise_array(&shape, seed).into_dimensionality::<Ix3>().unwrap().mapv(|value| (6.0 * value - 3.0).round());
        let lattice = Lattice::new(shape, [0.0; 3], 1.0).unwrap();
        let mesh = isosurface(level_set.view(), &lattice).unwrap();
        let edges: HashSet<_> = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        prop_assert_eq!(edges.len(), 3 * mesh.triangles().len());
        prop_assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
        prop_assert!(mesh.is_closed());
        // Every ray passes through vertices. Only cavities may differ, since they count as solid.
        for ((z, y, x), &inside) in mesh.voxels(&lattice).indexed_iter() {
            let on_border = [z, y, x].iter().zip(shape).any(|(&at, side)| at == 0 || at == side - 1);
            prop_assert!(inside == (level_set[[z, y, x]] > 0.0) || (inside && !on_border));
        }
    }
}

#[test]
fn a_torus_has_its_volume_and_its_hole() {
    let mesh = torus_mesh();
    assert!((signed_volume(&mesh) / (2.0 * PI * PI * 0.16) - 1.0).abs() < 0.005);
    assert_eq!(2 * mesh.vertices().len(), mesh.triangles().len(), "Euler's characteristic is 0");
}

#[test]
fn the_distance_to_a_torus_survives_holes_doubled_faces_and_any_winding() {
    let mut damaged = Vec::new();
    for (index, [a, b, c]) in corners(&torus_mesh()).into_iter().enumerate() {
        match (noise(1, index) * 100.0) as usize {
            0 => {}
            _ if a[0] > 1.35 => {}
            1..10 => damaged.extend([[a, b, c], [c, b, a]]),
            10..55 => damaged.push([c, b, a]),
            _ => damaged.push([a, b, c]),
        }
    }
    let lattice = Lattice::new([36, 16, 36], [0.0; 3], 0.1).unwrap();
    for (mesh, worst) in [(torus_mesh(), 0.04), (soup(damaged), 0.08)] {
        let errors = (mesh.signed_distance(&lattice).unwrap().mapv(f64::from)
            - sampled(&lattice, torus))
        .abs();
        assert!(errors.iter().all(|&error| error < worst) && errors.mean().unwrap() < 0.02);
    }
}

#[test]
fn open_cracked_overlapping_and_nested_cubes_are_solid() {
    let lattice = Lattice::new([20; 3], [0.0; 3], 1.0).unwrap();
    let inside = |triangles: Vec<Triangle>| count(&soup(triangles).voxels(&lattice));
    assert_eq!(inside(cube([0.0; 3], 5.0, 0.0)), 1000);
    assert_eq!(inside(cube([0.5; 3], 5.0, 0.0)), 1000, "faces, edges and corners lie on rays");
    assert_eq!(inside(cube([0.0; 3], 5.0, 0.0)[2..].to_vec()), 1000, "a box without a lid");
    assert_eq!(inside(cube([0.0; 3], 5.0, 0.0)[4..].to_vec()), 1000, "a tube");
    assert_eq!(inside(cube([0.0; 3], 5.0, 0.1)[2..].to_vec()), 1000, "five loose panels");
    assert_eq!(inside([cube([0.0; 3], 5.0, 0.0), cube([1.0; 3], 2.0, 0.0)].concat()), 1000);
    assert_eq!(inside([cube([0.0; 3], 5.0, 0.0), cube([3.0; 3], 5.0, 0.0)].concat()), 2000 - 343);
    assert_eq!(inside(cube([10.0; 3], 5.0, 0.0)), 125, "mostly off the lattice");
}

#[test]
fn place_and_size_change_only_a_solids_pose() {
    let mesh = torus_mesh();
    let moved = Mesh::new(
        mesh.vertices().iter().map(|point| point.map(|at| 1e6 * at - 3e7)).collect(),
        mesh.triangles().to_vec(),
    )
    .unwrap();
    let frame =
        SolidFrame::for_meshes(std::slice::from_ref(&mesh), &SolidFrameOptions::default()).unwrap();
    let descriptor = SolidDescriptor::new(frame).unwrap();
    let ((_, coefficients), (pose, moved_coefficients)) =
        (descriptor.describe(&mesh).unwrap(), descriptor.describe(&moved).unwrap());
    assert!(crate::largest_difference(&coefficients, &moved_coefficients) < 0.05);
    let back = descriptor.mesh(coefficients.view(), &pose).unwrap();
    assert!(
        back.vertices().iter().all(|point| torus(point.map(|at| (at + 3e7) / 1e6)).abs() < 0.015)
    );
    assert!((signed_volume(&back) / signed_volume(&moved) - 1.0).abs() < 0.01);
}

#[test]
fn bad_meshes_are_named() {
    assert_eq!(
        Mesh::new(vec![[0.0; 3], [0.0, 1.0, f64::NAN]], vec![]),
        Err(Error::NotFinite { index: vec![1, 2] })
    );
    assert_eq!(
        Mesh::new(vec![[0.0; 3]], vec![[0, 0, 1]]),
        Err(Error::NoSuchVertex { triangle: 0, vertex: 1, vertices: 1 })
    );
    let sheet = soup(cube([0.0; 3], 1.0, 0.0)[..2].to_vec());
    assert!(!sheet.is_closed());
    assert_eq!(
        sheet.signed_distance(&Lattice::new([8; 3], [0.0; 3], 0.5).unwrap()),
        Err(Error::NoVolume)
    );
    let refused = SolidFrame::for_meshes(&[torus_mesh(), sheet], &SolidFrameOptions::default());
    assert_eq!(refused, Err(Error::InMesh { index: 1, cause: Box::new(Error::NoVolume) }));
}
