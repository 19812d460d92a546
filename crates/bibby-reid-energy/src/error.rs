//! What can be wrong with the input.

/// Why evidence or an energy could not be computed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A photo is neither grey nor colour, or is not of the kind that the histograms were made from.
    #[error("the photo has {0} channels; histograms take 1 or 3, the same for every photo")]
    Channels(usize),
    /// Two arrays that must cover the same pixels do not.
    #[error("{what} has {found:?} rows and columns, but {expected:?} are needed")]
    Shape {
        /// The array at fault.
        what: &'static str,
        /// The rows and columns that it should have.
        expected: (usize, usize),
        /// Those that it has.
        found: (usize, usize),
    },
    /// A value is NaN or out of its range.
    #[error("{what} at row {row}, column {column} is {value}")]
    Value {
        /// The kind of value.
        what: &'static str,
        /// Its row.
        row: usize,
        /// Its column.
        column: usize,
        /// The value.
        value: f32,
    },
    /// No pixel has any weight for one of the two regions.
    #[error("no pixel belongs to the {0}")]
    EmptyRegion(&'static str),
}

/// Finds the first value that `valid` rejects.
pub(crate) fn check_values(
    what: &'static str,
    values: ndarray::ArrayView2<'_, f32>,
    valid: impl Fn(f32) -> bool,
) -> Result<(), Error> {
    if values.fold(true, |all, &value| all & valid(value)) {
        return Ok(());
    }
    let first = values.indexed_iter().find(|&(_, &value)| !valid(value));
    first.map_or(Ok(()), |((row, column), &value)| Err(Error::Value { what, row, column, value }))
}
