//! Filling a lattice from the rays that run along its lines of voxels.

use ndarray::{Array2, Array3, Axis, Zip, s};

use super::lattice::Lattice;
use super::parts::Parts;

/// Vertices are rounded to this fraction of a voxel, so that the test of a ray against an edge is exact.
const SUBDIVISIONS: f64 = 65_536.0;

/// Rounded coordinates are clamped to this, which keeps their products within `i128`.
const FARTHEST: f64 = 1e18;

/// Of the six axis directions, how many must end on a panel. The sixth may be a crack or a missing floor.
const ENCLOSING_DIRECTIONS: u8 = 5;

pub(super) fn voxelise(parts: &Parts, lattice: &Lattice) -> Array3<bool> {
    let shape = lattice.shape();
    // As `[slice, row, column]`, the order of the array's axes.
    let places: Vec<[f64; 3]> = parts
        .vertices
        .iter()
        .map(|&point| lattice.to_volume(point))
        .map(|[x, y, z]| [z, y, x])
        .collect();
    let corners = |triangle: &[u32; 3]| triangle.map(|vertex| places[vertex as usize]);
    let mut crossings = Vec::new();
    for (triangle, part) in &parts.triangles {
        cross(corners(triangle), shape, 2, |ray, first_beyond| {
            crossings.push((ray, *part, first_beyond))
        });
    }
    crossings.sort_unstable();
    let mut voxels = Array3::from_elem(shape, false);
    for &[([slice, row], _, entry), (_, _, exit)] in crossings.as_chunks::<2>().0 {
        voxels.slice_mut(s![slice, row, entry..exit]).fill(true);
    }
    if !parts.panels.is_empty() {
        let hidden =
            hidden_directions(&parts.panels.iter().map(corners).collect::<Vec<_>>(), shape);
        voxels.zip_mut_with(&hidden, |inside, &directions| {
            *inside |= directions >= ENCLOSING_DIRECTIONS
        });
    }
    voxels
}

/// For each voxel, how many of the six axis directions meet a triangle.
fn hidden_directions(triangles: &[[[f64; 3]; 3]], shape: [usize; 3]) -> Array3<u8> {
    let mut counts = Array3::zeros(shape);
    for axis in 0..3 {
        let mut spans = Array2::from_elem(others(axis).map(|other| shape[other]), (shape[axis], 0));
        for &triangle in triangles {
            cross(triangle, shape, axis, |ray, at| {
                spans[ray] = (spans[ray].0.min(at), spans[ray].1.max(at))
            });
        }
        Zip::from(counts.lanes_mut(Axis(axis))).and(&spans).for_each(|mut line, &(first, last)| {
            line.slice_mut(s![first..]).map_inplace(|count| *count += 1);
            line.slice_mut(s![..last]).map_inplace(|count| *count += 1);
        });
    }
    counts
}

fn others(axis: usize) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][axis]
}

/// Reports each ray along `axis` that meets a triangle, with the first voxel beyond it. A ray exactly on an edge
/// or corner counts as nudged aside, the same way for every triangle, so it crosses a closed surface evenly.
fn cross(
    triangle: [[f64; 3]; 3],
    shape: [usize; 3],
    axis: usize,
    mut report: impl FnMut([usize; 2], usize),
) {
    let across = others(axis);
    let flat = triangle.map(|corner| {
        across.map(|other| (corner[other] * SUBDIVISIONS).clamp(-FARTHEST, FARTHEST) as i64)
    });
    let unit = SUBDIVISIONS as i64;
    let [us, vs] = [0, 1].map(|side| {
        let [a, b, c] = flat.map(|corner| corner[side]);
        (a.min(b).min(c).max(0) + unit - 1) / unit
            ..(a.max(b).max(c).div_euclid(unit) + 1).min(shape[across[side]] as i64)
    });
    for u in us {
        for v in vs.clone() {
            let sides = [(1, 2), (2, 0), (0, 1)].map(|(from, to)| {
                let ([u0, v0], [u1, v1]) = (flat[from], flat[to]);
                let area = i128::from(u1 - u0) * i128::from(v * unit - v0)
                    - i128::from(v1 - v0) * i128::from(u * unit - u0);
                (area, (area, v0 - v1, u1 - u0).cmp(&(0, 0, 0)))
            });
            if sides[0].1.is_ne() && sides[0].1 == sides[1].1 && sides[1].1 == sides[2].1 {
                let weights = sides.map(|(area, _)| area as f64);
                let depth =
                    (0..3).map(|corner| weights[corner] * triangle[corner][axis]).sum::<f64>()
                        / weights.iter().sum::<f64>();
                report([u as usize, v as usize], ((depth + 1.0) as usize).min(shape[axis]));
            }
        }
    }
}
