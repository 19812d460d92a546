//! Marching cubes without tables: the contours on a cube's six faces join into loops, and each loop is filled.

use std::collections::HashMap;

use ndarray::{Array3, ArrayView3, s};

use super::lattice::Lattice;
use super::mesh::Mesh;
use crate::contour::{BEYOND, CORNERS, crossing, segments};
use crate::error::{Error, check_finite, check_shape};
use crate::real::Real;

/// A voxel as `[column, row, slice]`.
type Voxel = [isize; 3];

/// A voxel inside and its neighbour outside.
type Edge = [Voxel; 2];

/// A loop this long may visit a face twice. A diagonal of it could then be one of the next cube's too,
/// so it is filled from a new vertex in its middle.
const LONG_LOOP: usize = 6;

/// The surface around the positive part of `level_set`, whose voxels lie on `lattice`.
///
/// It is always closed: each edge belongs to exactly two triangles, which run anticlockwise seen from outside.
/// A solid that touches the border is closed half a voxel beyond it. With no positive value the mesh is empty.
///
/// # Errors
/// The array is not of the lattice's size, or a value is not finite.
pub fn isosurface<T: Real>(level_set: ArrayView3<'_, T>, lattice: &Lattice) -> Result<Mesh, Error> {
    check_shape("a level set", &lattice.shape(), level_set.shape())?;
    check_finite(level_set)?;
    let value = |[x, y, z]: Voxel| {
        level_set.get([z as usize, y as usize, x as usize]).map_or(BEYOND, |value| value.widen())
    };
    let (mut mesh, mut vertex_on) = (Mesh::default(), HashMap::<Edge, u32>::new());
    let (mut pieces, mut ring) = (Vec::new(), Vec::new());
    for cube in crossed_cubes(level_set) {
        pieces.extend(faces(cube).flat_map(|corners| segments(corners, value)));
        while let Some(&(mut edge, _)) = pieces.last() {
            ring.clear();
            while let Some(piece) = pieces.iter().position(|&(from, _)| from == edge) {
                ring.push(*vertex_on.entry(edge).or_insert_with(|| {
                    add_vertex(&mut mesh, lattice.to_space(crossing(edge, value)))
                }));
                edge = pieces.swap_remove(piece).1;
            }
            fill(&mut mesh, &ring);
        }
    }
    Ok(mesh)
}

/// The lowest corner of each cube of voxel centres that has corners both inside and outside.
fn crossed_cubes<T: Real>(level_set: ArrayView3<'_, T>) -> Vec<Voxel> {
    let (slices, rows, columns) = level_set.dim();
    let mut inside = Array3::<u8>::zeros((slices + 2, rows + 2, columns + 2));
    inside
        .slice_mut(s![1..=slices, 1..=rows, 1..=columns])
        .zip_mut_with(&level_set, |inside, &value| *inside = u8::from(value > T::zero()));
    let pairs = &inside.slice(s![1.., .., ..]) + &inside.slice(s![..-1, .., ..]);
    let squares = &pairs.slice(s![.., 1.., ..]) + &pairs.slice(s![.., ..-1, ..]);
    let cubes = &squares.slice(s![.., .., 1..]) + &squares.slice(s![.., .., ..-1]);
    let mut crossed = Vec::new();
    for (z, slice) in (-1..).zip(cubes.outer_iter()) {
        for (y, row) in (-1..).zip(slice.outer_iter()) {
            crossed.extend(
                (-1..).zip(row).filter(|&(_, corners)| corners % 8 != 0).map(|(x, _)| [x, y, z]),
            );
        }
    }
    crossed
}

/// The corners of each face of a cube, anticlockwise seen from outside it.
fn faces(cube: Voxel) -> impl Iterator<Item = [Voxel; 4]> {
    (0..6).map(move |face| {
        let (axis, far) = (face / 2, face % 2);
        CORNERS.map(|steps| {
            let mut corner = cube;
            corner[axis] += far as isize;
            corner[(axis + 1) % 3] += steps[1 - far];
            corner[(axis + 2) % 3] += steps[far];
            corner
        })
    })
}

fn add_vertex(mesh: &mut Mesh, point: [f64; 3]) -> u32 {
    mesh.vertices.push(point);
    mesh.vertices.len() as u32 - 1
}

fn fill(mesh: &mut Mesh, ring: &[u32]) {
    if ring.len() < LONG_LOOP {
        mesh.triangles.extend(ring[1..].windows(2).map(|side| [ring[0], side[0], side[1]]));
    } else {
        let mean = |axis: usize| {
            ring.iter().map(|&vertex| mesh.vertices[vertex as usize][axis]).sum::<f64>()
                / ring.len() as f64
        };
        let middle = [0, 1, 2].map(mean);
        let middle = add_vertex(mesh, middle);
        mesh.triangles.extend(
            (0..ring.len()).map(|side| [middle, ring[side], ring[(side + 1) % ring.len()]]),
        );
    }
}
