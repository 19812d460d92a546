//! Repairing a mesh into closed parts.
//!
//! A ray is inside a surface after an odd number of crossings, provided that every edge belongs to an even
//! number of triangles. That needs no winding. The edges that break it form loops, and a fan from each
//! loop's middle restores it.

use std::collections::{BTreeMap, HashMap};

use super::mesh::Mesh;

/// A part whose caps have more than this share of its own area is a panel, not a solid with small holes.
const PANEL_SHARE: f64 = 0.5;

pub(super) struct Parts {
    pub(super) vertices: Vec<[f64; 3]>,
    /// Each triangle with the number of its part.
    pub(super) triangles: Vec<([u32; 3], u32)>,
    /// The triangles of parts that are far from closed, without their caps.
    pub(super) panels: Vec<[u32; 3]>,
}

impl Parts {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let (mut vertices, triangles) = welded(mesh);
        let part_of =
            components(vertices.len(), triangles.iter().flat_map(|&[a, b, c]| [[a, b], [a, c]]));
        let caps = caps(&mut vertices, &triangles);
        let part = |triangle: &[u32; 3]| part_of[triangle[0] as usize];
        let mut surplus = vec![0.0; part_of.len()];
        for (triangles, weight) in [(&caps, 1.0), (&triangles, -PANEL_SHARE)] {
            for triangle in triangles {
                surplus[part(triangle) as usize] +=
                    weight * area(triangle.map(|vertex| vertices[vertex as usize]));
            }
        }
        let panels = triangles
            .iter()
            .filter(|triangle| surplus[part(triangle) as usize] > 0.0)
            .copied()
            .collect();
        let triangles =
            triangles.iter().chain(&caps).map(|triangle| (*triangle, part(triangle))).collect();
        Self { vertices, triangles, panels }
    }
}

/// The edges that belong to an odd number of triangles.
pub(super) fn odd_edges(triangles: &[[u32; 3]]) -> Vec<[u32; 2]> {
    let edges = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut edges: Vec<u64> =
        edges.map(|(a, b)| u64::from(a.min(b)) << 32 | u64::from(a.max(b))).collect();
    edges.sort_unstable();
    let odd = edges.chunk_by(u64::eq).filter(|copies| copies.len() % 2 == 1);
    odd.map(|copies| [(copies[0] >> 32) as u32, copies[0] as u32]).collect()
}

/// The mesh with one vertex at each point, and each triangle once: two-sided faces would cancel.
fn welded(mesh: &Mesh) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
    let (mut index_at, mut vertices) = (HashMap::with_capacity(mesh.vertices.len()), Vec::new());
    let mut weld = |point: &[f64; 3]| {
        // Adding zero makes the two zeros one.
        *index_at.entry(point.map(|at| (at + 0.0).to_bits())).or_insert_with(|| {
            vertices.push(*point);
            vertices.len() as u32 - 1
        })
    };
    let renumbered: Vec<u32> = mesh.vertices.iter().map(&mut weld).collect();
    let mut triangles: Vec<_> =
        mesh.triangles.iter().map(|corners| corners.map(|old| renumbered[old as usize])).collect();
    triangles.iter_mut().for_each(|corners| corners.sort_unstable());
    triangles.retain(|[a, b, c]| a != b && b != c);
    triangles.sort_unstable();
    triangles.dedup();
    (vertices, triangles)
}

/// Closes each hole with a fan from a new vertex, which comes last in each triangle.
fn caps(vertices: &mut Vec<[f64; 3]>, triangles: &[[u32; 3]]) -> Vec<[u32; 3]> {
    let rims = odd_edges(triangles);
    let hole_of = components(vertices.len(), rims.iter().copied());
    let mut holes = BTreeMap::<u32, Vec<[u32; 2]>>::new();
    for edge in rims {
        holes.entry(hole_of[edge[0] as usize]).or_default().push(edge);
    }
    let mut caps = Vec::new();
    for rim in holes.values() {
        let sum = |axis: usize| {
            rim.iter().flatten().map(|&vertex| vertices[vertex as usize][axis]).sum::<f64>()
        };
        let middle = [0, 1, 2].map(|axis| sum(axis) / (2 * rim.len()) as f64);
        caps.extend(rim.iter().map(|&[a, b]| [a, b, vertices.len() as u32]));
        vertices.push(middle);
    }
    caps
}

/// For each of `count` vertices, the lowest vertex that `edges` connect it to.
fn components(count: usize, edges: impl Iterator<Item = [u32; 2]>) -> Vec<u32> {
    let mut parent: Vec<u32> = (0..count as u32).collect();
    for edge in edges {
        let [a, b] = edge.map(|mut vertex| {
            while parent[vertex as usize] != vertex {
                parent[vertex as usize] = parent[parent[vertex as usize] as usize];
                vertex = parent[vertex as usize];
            }
            vertex
        });
        parent[a.max(b) as usize] = a.min(b);
    }
    // A parent is never above its child, so one pass upwards reaches every root.
    for vertex in 0..count {
        parent[vertex] = parent[parent[vertex] as usize];
    }
    parent
}

fn area([a, b, c]: [[f64; 3]; 3]) -> f64 {
    let minor = |i: usize, j: usize| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
    (minor(0, 1).powi(2) + minor(1, 2).powi(2) + minor(2, 0).powi(2)).sqrt() / 2.0
}
