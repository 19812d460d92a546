//! Triangle meshes to volumes, and back.

mod descriptor;
mod isosurface;
mod lattice;
mod mesh;
mod parts;
mod voxels;

pub use descriptor::{SolidDescriptor, SolidFrame, SolidFrameOptions, SolidPose};
pub use isosurface::isosurface;
pub use lattice::Lattice;
pub use mesh::Mesh;
