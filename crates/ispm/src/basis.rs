//! The linear model that every method ends in.
//!
//! A *field* gives each landmark a 3D vector, stored as all x, then all y, then all z. An *image*
//! is stored likewise, as all x and then all y. Both layouts vectorise over the landmarks.

use ndarray::{Array2, ArrayView2, Axis, concatenate, s};

use crate::Pose;
use crate::pose::Matrix;

/// The fields that describe how landmarks are placed differently by view, in models that have them.
pub(crate) const VIEW_TERMS: usize = 5;

/// The least noise variance. It keeps the normal equations of noise-free data solvable.
pub(crate) const LEAST_NOISE: f64 = 1e-13;

/// The variance of stretch in a model that allows none.
pub(crate) const NO_STRETCH: f64 = 1e-30;

/// A landmark's place is a weighted sum of fields, seen by a camera, plus noise.
#[derive(Clone, Debug)]
pub(crate) struct Basis {
    /// A field a row, in standard layout: the mean, the view terms, then the modes.
    pub(crate) fields: Array2<f64>,
    /// 0 or [`VIEW_TERMS`].
    pub(crate) view_terms: usize,
    /// The variance of a coordinate's noise, at size 1.
    pub(crate) noise: f64,
    /// The variance of each parameter of a pose's stretch.
    pub(crate) stretch: f64,
}

impl Basis {
    /// A basis of just a mean, from its n x 2 or n x 3 points.
    pub(crate) fn rigid(mean: ArrayView2<f64>) -> Self {
        let fields = to_field(mean).insert_axis(Axis(0));
        Self { fields, view_terms: 0, noise: LEAST_NOISE, stretch: NO_STRETCH }
    }

    pub(crate) fn landmarks(&self) -> usize {
        self.fields.ncols() / 3
    }

    /// The row of the first mode.
    pub(crate) fn first_mode(&self) -> usize {
        1 + self.view_terms
    }

    pub(crate) fn modes(&self) -> ArrayView2<'_, f64> {
        self.fields.slice(s![self.first_mode().., ..])
    }

    pub(crate) fn field(&self, row: usize) -> &[f64] {
        let length = self.fields.ncols();
        &self.fields.as_slice().expect("the fields are in standard layout")[row * length..]
            [..length]
    }

    /// The mean as n x 3 points.
    pub(crate) fn mean(&self) -> ArrayView2<'_, f64> {
        as_points(self.field(0), 3)
    }

    pub(crate) fn is_flat(&self) -> bool {
        self.field(0)[2 * self.landmarks()..].iter().all(|&depth| depth == 0.0)
    }

    /// The basis with further fields at its end.
    pub(crate) fn extended(&self, fields: ArrayView2<f64>) -> Self {
        let fields = concatenate![Axis(0), self.fields, fields].as_standard_layout().into_owned();
        Self { fields, ..*self }
    }

    /// The basis with only its first modes.
    pub(crate) fn truncated(&self, modes: usize) -> Self {
        Self { fields: self.fields.slice(s![..self.first_mode() + modes, ..]).to_owned(), ..*self }
    }

    /// The weight of each field for a shape in a view.
    pub(crate) fn weights(&self, shape: &[f64], pose: &Pose) -> Vec<f64> {
        let direction = pose.rotation()[2];
        [&[1.0], &view_weights(direction, direction)[..self.view_terms], shape].concat()
    }

    /// The weighted sum of the fields from row `first` on.
    #[inline(always)]
    pub(crate) fn combine(&self, first: usize, weights: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; self.fields.ncols()];
        // Four fields a pass, since storing the sum is what takes the time.
        let (fours, rest) = weights.as_chunks::<4>();
        for (row, [a, b, c, d]) in (first..).step_by(4).zip(fours) {
            let [p, q, r, s] =
                [self.field(row), self.field(row + 1), self.field(row + 2), self.field(row + 3)];
            for ((((sum, p), q), r), s) in sum.iter_mut().zip(p).zip(q).zip(r).zip(s) {
                *sum += a * p + b * q + (c * r + d * s);
            }
        }
        for (row, weight) in (first + 4 * fours.len()..).zip(rest) {
            sum.iter_mut().zip(self.field(row)).for_each(|(sum, value)| *sum += weight * value);
        }
        sum
    }

    /// The image of a shape in a view.
    pub(crate) fn draw(&self, shape: &[f64], pose: &Pose) -> Vec<f64> {
        shape_numerics::vectorised(
            #[inline(always)]
            || image_of(&self.combine(0, &self.weights(shape, pose)), pose),
        )
    }

    /// Centres every field, and scales them all so that the mean's front has RMS radius 1.
    pub(crate) fn standardize(&mut self) {
        let count = self.landmarks();
        for mut block in self.fields.axis_chunks_iter_mut(Axis(1), count) {
            block.outer_iter_mut().for_each(|mut values| values -= values.sum() / count as f64);
        }
        self.fields /= (self.fields.slice(s![0, ..2 * count]).pow2().sum() / count as f64).sqrt();
    }
}

