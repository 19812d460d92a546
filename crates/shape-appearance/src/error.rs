/// Why an image could not be used.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array has an axis of length zero.
    #[error("the {0} is empty")]
    Empty(&'static str),
    /// An array or an option holds NaN or an infinity.
    #[error("the {0} holds a value that is not finite")]
    NotFinite(&'static str),
    /// A window has no area, no samples, or a side that is not finite.
    #[error("a window of {width} x {height} pixels at {left}, {top} cannot be sampled")]
    Window {
        /// Its left edge.
        left: f64,
        /// Its top edge.
        top: f64,
        /// Its width.
        width: f64,
        /// Its height.
        height: f64,
    },
    /// Two arrays that describe the same pixels differ in size.
    #[error("the image has {image:?} rows and columns, but its {what} has {other:?}")]
    SizeMismatch {
        /// What the second array is.
        what: &'static str,
        /// The image's rows and columns.
        image: (usize, usize),
        /// The second array's rows and columns.
        other: (usize, usize),
    },
    /// A photo is neither grey nor RGB.
    #[error("a photo needs 1 or 3 channels, not {0}")]
    Channels(usize),
    /// Training was given fewer than two examples.
    #[error("learning an appearance needs at least 2 photos, not {0}")]
    TooFewExamples(usize),
    /// A training example cannot be used.
    #[error("example {index}: {cause}")]
    Example {
        /// Its place among the examples, from 0.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A stored model is not one that training could have made.
    #[error("the stored model has invalid {0}")]
    Corrupt(&'static str),
    /// The progress callback asked to stop.
    #[error("training was cancelled")]
    Cancelled,
    /// A template is larger than its correlator was planned for.
    #[error("a template of {template:?} rows and columns exceeds the planned {planned:?}")]
    TemplateTooLarge {
        /// The template's rows and columns.
        template: (usize, usize),
        /// The most that the correlator takes.
        planned: (usize, usize),
    },
}

/// Checks that a map of `other` rows and columns covers the image.
pub(crate) fn check_size(
    what: &'static str,
    (rows, columns, _): (usize, usize, usize),
    other: (usize, usize),
) -> Result<(), Error> {
    let image = (rows, columns);
    if image == other { Ok(()) } else { Err(Error::SizeMismatch { what, image, other }) }
}

pub(crate) fn check_channels(channels: usize) -> Result<(), Error> {
    if matches!(channels, 1 | 3) { Ok(()) } else { Err(Error::Channels(channels)) }
}
