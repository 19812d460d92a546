//! Checks and small measures on one view's points.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2, ArrayView3, Axis};

use crate::Error;

/// Points in general position that fix an affine camera.
pub(crate) const MIN_POINTS: usize = 4;

/// A spread this small beside the coordinates themselves is rounding error.
const LEAST_RELATIVE_RADIUS: f64 = 1e-13;

/// Where the present points of a view lie, and how far they spread.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extent {
    /// The mean of the present points.
    pub centroid: [f64; 2],
    /// Their RMS distance from the centroid. Positive.
    pub radius: f64,
    /// How many points are present. At least four.
    pub present: usize,
}

impl Extent {
    /// Measures a view, in which a row with a NaN is a missing point.
    ///
    /// # Errors
    /// The view is not n x 2, holds an infinity, has under four points, or has them all at one place.
    pub fn of(view: ArrayView2<f64>) -> Result<Self, Error> {
        check_dimensions(view, [view.nrows(), 2])?;
        check_values(view, f64::is_infinite)?;
        let rows = rows(view);
        let points = || rows.iter().copied().filter(is_present);
        let (present, sum) = points()
            .fold((0, [0.0; 2]), |(count, sum), [x, y]| (count + 1, [sum[0] + x, sum[1] + y]));
        if present < MIN_POINTS {
            return Err(Error::TooFewPoints { found: present, needed: MIN_POINTS });
        }
        let centroid = sum.map(|total| total / present as f64);
        let energy: f64 =
            points().map(|[x, y]| (x - centroid[0]).powi(2) + (y - centroid[1]).powi(2)).sum();
        let radius = (energy / present as f64).sqrt();
        if !energy.is_normal() || radius <= LEAST_RELATIVE_RADIUS * centroid[0].hypot(centroid[1]) {
            return Err(Error::NoSpread { radius });
        }
        Ok(Self { centroid, radius, present })
    }

    /// Measures each view of a stack, naming the first that is at fault.
    pub(crate) fn of_each(views: ArrayView3<f64>, least_views: usize) -> Result<Vec<Self>, Error> {
        let found = views.len_of(Axis(0));
        if found < least_views {
            return Err(Error::TooFewViews { found, needed: least_views });
        }
        views
            .outer_iter()
            .enumerate()
            .map(|(i, view)| Self::of(view).map_err(|error| error.in_view(i)))
            .collect()
    }

    /// The n x 2 points moved and scaled so that this extent has centroid 0 and radius 1.
    ///
    /// # Panics
    /// If the array has under two columns.
    pub fn normalize(&self, view: ArrayView2<f64>) -> Array2<f64> {
        let ([left, top], shrink) = (self.centroid, 1.0 / self.radius);
        map_points(view, |[x, y]| [(x - left) * shrink, (y - top) * shrink])
    }

    /// The inverse of [`normalize`](Self::normalize).
    ///
    /// # Panics
    /// If the array has under two columns.
    pub fn restore(&self, view: ArrayView2<f64>) -> Array2<f64> {
        map_points(view, |at| [0, 1].map(|axis| at[axis] * self.radius + self.centroid[axis]))
    }
}

/// The rows of an n x 2 view, which are copied only if they are not side by side in memory.
pub(crate) fn rows(view: ArrayView2<'_, f64>) -> Cow<'_, [[f64; 2]]> {
    match view.to_slice() {
        Some(values) if view.ncols() == 2 => Cow::Borrowed(values.as_chunks().0),
        _ => (0..view.nrows()).map(|row| [view[[row, 0]], view[[row, 1]]]).collect(),
    }
}

pub(crate) fn map_points(view: ArrayView2<f64>, map: impl Fn([f64; 2]) -> [f64; 2]) -> Array2<f64> {
    Array2::from(rows(view).iter().copied().map(map).collect::<Vec<_>>())
}

pub(crate) fn is_present([x, y]: &[f64; 2]) -> bool {
    !x.is_nan() && !y.is_nan()
}

/// A row of a view, unless it is missing.
pub(crate) fn point(view: ArrayView2<f64>, row: usize) -> Option<[f64; 2]> {
    Some([view[[row, 0]], view[[row, 1]]]).filter(is_present)
}

pub(crate) fn check_dimensions(array: ArrayView2<f64>, expected: [usize; 2]) -> Result<(), Error> {
    let found = array.dim().into();
    if found == expected { Ok(()) } else { Err(Error::Dimensions { expected, found }) }
}

/// Checks that a view has `count` points and misses none.
pub(crate) fn check_complete(view: ArrayView2<f64>, count: usize) -> Result<(), Error> {
    check_dimensions(view, [count, 2])?;
    check_values(view, |value| !value.is_finite())
}

pub(crate) fn check_values(
    array: ArrayView2<f64>,
    is_bad: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    if !array.fold(false, |found, &value| found | is_bad(value)) {
        return Ok(());
    }
    match array.indexed_iter().find(|(_, value)| is_bad(**value)) {
        Some(((point, axis), &value)) => Err(Error::NotFinite { point, axis, value }),
        None => Ok(()),
    }
}

/// The sum of squared differences between two arrays.
pub(crate) fn squared_distance(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
    ndarray::Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + (a - b).powi(2))
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn missing_points_are_left_out() {
        let view = array![[0.0, 0.0], [6.0, 0.0], [f64::NAN, 99.0], [6.0, 8.0], [0.0, 8.0]];
        assert_eq!(
            Extent::of(view.view()).unwrap(),
            Extent { centroid: [3.0, 4.0], radius: 5.0, present: 4 }
        );
    }

    #[test]
    fn unusable_views_name_the_cause() {
        let error = |view: Array2<f64>| Extent::of(view.view()).unwrap_err();
        assert!(matches!(error(Array2::ones((3, 2))), Error::TooFewPoints { found: 3, .. }));
        assert!(matches!(error(Array2::from_elem((7, 2), 0.1)), Error::NoSpread { .. }));
        assert!(matches!(error(Array2::ones((5, 3))), Error::Dimensions { found: [5, 3], .. }));
        assert!(matches!(
            error(array![[0.0, 0.0], [1.0, f64::INFINITY]]),
            Error::NotFinite { point: 1, axis: 1, .. }
        ));
    }
}
