//! Why training or a search gave no result.

/// Why a hierarchy could not be trained, searched or loaded.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The levels' dimensions are not positive and falling.
    #[error("the levels {0:?} must be at least one, each with fewer dimensions than the last")]
    Levels(Vec<usize>),
    /// A search option is out of range.
    #[error("{0}")]
    Option(&'static str),
    /// A search was to start from a training sample that does not exist.
    #[error("there is no sample {sample} among {samples}")]
    NoSuchSample {
        /// The sample asked for.
        sample: usize,
        /// How many there are.
        samples: usize,
    },
    /// The energy is infinite or NaN where the search starts.
    #[error("the energy is not finite at the start")]
    NotFinite,
    /// The observer cancelled training.
    #[error("training was cancelled")]
    Cancelled,
    /// A stored hierarchy's parts do not fit together.
    #[error("the stored hierarchy's parts do not fit together")]
    Inconsistent,
    /// A latent space or map could not be learned or used.
    #[error(transparent)]
    Space(#[from] shared_gplvm::Error),
    /// The similarities are at fault.
    #[error(transparent)]
    Similarity(#[from] shape_similarity::Error),
}
