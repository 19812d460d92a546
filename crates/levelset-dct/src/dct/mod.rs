//! The truncated orthonormal DCT-II and its inverse, one axis at a time.

mod axis;
mod basis;
mod kernel;
mod prefetch;
mod strip;

use ndarray::{
    Array, ArrayView, ArrayView2, ArrayViewMut, ArrayViewMut2, Dimension, IntoDimension, Ix2, Ix3,
};

use crate::error::{Error, check_finite, check_has_pixels, check_range, check_shape};
use crate::real::Real;
use crate::threads;
use axis::{AxisPlan, Direction, Pass};

/// A plan for images.
pub type Dct2<T> = Dct<T, Ix2>;

/// A plan for volumes.
pub type Dct3<T> = Dct<T, Ix3>;

/// A plan for the orthonormal type II cosine transform of arrays of one size, with one to three axes,
/// that keeps the lowest harmonics along each axis.
///
/// The inverse takes the missing harmonics as zero, so it is also the forward transform's transpose:
/// the gradient of a function of the values, transformed forward, is its gradient in the coefficients.
/// A plan is immutable, and threads can share it.
///
/// ```
/// use levelset_dct::{Dct2, Scratch, ndarray::Array2};
///
/// let plan = Dct2::<f32>::new([48, 64], [8, 8])?;
/// let coefficients = plan.forward(Array2::ones((48, 64)).view())?;
///
/// let (mut values, mut scratch) = (Array2::zeros((48, 64)), Scratch::default());
/// plan.inverse_into(coefficients.view(), values.view_mut(), &mut scratch)?;
/// assert!(values.iter().all(|value| (value - 1.0).abs() < 1e-5));
/// # Ok::<(), levelset_dct::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Dct<T: Real, D> {
    shape: D,
    harmonics: D,
    axes: Axes<T>,
}

/// Working memory for [`Dct::forward_into`] and [`Dct::inverse_into`]. It grows on first use, and
/// serves any plan.
#[derive(Clone, Debug, Default)]
pub struct Scratch<T> {
    /// The array with its rows cut to their harmonics, and with its slices cut too.
    halfway: [Vec<T>; 2],
    lines: Vec<T>,
}

impl<T: Real, D: Dimension> Dct<T, D> {
    /// Plans the transform of arrays of size `shape` to arrays of size `harmonics`.
    ///
    /// # Errors
    /// An axis has no pixels, no harmonics, or more harmonics than pixels; there are over three axes.
    pub fn new(
        shape: impl IntoDimension<Dim = D>,
        harmonics: impl IntoDimension<Dim = D>,
    ) -> Result<Self, Error> {
        let (shape, harmonics) = (shape.into_dimension(), harmonics.into_dimension());
        let axes = Axes::new(shape.slice(), harmonics.slice())?;
        Ok(Self { shape, harmonics, axes })
    }

    /// The size of the values.
    pub fn shape(&self) -> D::Pattern {
        self.shape.clone().into_pattern()
    }

    /// The size of the coefficients.
    pub fn harmonics(&self) -> D::Pattern {
        self.harmonics.clone().into_pattern()
    }

    /// The lowest harmonics of `values`.
    ///
    /// # Errors
    /// `values` is not of the planned size, or holds NaN or infinity.
    pub fn forward(&self, values: ArrayView<'_, T, D>) -> Result<Array<T, D>, Error> {
        let mut coefficients = Array::zeros(self.harmonics.clone());
        self.forward_into(values, coefficients.view_mut(), &mut Scratch::default())?;
        Ok(coefficients)
    }

    /// The values that `coefficients` stand for.
    ///
    /// # Errors
    /// `coefficients` is not of the planned size, or holds NaN or infinity.
    pub fn inverse(&self, coefficients: ArrayView<'_, T, D>) -> Result<Array<T, D>, Error> {
        let mut values = Array::zeros(self.shape.clone());
        self.inverse_into(coefficients, values.view_mut(), &mut Scratch::default())?;
        Ok(values)
    }

    /// [`forward`](Self::forward) into the caller's array. With arrays in standard order and a scratch
    /// that has been used, it allocates nothing unless the input is large enough for threads.
    ///
    /// # Errors
    /// An array is not of the planned size, or `values` holds NaN or infinity.
    pub fn forward_into(
        &self,
        values: ArrayView<'_, T, D>,
        mut coefficients: ArrayViewMut<'_, T, D>,
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        check_shape("values", self.shape.slice(), values.shape())?;
        check_shape("coefficients", self.harmonics.slice(), coefficients.shape())?;
        self.run(Direction::Forward, values.view(), coefficients.view_mut(), scratch);
        // Every value adds to the first coefficient, so the input needs no pass of its own.
        if coefficients.first().is_some_and(|sum| sum.is_finite()) {
            Ok(())
        } else {
            check_finite(values)
        }
    }

    /// [`inverse`](Self::inverse) into the caller's array, allocating as little as
    /// [`forward_into`](Self::forward_into).
    ///
    /// # Errors
    /// An array is not of the planned size, or `coefficients` holds NaN or infinity.
    pub fn inverse_into(
        &self,
        coefficients: ArrayView<'_, T, D>,
        mut values: ArrayViewMut<'_, T, D>,
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        check_shape("coefficients", self.harmonics.slice(), coefficients.shape())?;
        check_shape("values", self.shape.slice(), values.shape())?;
        self.run(Direction::Inverse, coefficients.view(), values.view_mut(), scratch);
        if values.first().is_some_and(|sum| sum.is_finite()) {
            Ok(())
        } else {
            check_finite(coefficients)
        }
    }