/// The symmetric bilinear form whose value at `(d, d)` gives the view terms' weights for the view
/// direction `d`. They are even in `d`, so a mirror image has the same ones.
pub(crate) fn view_weights(a: [f64; 3], b: [f64; 3]) -> [f64; VIEW_TERMS] {
    [(0, 2), (1, 2), (0, 0), (0, 1), (1, 1)].map(|(i, j)| (a[i] * b[j] + a[j] * b[i]) / 2.0)
}

/// The field of n x 2 or n x 3 points.
pub(crate) fn to_field(points: ArrayView2<f64>) -> ndarray::Array1<f64> {
    points.t().iter().copied().chain(std::iter::repeat(0.0)).take(3 * points.nrows()).collect()
}

/// A field or an image as points, a row each.
pub(crate) fn as_points(values: &[f64], axes: usize) -> ArrayView2<'_, f64> {
    let by_axis = ArrayView2::from_shape((axes, values.len() / axes), values);
    by_axis.expect("the length is a multiple of the axes").reversed_axes()
}

/// The image of a field of places.
#[inline(always)]
pub(crate) fn image_of(places: &[f64], pose: &Pose) -> Vec<f64> {
    let (camera, count) = (pose.camera(), places.len() / 3);
    let mut image = vec![camera.offset[0]; 2 * count];
    image[count..].fill(camera.offset[1]);
    add_projection(&mut image, places, &camera.matrix);
    image
}

/// Adds a field's projection to an image.
#[inline(always)]
pub(crate) fn add_projection(image: &mut [f64], field: &[f64], matrix: &Matrix) {
    let count = field.len() / 3;
    let (x, y, z) = (&field[..count], &field[count..2 * count], &field[2 * count..]);
    for (out, [a, b, c]) in image.chunks_exact_mut(count).zip(matrix) {
        for (((out, x), y), z) in out.iter_mut().zip(x).zip(y).zip(z) {
            *out += a * x + b * y + c * z;
        }
    }
}

/// The field that the transpose of a matrix makes of an image.
pub(crate) fn back_project(image: &[f64], matrix: &Matrix) -> Vec<f64> {
    let (x, y) = image.split_at(image.len() / 2);
    let mut field = Vec::with_capacity(3 * x.len());
    for (a, b) in matrix[0].iter().zip(&matrix[1]) {
        field.extend(x.iter().zip(y).map(|(x, y)| a * x + b * y));
    }
    field
}

pub(crate) fn energy(values: &[f64]) -> f64 {
    let values = ndarray::aview1(values);
    values.dot(&values)
}

/// Rows of one length as a matrix.
pub(crate) fn stack_rows(rows: &[impl AsRef<[f64]>], length: usize) -> Array2<f64> {
    let mut values = Vec::with_capacity(rows.len() * length);
    rows.iter().for_each(|row| values.extend_from_slice(row.as_ref()));
    Array2::from_shape_vec((rows.len(), length), values).expect("the rows have the stated length")
}
