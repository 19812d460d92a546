//! Why training or a search gave no result.

use crate::{ParameterError, Rect, SolidsError};

/// Why a model could not be trained, used or loaded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are too few masks, or they are all alike.
    #[error(
        "training needs at least two masks of different shapes, and is useful from some dozens"
    )]
    TooFewShapes,
    /// A list that goes with the masks is of another length.
    #[error("there are {found} {what} for {masks} masks")]
    Count {
        /// What the list holds.
        what: &'static str,
        /// Its length.
        found: usize,
        /// The number of masks.
        masks: usize,
    },
    /// One training example is at fault.
    #[error("example {index}: {cause}")]
    InExample {
        /// The example, from 0.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// An example names a solid that was not given.
    #[error("there is no solid {0}")]
    NoSuchSolid(usize),
    /// A training photo and its mask differ in size.
    #[error("the photo has {photo:?} rows and columns, but its mask has {mask:?}")]
    PhotoSize {
        /// The photo's rows and columns.
        photo: (usize, usize),
        /// The mask's.
        mask: (usize, usize),
    },
    /// A probability is NaN or outside 0 to 1.
    #[error("the probability at row {row}, column {column} is {value}")]
    Probability {
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The value.
        value: f32,
    },
    /// No pixel of a probability map is more likely object than unknown.
    #[error("the probability map shows no object: no pixel is above one half")]
    NoObject,
    /// The box lies outside the photo, or too little of it lies inside.
    #[error(
        "the box at {}, {} of {} x {} covers too little of the {} x {} photo",
        .rect.x, .rect.y, .rect.width, .rect.height, .photo.1, .photo.0
    )]
    Box {
        /// The box.
        rect: Rect,
        /// The photo's rows and columns.
        photo: (usize, usize),
    },
    /// An option is out of range.
    #[error("{0}")]
    Option(&'static str),
    /// The observer cancelled training.
    #[error("training was cancelled")]
    Cancelled,
    /// A stored model's parts do not fit together.
    #[error("the stored model's parts do not fit together")]
    Inconsistent,
    /// A mask is empty, full or without pixels.
    #[error(transparent)]
    Shape(#[from] levelset_dct::Error),
    /// The parameters are at fault.
    #[error(transparent)]
    Parameters(#[from] ParameterError),
    /// The solids are at fault.
    #[error(transparent)]
    Solids(#[from] SolidsError),
    /// A photo is at fault.
    #[error(transparent)]
    Appearance(#[from] shape_appearance::Error),
    /// The evidence is at fault.
    #[error(transparent)]
    Evidence(#[from] bibby_reid_energy::Error),
    /// The latent spaces could not be learned or searched.
    #[error(transparent)]
    Hierarchy(hier_infer::Error),
    /// A Gaussian process could not be learned or used.
    #[error(transparent)]
    Process(#[from] gplvm::Error),
    /// A factorisation failed.
    #[error(transparent)]
    Numerics(#[from] shape_numerics::Error),
}

impl Error {
    /// The training example at fault, if one is, and what is wrong with it.
    pub fn example(&self) -> Option<(usize, &Self)> {
        match self {
            Self::InExample { index, cause } => Some((*index, cause)),
            _ => None,
        }
    }

    pub(crate) fn in_example(index: usize, cause: impl Into<Self>) -> Self {
        Self::InExample { index, cause: Box::new(cause.into()) }
    }
}

impl From<hier_infer::Error> for Error {
    fn from(error: hier_infer::Error) -> Self {
        match error {
            hier_infer::Error::Cancelled => Self::Cancelled,
            error => Self::Hierarchy(error),
        }
    }
}
