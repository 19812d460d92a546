#![doc = include_str!("../README.md")]

#[cfg(feature = "files")]
mod files;

pub use affine_multiview;
#[cfg(feature = "files")]
pub use files::ModelFile;
pub use ispm;

#[cfg(feature = "files")]
pub use shape_io as io;
pub use shape_segment::*;
