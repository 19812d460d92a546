#![doc = include_str!("../README.md")]

mod contour;
mod dct;
mod descriptor;
mod distance;
mod error;
mod frame;
mod moments;
mod pose;
mod real;
mod solid;
mod squash;
mod threads;
mod warp;

pub use contour::contours;
pub use dct::{Dct, Dct2, Dct3, Scratch};
pub use descriptor::{Described, Descriptor};
pub use distance::{signed_distance, signed_distance_into, signed_distance_with_spacing};
pub use error::Error;
pub use frame::{Frame, FrameOptions};
pub use ndarray;
pub use pose::Pose;
pub use real::Real;
pub use solid::{
    Lattice, Mesh, SolidDescriptor, SolidFrame, SolidFrameOptions, SolidPose, isosurface,
};
pub use warp::{Border, grid_to_image, grid_to_mask, image_to_grid};
