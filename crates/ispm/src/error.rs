/// Why a model could not be trained, used or loaded. Indices count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The points do not have the geometry that the method needs.
    #[error(transparent)]
    Geometry(affine_multiview::Error),
    /// There are too few samples.
    #[error("at least {needed} samples are needed, not {found}")]
    TooFewSamples {
        /// The samples given.
        found: usize,
        /// The least that will do.
        needed: usize,
    },
    /// All samples show one shape in one view.
    #[error("all samples are alike: a model needs shapes or views that differ")]
    NoVariation,
    /// More modes were asked of the refinement than it can hold in memory.
    #[error("a refined model can have at most {most} modes")]
    TooManyModes {
        /// The limit.
        most: usize,
    },
    /// A list has the wrong length.
    #[error("expected {expected} {what}, found {found}")]
    Count {
        /// What the list holds.
        what: &'static str,
        /// The length needed.
        expected: usize,
        /// The length given.
        found: usize,
    },
    /// The sample's points lie on one line, which fixes no view of a 3D shape.
    #[error("the points lie on one line, so they fix no view")]
    Collinear,
    /// One training sample is at fault.
    #[error("sample {sample}: {cause}")]
    InSample {
        /// Its position among the samples.
        sample: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A shape parameter or a pose holds NaN or infinity.
    #[error("the shape parameters and the pose must be finite")]
    NotFinite,
    /// The samples cannot be split for cross-validation.
    #[error("cross-validation needs at least two folds, and two groups of samples to put in them")]
    TooFewFolds,
    /// The observer cancelled the work.
    #[error("cancelled")]
    Cancelled,
    /// A stored model holds values that no model has.
    #[error("the stored model is corrupt: {0}")]
    Corrupt(&'static str),
    /// A factorisation failed.
    #[error(transparent)]
    Numerics(#[from] shape_numerics::Error),
}

impl From<affine_multiview::Error> for Error {
    fn from(error: affine_multiview::Error) -> Self {
        match error {
            affine_multiview::Error::InView { view, cause } => {
                Self::Geometry(*cause).in_sample(view)
            }
            other => Self::Geometry(other),
        }
    }
}

impl Error {
    pub(crate) fn in_sample(self, sample: usize) -> Self {
        Self::InSample { sample, cause: Box::new(self) }
    }

    pub(crate) fn check_count(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if found == expected { Ok(()) } else { Err(Self::Count { what, expected, found }) }
    }
}
