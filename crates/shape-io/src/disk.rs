//! Reading whole files within the size limit, and replacing files atomically.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::with_path;
use crate::{Error, Result, limits};

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    with_path(path, || {
        let file = File::open(path)?;
        let size = usize::try_from(file.metadata()?.len()).unwrap_or(usize::MAX);
        limits::check(size, limits::FILE_BYTES, "bytes")?;
        // A pipe reports no size, so the limit holds while reading too.
        let mut bytes = Vec::with_capacity(size);
        file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        limits::check(bytes.len(), limits::FILE_BYTES, "bytes")?;
        Ok(bytes)
    })
}

/// Reads a text file: UTF-8, or UTF-16 with a byte-order mark.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    let bytes = read_bytes(path)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        let message = "not UTF-8 text; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")";
        return Err(Error::invalid(message).in_file(path));
    }
    Ok(text.into_owned())
}

/// A file that appears whole or not at all.
///
/// It is written under a hidden name beside its target. Dropped before [`finish`](Self::finish),
/// it leaves what was at the target untouched.
#[derive(Debug)]
pub struct AtomicFile {
    draft: BufWriter<NamedTempFile>,
    target: PathBuf,
}

impl AtomicFile {
    /// Starts a file that will replace `path`, or what `path` links to. Makes missing folders.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        with_path(path, || {
            let target = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
            let mut builder = tempfile::Builder::new();
            match fs::metadata(&target) {
                Ok(old) if old.is_file() => _ = builder.permissions(old.permissions()),
                Ok(_) => return Err(Error::invalid("a folder or device has this name")),
                // As for any new file: the umask narrows it.
                #[cfg(unix)]
                Err(_) => {
                    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
                }
                #[cfg(not(unix))]
                Err(_) => {}
            }
            let folder = target.parent().filter(|folder| *folder != Path::new(""));
            let folder = folder.unwrap_or(Path::new("."));
            if !folder.is_dir() {
                fs::create_dir_all(folder)?;
            }
            Ok(Self { draft: BufWriter::new(builder.tempfile_in(folder)?), target })
        })
    }

    /// Puts the file in its place.
    pub fn finish(self) -> Result<()> {
        with_path(&self.target, || {
            let draft = self.draft.into_inner().map_err(|error| error.into_error())?;
            draft.persist(&self.target).map_err(|error| error.error)?;
            Ok(())
        })
    }

    /// Waits until what was written is on the disk, so that a power cut cannot empty the target.
    pub(crate) fn sync(&mut self) -> io::Result<()> {
        self.draft.flush()?;
        self.draft.get_ref().as_file().sync_all()
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

/// Replaces the file at `path` atomically.
pub fn write_file(path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
    with_path(path.as_ref(), || {
        let mut file = AtomicFile::create(&path)?;
        file.write_all(content.as_ref())?;
        file.finish()
    })
}
