//! What can be wrong with the input.

/// Why similarities could not be computed, learned or searched.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array does not have one entry for each shape.
    #[error("{what} has {found} entries, for {shapes} shapes")]
    Count {
        /// The array at fault.
        what: &'static str,
        /// Its entries.
        found: usize,
        /// The shapes.
        shapes: usize,
    },
    /// A row of similarities cannot be made into a distribution.
    #[error("the similarities in row {0} must be finite, not negative and not all zero")]
    Row(usize),
    /// A neighbour graph names a shape that does not exist.
    #[error("shape {shape} has neighbour {neighbour}, which does not exist")]
    Neighbour {
        /// The shape whose list is at fault.
        shape: usize,
        /// The neighbour that it names.
        neighbour: usize,
    },
    /// The latent space could not be learned or used.
    #[error(transparent)]
    Space(#[from] shared_gplvm::Error),
}

pub(crate) fn check_count(what: &'static str, found: usize, shapes: usize) -> Result<(), Error> {
    if found == shapes { Ok(()) } else { Err(Error::Count { what, found, shapes }) }
}
