//! The one error type: what is wrong, and where.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::ModelKind;

/// The result of reading or writing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A fault, with the file and line where they are known.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    path: Option<PathBuf>,
    line: Option<usize>,
}

/// What is wrong.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused to read or write.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The content breaks its format, or is ambiguous.
    #[error("{0}")]
    Invalid(String),
    /// The input is past one of the [`limits`](crate::limits).
    #[error("too large: the limit is {limit} {unit}")]
    TooLarge {
        /// The most that is accepted.
        limit: usize,
        /// What is counted.
        unit: &'static str,
    },
    /// A mask or annotation file holds several labels, and none was chosen.
    #[error("holds several labels ({}), and one must be chosen", list_some(.0))]
    SeveralLabels(Vec<String>),
    /// The file does not start as a model file does.
    #[error("not a shape-spaces model file")]
    NotAModel,
    /// The model file is shorter than its header says.
    #[error("the model file is cut short")]
    ModelCutShort,
    /// The model file does not match its checksum.
    #[error("the model file is altered or damaged: its checksum does not match")]
    ModelAltered,
    /// The model file holds the other kind of model.
    #[error("this is a {found} model, and a {wanted} model is needed")]
    ModelOfOtherKind {
        /// What the file holds.
        found: ModelKind,
        /// What the caller asked for.
        wanted: ModelKind,
    },
    /// A later release wrote the model file, in this format version.
    #[error("the model file has format version {0}, from a newer release; this one reads up to version {latest}", latest = crate::FORMAT_VERSION)]
    ModelTooNew(u16),
}

impl Error {
    /// Content that breaks its format, or is ambiguous.
    pub fn invalid(message: impl Display) -> Self {
        ErrorKind::Invalid(message.to_string()).into()
    }

    /// Names the file at fault, unless one is named already.
    pub fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.to_owned());
        self
    }

    /// Names the line at fault, counted from 1.
    pub fn at_line(mut self, line: usize) -> Self {
        self.line = Some(line);
        self
    }

    /// What is wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line at fault, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, path: None, line: None }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        ErrorKind::Io(error).into()
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        self.kind.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Runs `work`, and names `path` in its error.
pub(crate) fn with_path<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    work().map_err(|error| error.in_file(path))
}

/// Joins items for a message, and gives only the count of those past the twentieth.
pub fn list_some<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 20;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}