    fn run(
        &self,
        direction: Direction,
        from: ArrayView<'_, T, D>,
        mut to: ArrayViewMut<'_, T, D>,
        scratch: &mut Scratch<T>,
    ) {
        let from = from.as_standard_layout();
        let from = from.as_slice().expect("standard layout");
        if let Some(to) = to.as_slice_mut() {
            self.axes.run(direction, from, to, scratch);
        } else {
            let mut copy = Array::zeros(to.raw_dim());
            self.axes.run(direction, from, copy.as_slice_mut().expect("standard layout"), scratch);
            to.assign(&copy);
        }
    }
}

/// The plans of a volume's axes. An image is a volume of one slice, and a line an image of one row.
#[derive(Clone, Debug)]
struct Axes<T: Real> {
    slices: AxisPlan<T>,
    rows: AxisPlan<T>,
    columns: AxisPlan<T>,
}

impl<T: Real> Axes<T> {
    fn new(shape: &[usize], harmonics: &[usize]) -> Result<Self, Error> {
        check_has_pixels(shape)?;
        check_range("the number of axes", shape.len() as f64, "1, 2 or 3", shape.len() <= 3)?;
        check_shape("harmonics", &[shape.len()], &[harmonics.len()])?;
        let mut sizes = [(1, 1); 3];
        for (axis, (&length, &harmonics)) in shape.iter().zip(harmonics).enumerate() {
            if !(1..=length).contains(&harmonics) {
                return Err(Error::Harmonics { axis, harmonics, length });
            }
            sizes[3 - shape.len() + axis] = (length, harmonics);
        }
        let [slices, rows, columns] = sizes;
        Ok(Self {
            rows: AxisPlan::new(rows.0, rows.1, columns.0),
            slices: AxisPlan::new(slices.0, slices.1, rows.1 * columns.0),
            columns: AxisPlan::new(columns.0, columns.1, slices.1 * rows.1),
        })
    }

    /// The full-size pass runs down each slice's columns, where neighbouring lines fill a vector. The pass
    /// along the rows needs a transpose, so it gets the smallest array.
    fn run(&self, direction: Direction, from: &[T], to: &mut [T], scratch: &mut Scratch<T>) {
        let Scratch { halfway: [larger, smaller], lines } = scratch;
        let (width, kept) = (self.columns.length, self.columns.harmonics);
        let plane = self.rows.harmonics * width;
        let is_volume = self.slices.length > 1;
        let larger = grown(larger, self.slices.length * plane);
        let smaller = grown(smaller, usize::from(is_volume) * self.slices.harmonics * plane);
        match direction {
            Direction::Forward => {
                self.run_rows(direction, from, larger, lines);
                if is_volume {
                    self.slices.run(
                        Pass::new(direction, matrix(larger, plane), matrix_mut(smaller, plane)),
                        lines,
                    );
                }
                let from = matrix(if is_volume { smaller } else { larger }, width);
                self.columns.run(
                    Pass::new(direction, from.t(), matrix_mut(to, kept).reversed_axes()),
                    lines,
                );
            }
            Direction::Inverse => {
                let halfway =
                    matrix_mut(if is_volume { &mut *smaller } else { &mut *larger }, width);
                self.columns.run(
                    Pass::new(direction, matrix(from, kept).t(), halfway.reversed_axes()),
                    lines,
                );
                if is_volume {
                    self.slices.run(
                        Pass::new(direction, matrix(smaller, plane), matrix_mut(larger, plane)),
                        lines,
                    );
                }
                self.run_rows(direction, larger, to, lines);
            }
        }
    }

    fn run_rows(&self, direction: Direction, from: &[T], to: &mut [T], lines: &mut Vec<T>) {
        let (count, width) = (self.slices.length, self.columns.length);
        let (from_size, to_size) = (from.len() / count, to.len() / count);
        let run = |from: &[T], to: &mut [T], lines: &mut Vec<T>| {
            for (from, to) in from.chunks_exact(from_size).zip(to.chunks_exact_mut(to_size)) {
                let pass = Pass::new(direction, matrix(from, width), matrix_mut(to, width));
                self.rows.run(Pass { is_stacked: count > 1, ..pass }, lines);
            }
        };
        let piece = threads::piece_length(count, from.len().max(to.len()));
        if piece == count {
            return run(from, to, lines);
        }
        let pieces = from.chunks(piece * from_size).zip(to.chunks_mut(piece * to_size));
        threads::for_each(pieces, |(from, to)| run(from, to, &mut Vec::new()));
    }
}

/// The first `length` values of `buffer`, which grows to hold them.
fn grown<T: Real>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::zero());
    }
    &mut buffer[..length]
}

fn matrix<T>(values: &[T], columns: usize) -> ArrayView2<'_, T> {
    ArrayView2::from_shape((values.len() / columns, columns), values).expect("whole rows")
}

fn matrix_mut<T>(values: &mut [T], columns: usize) -> ArrayViewMut2<'_, T> {
    ArrayViewMut2::from_shape((values.len() / columns, columns), values).expect("whole rows")
}
