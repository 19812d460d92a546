#![doc = include_str!("../README.md")]

mod annotations;
mod boxes;
mod disk;
mod error;
pub mod landmarks;
pub mod limits;
mod listing;
mod mask;
mod mesh;
mod model_file;
mod number;
mod pairing;
mod photo;
mod table;
mod table_writer;

pub use boxes::{NamedBox, read_boxes};
pub use disk::{AtomicFile, read_text, write_file};
pub use error::{Error, ErrorKind, Result, list_some};
pub use listing::{NamedFile, list_files};
pub use mask::{
    Mask, MaskSource, Segmentation, list_masks, list_photos, read_mask, read_segmentation,
    write_mask,
};
pub use mesh::{MESH_EXTENSIONS, Mesh, read_mesh, write_obj};
pub use model_file::{
    FORMAT_VERSION, ModelKind, decode_model, encode_model, model_kind, read_model, write_model,
};
pub use pairing::{Pairing, pair_names};
pub use photo::{IMAGE_EXTENSIONS, encode_jpeg, read_photo, resize_photo, write_photo};
pub use table::{Column, Table};
pub use table_writer::TableWriter;
