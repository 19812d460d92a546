use ndarray::{Array3, aview2};

use super::lattice::Lattice;
use super::parts::{Parts, odd_edges};
use super::voxels::voxelise;
use crate::distance::halved_distance;
use crate::error::{Error, check_finite};

/// A triangle mesh whose vertices are finite and whose indices are in range. It need not be closed, and its
/// triangles may face either way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub(super) vertices: Vec<[f64; 3]>,
    pub(super) triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// A mesh of `[x, y, z]` points and triples of indices into them.
    ///
    /// # Errors
    /// A coordinate is not finite, or an index is out of range.
    pub fn new(vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        check_finite(aview2(&vertices))?;
        for (triangle, corners) in triangles.iter().enumerate() {
            if let Some(&vertex) = corners.iter().find(|&&vertex| vertex as usize >= vertices.len())
            {
                return Err(Error::NoSuchVertex { triangle, vertex, vertices: vertices.len() });
            }
        }
        Ok(Self { vertices, triangles })
    }

    /// The points.
    pub fn vertices(&self) -> &[[f64; 3]] {
        &self.vertices
    }

    /// Indices into the points.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The least and greatest `[x, y, z]` of any triangle, if there is one.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.triangles.iter().flatten().map(|&vertex| [self.vertices[vertex as usize]; 2]).reduce(
            |[low, high], [point, _]| {
                [
                    [0, 1, 2].map(|axis| low[axis].min(point[axis])),
                    [0, 1, 2].map(|axis| high[axis].max(point[axis])),
                ]
            },
        )
    }

    /// Whether every edge, taken by its indices, belongs to an even number of triangles.
    pub fn is_closed(&self) -> bool {
        odd_edges(&self.triangles).is_empty()
    }

    /// Which voxels have their centre inside the mesh.
    ///
    /// Winding is ignored. Vertices at one point are joined, and the solid is the union of the connected
    /// parts, so parts may overlap and an inner shell makes no cavity. Each hole in a part is capped. Where parts
    /// are loose panels, a voxel is also inside if they hide it from five of the six axis directions.
    pub fn voxels(&self, lattice: &Lattice) -> Array3<bool> {
        voxelise(&Parts::of(self), lattice)
    }

    /// The signed distance to the boundary of that solid, in the mesh's units and positive inside. It is measured
    /// on voxels half as long, which places the surface to a quarter of a voxel at worst.
    ///
    /// # Errors
    /// The solid holds none of the lattice, or all of it.
    pub fn signed_distance(&self, lattice: &Lattice) -> Result<Array3<f32>, Error> {
        Ok(self.distance_in_voxels(lattice)? * lattice.spacing() as f32)
    }

    pub(super) fn distance_in_voxels(&self, lattice: &Lattice) -> Result<Array3<f32>, Error> {
        let distance = halved_distance(self.voxels(&lattice.doubled()).view());
        distance.map_err(|error| if error == Error::EmptyMask { Error::NoVolume } else { error })
    }
}
