//! From a mesh to coefficients that do not depend on its place or size, and back.

use ndarray::{Array3, ArrayView3};

use super::{Lattice, Mesh, isosurface};
use crate::dct::Dct3;
use crate::error::{Error, check_positive, check_range};
use crate::frame::{check_detail, harmonics_for, side_for};
use crate::squash;

/// Limits of a frame, far above any use. They bound what a stored frame can make us allocate.
const MAX_SIDE: usize = 2048;
const MAX_VOXELS: usize = 1 << 24;

/// Voxels left free around the farthest point of any mesh.
const MARGIN: f64 = 3.0;

/// The least reach along an axis, as a share of the radius, so that flat meshes get a grid of finite length.
const LEAST_REACH: f64 = 0.02;

/// Where a solid's grid lies in space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct SolidPose {
    /// The `[x, y, z]` of the grid's centre.
    pub centre: [f64; 3],
    /// The side of a voxel, in the mesh's units.
    pub scale: f64,
}

/// The grid on which solids are compared, and how much of each is kept. [`SolidDescriptor::new`] checks it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SolidFrame {
    /// Voxels along z, y and x: at most 2048 along each, and 2²⁴ in all.
    pub shape: [usize; 3],
    /// Half the diagonal of every mesh's bounding box, in voxels.
    pub radius: f64,
    /// The harmonics kept along z, y and x.
    pub harmonics: [usize; 3],
    /// As [`Frame::squash`](crate::Frame::squash), in voxels.
    pub squash: Option<f64>,
}

/// How [`SolidFrame::for_meshes`] chooses a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SolidFrameOptions {
    /// The voxels in the box that holds the meshes, before a margin is added. Default 50³.
    pub voxels: usize,
    /// Harmonics for each voxel of an axis, above 0 and at most 1. Default 0.4.
    pub detail: f64,
    /// See [`SolidFrame::squash`]. Default 4.
    pub squash: Option<f64>,
}

impl Default for SolidFrameOptions {
    fn default() -> Self {
        Self { voxels: 125_000, detail: 0.4, squash: Some(4.0) }
    }
}

impl SolidFrame {
    /// A frame with the proportions of `meshes` that clips none of them.
    ///
    /// # Errors
    /// There is no mesh, an option is out of range, or a mesh has no extent ([`Error::InMesh`]).
    pub fn for_meshes(meshes: &[Mesh], options: &SolidFrameOptions) -> Result<Self, Error> {
        check_detail(options.detail)?;
        check_range(
            "the number of voxels",
            options.voxels as f64,
            "at most 2^24",
            options.voxels <= MAX_VOXELS,
        )?;
        if meshes.is_empty() {
            return Err(Error::NoShapes);
        }
        let mut reach = [LEAST_REACH; 3];
        for (index, mesh) in meshes.iter().enumerate() {
            let bounds = Bounds::of(mesh)
                .map_err(|cause| Error::InMesh { index, cause: Box::new(cause) })?;
            reach = [0, 1, 2].map(|axis| reach[axis].max(bounds.reach[2 - axis] / bounds.radius));
        }
        let radius = (options.voxels as f64 / reach.iter().product::<f64>()).cbrt() / 2.0;
        let shape = reach.map(|reach| side_for(radius * reach + MARGIN));
        let harmonics = shape.map(|side| harmonics_for(side, options.detail));
        let frame = Self { shape, radius, harmonics, squash: options.squash };
        frame.check().map(|()| frame)
    }

    fn check(&self) -> Result<(), Error> {
        for side in self.shape {
            check_range(
                "a side of the grid",
                side as f64,
                "at most 2048 voxels",
                side <= MAX_SIDE,
            )?;
        }
        let voxels = self.shape.iter().map(|&side| side as f64).product();
        check_range("the number of voxels", voxels, "at most 2^24", voxels <= MAX_VOXELS as f64)?;
        check_positive("the radius", self.radius)?;
        squash::check(self.squash)
    }
}

/// Turns meshes into the cosine coefficients of their level sets on one [`SolidFrame`], and back.
///
/// With the `serde` feature it is stored as its frame, which is checked on loading.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "SolidFrame", into = "SolidFrame")
)]
pub struct SolidDescriptor {
    frame: SolidFrame,
    dct: Dct3<f32>,
}

impl SolidDescriptor {
    /// # Errors
    /// A field of `frame` is out of range, or it has more harmonics than voxels.
    pub fn new(frame: SolidFrame) -> Result<Self, Error> {
        frame.check()?;
        Ok(Self { frame, dct: Dct3::new(frame.shape, frame.harmonics)? })
    }

    /// The grid and what is kept of it.
    pub fn frame(&self) -> &SolidFrame {
        &self.frame
    }

    /// The pose that centres a mesh's bounding box and scales it to the frame's radius, and the coefficients
    /// of its squashed signed distance there. [`Mesh::voxels`] says what counts as inside.
    ///
    /// # Errors
    /// The mesh encloses no volume.
    pub fn describe(&self, mesh: &Mesh) -> Result<(SolidPose, Array3<f32>), Error> {
        let bounds = Bounds::of(mesh)?;
        let pose = SolidPose { centre: bounds.centre, scale: bounds.radius / self.frame.radius };
        let mut level_set = mesh.distance_in_voxels(&self.lattice(&pose)?)?;
        squash::apply(self.frame.squash, level_set.as_slice_mut().expect("standard layout"));
        Ok((pose, self.dct.forward(level_set.view())?))
    }

    /// The closed surface that `coefficients` give under `pose`.
    ///
    /// # Errors
    /// The coefficients are of another size, or they or the pose are not finite.
    pub fn mesh(&self, coefficients: ArrayView3<'_, f32>, pose: &SolidPose) -> Result<Mesh, Error> {
        isosurface(self.dct.inverse(coefficients)?.view(), &self.lattice(pose)?)
    }

    fn lattice(&self, pose: &SolidPose) -> Result<Lattice, Error> {
        Lattice::new(self.frame.shape, pose.centre, pose.scale)
    }
}

impl TryFrom<SolidFrame> for SolidDescriptor {
    type Error = Error;

    fn try_from(frame: SolidFrame) -> Result<Self, Error> {
        Self::new(frame)
    }
}

impl From<SolidDescriptor> for SolidFrame {
    fn from(descriptor: SolidDescriptor) -> Self {
        descriptor.frame
    }
}

/// A bounding box, by its centre, half its sides and half its diagonal.
struct Bounds {
    centre: [f64; 3],
    reach: [f64; 3],
    radius: f64,
}

impl Bounds {
    fn of(mesh: &Mesh) -> Result<Self, Error> {
        let [low, high] = mesh.bounds().ok_or(Error::NoVolume)?;
        let reach = [0, 1, 2].map(|axis| high[axis] / 2.0 - low[axis] / 2.0);
        if reach.contains(&0.0) {
            return Err(Error::NoVolume);
        }
        let centre = [0, 1, 2].map(|axis| low[axis] + reach[axis]);
        Ok(Self { centre, reach, radius: reach[0].hypot(reach[1]).hypot(reach[2]) })
    }
}
