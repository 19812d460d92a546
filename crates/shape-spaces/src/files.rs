//! Models as files.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shape_io::{ModelKind, Result};

/// Loading and saving, for each kind of model. The files are those of the command-line tool.
///
/// A file that is cut short, altered, of another kind or from a newer release gives an error that
/// says which.
pub trait ModelFile: Serialize + DeserializeOwned {
    /// The kind that the file's header states.
    const KIND: ModelKind;

    /// Reads a model file.
    fn load(path: impl AsRef<Path>) -> Result<Self> {
        shape_io::read_model(path, Self::KIND)
    }

    /// Writes a model file. An earlier file at `path` stays until the new one is whole.
    fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        shape_io::write_model(path, Self::KIND, self)
    }

    /// Reads the bytes of a model file, such as those from `include_bytes!`.
    fn from_bytes(bytes: &[u8]) -> Result<Self> {
        shape_io::decode_model(Self::KIND, bytes)
    }

    /// The bytes of a model file.
    fn to_bytes(&self) -> Result<Vec<u8>> {
        shape_io::encode_model(Self::KIND, self)
    }
}

impl ModelFile for ispm::Model {
    const KIND: ModelKind = ModelKind::Landmarks;
}

impl ModelFile for shape_segment::Model {
    const KIND: ModelKind = ModelKind::Silhouettes;
}
