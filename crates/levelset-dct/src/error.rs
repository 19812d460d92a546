/// Why a call refused its input.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array has an axis of length zero, or no axis.
    #[error("the array is of size {shape:?} and holds no value")]
    NoPixels {
        /// The size of the array.
        shape: Vec<usize>,
    },
    /// No pixel of a mask is set.
    #[error("the mask is empty: no pixel belongs to the object")]
    EmptyMask,
    /// Every pixel of a mask is set.
    #[error("the mask is full: no pixel belongs to the background")]
    FullMask,
    /// One mask of a set was refused.
    #[error("mask {index}: {cause}")]
    InMask {
        /// Its place in the set, from 0.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// One mesh of a set was refused.
    #[error("mesh {index}: {cause}")]
    InMesh {
        /// Its place in the set, from 0.
        index: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A mesh has no triangle, or is flat or too thin to hold a voxel.
    #[error("the mesh encloses no volume")]
    NoVolume,
    /// A triangle names a vertex that the mesh lacks.
    #[error("triangle {triangle} uses vertex {vertex}, but the mesh has {vertices} vertices")]
    NoSuchVertex {
        /// The triangle at fault, from 0.
        triangle: usize,
        /// The index that it holds.
        vertex: u32,
        /// The number of vertices.
        vertices: usize,
    },
    /// A frame was asked for with no shape to choose it from.
    #[error("a frame needs at least one shape")]
    NoShapes,
    /// Under the given pose, no part of the shape's outline falls on the grid.
    #[error("the shape's outline misses the grid, or the shape is too thin to show on it")]
    OffGrid,
    /// An array is not of the size that the call needs.
    #[error("expected {name} of size {expected:?}, found {found:?}")]
    WrongShape {
        /// The argument at fault.
        name: &'static str,
        /// The size needed.
        expected: Vec<usize>,
        /// The size given.
        found: Vec<usize>,
    },
    /// The harmonics to keep along an axis are none, or more than it has pixels.
    #[error("{harmonics} harmonics along axis {axis}, which has room for 1 to {length}")]
    Harmonics {
        /// The axis at fault.
        axis: usize,
        /// The harmonics asked for.
        harmonics: usize,
        /// The pixels along the axis.
        length: usize,
    },
    /// A number is outside its range.
    #[error("{name} is {value}, but must be {range}")]
    OutOfRange {
        /// The argument or option at fault.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The values allowed.
        range: &'static str,
    },
    /// An array holds NaN or infinity.
    #[error("the value at {index:?} is not finite")]
    NotFinite {
        /// The first such place.
        index: Vec<usize>,
    },
}

pub(crate) fn check_range(
    name: &'static str,
    value: f64,
    range: &'static str,
    holds: bool,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::OutOfRange { name, value, range }) }
}

pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    check_range(name, value, "positive and finite", value > 0.0 && value.is_finite())
}

pub(crate) fn check_shape(
    name: &'static str,
    expected: &[usize],
    found: &[usize],
) -> Result<(), Error> {
    if expected == found {
        return Ok(());
    }
    Err(Error::WrongShape { name, expected: expected.to_vec(), found: found.to_vec() })
}

pub(crate) fn check_has_pixels(shape: &[usize]) -> Result<(), Error> {
    if shape.is_empty() || shape.contains(&0) {
        Err(Error::NoPixels { shape: shape.to_vec() })
    } else {
        Ok(())
    }
}

pub(crate) fn check_finite<T: crate::Real, D: ndarray::Dimension>(
    values: ndarray::ArrayView<'_, T, D>,
) -> Result<(), Error> {
    use ndarray::Dimension;
    if values.fold(true, |finite, value| finite & value.is_finite()) {
        return Ok(());
    }
    let values = values.into_dyn();
    let place = values.indexed_iter().find(|(_, value)| !value.is_finite());
    Err(Error::NotFinite {
        index: place.map_or_else(Vec::new, |(index, _)| index.slice().to_vec()),
    })
}
