#![doc = include_str!("../README.md")]

mod disk;
mod error;
pub mod limits;
mod listing;
mod mask;
mod model_file;
mod number;
mod pairing;
mod photo;
mod table;
mod table_writer;

pub use disk::{AtomicFile, read_text, write_file};
pub use error::{Error, ErrorKind, Result, list_some};
pub use listing::{NamedFile, list_files};
pub use mask::{Mask, Segmentation, read_mask, read_segmentation, write_mask};
pub use model_file::{
    FORMAT_VERSION, ModelKind, decode_model, encode_model, model_kind, read_model, write_model,
};
pub use pairing::{Pairing, pair_names};
pub use photo::{IMAGE_EXTENSIONS, encode_jpeg, read_photo, resize_photo, write_photo};
pub use table::{Column, Table};
pub use table_writer::TableWriter;
