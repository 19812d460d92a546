//! The envelope of a model file.
//!
//! | Bytes | Content, little-endian |
//! |---|---|
//! | 8 | `SHAPESPC` |
//! | 4 | CRC-32 of all that follows |
//! | 2 | Format version |
//! | 2 | Kind |
//! | 8 | Length of the body |
//! | | The body, in postcard's encoding |

use std::fmt;
use std::io::Write;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::disk::read_bytes;
use crate::error::with_path;
use crate::{AtomicFile, Error, ErrorKind, Result, limits};

/// The format version that this release writes. It reads every version up to this one.
pub const FORMAT_VERSION: u16 = 1;

const MAGIC: &[u8; 8] = b"SHAPESPC";
const CHECKED_FROM: usize = 12;
const HEADER_LENGTH: usize = 24;

/// What a model file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelKind {
    /// A shape space learned from masks.
    Silhouettes = 1,
    /// A shape model learned from landmarks.
    Landmarks = 2,
}

impl fmt::Display for ModelKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Silhouettes => "silhouette",
            Self::Landmarks => "landmark",
        })
    }
}

/// The bytes of a model file that holds `model`.
pub fn encode_model(kind: ModelKind, model: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = postcard::to_extend(model, vec![0; HEADER_LENGTH]).map_err(Error::invalid)?;
    limits::check(bytes.len(), limits::FILE_BYTES, "bytes")?;
    let length = (bytes.len() - HEADER_LENGTH) as u64;
    bytes[..8].copy_from_slice(MAGIC);
    bytes[12..14].copy_from_slice(&FORMAT_VERSION.to_le_bytes());
    bytes[14..16].copy_from_slice(&(kind as u16).to_le_bytes());
    bytes[16..24].copy_from_slice(&length.to_le_bytes());
    let checksum = crc32fast::hash(&bytes[CHECKED_FROM..]);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
    Ok(bytes)
}

/// The model in the bytes of a model file.
pub fn decode_model<T: DeserializeOwned>(kind: ModelKind, bytes: &[u8]) -> Result<T> {
    let (found, body) = open_envelope(bytes)?;
    if found != kind {
        return Err(ErrorKind::ModelOfOtherKind { found, wanted: kind }.into());
    }
    match postcard::take_from_bytes(body) {
        Ok((model, [])) => Ok(model),
        _ => Err(Error::invalid("the model file is altered: its values make no valid model")),
    }
}

fn open_envelope(bytes: &[u8]) -> Result<(ModelKind, &[u8])> {
    if bytes.iter().zip(MAGIC).any(|(found, wanted)| found != wanted) {
        return Err(ErrorKind::NotAModel.into());
    }
    let (header, body) = bytes.split_at_checked(HEADER_LENGTH).ok_or(ErrorKind::ModelCutShort)?;
    let field = |from: usize, to: usize| {
        header[from..to].iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    };
    // The version comes first: a later release may lay out or check the rest in another way.
    let version = field(12, 14) as u16;
    if version > FORMAT_VERSION {
        return Err(ErrorKind::ModelTooNew(version).into());
    }
    if (body.len() as u64) < field(16, 24) {
        return Err(ErrorKind::ModelCutShort.into());
    }
    if u64::from(crc32fast::hash(&bytes[CHECKED_FROM..])) != field(8, 12) {
        return Err(ErrorKind::ModelAltered.into());
    }
    let kinds = [ModelKind::Silhouettes, ModelKind::Landmarks];
    let kind = kinds.into_iter().find(|&kind| kind as u64 == field(14, 16));
    Ok((kind.ok_or_else(|| Error::invalid("a kind of model from a newer release"))?, body))
}

/// Writes a model file. An earlier file at `path` stays until the new one is whole on the disk.
pub fn write_model(path: impl AsRef<Path>, kind: ModelKind, model: &impl Serialize) -> Result<()> {
    with_path(path.as_ref(), || {
        let mut file = AtomicFile::create(&path)?;
        file.write_all(&encode_model(kind, model)?)?;
        file.sync()?;
        file.finish()
    })
}

/// Reads a model file of the given kind.
pub fn read_model<T: DeserializeOwned>(path: impl AsRef<Path>, kind: ModelKind) -> Result<T> {
    let path = path.as_ref();
    with_path(path, || decode_model(kind, &read_bytes(path)?))
}

/// The kind of model in a file, which must be whole.
pub fn model_kind(path: impl AsRef<Path>) -> Result<ModelKind> {
    let path = path.as_ref();
    with_path(path, || Ok(open_envelope(&read_bytes(path)?)?.0))
}
