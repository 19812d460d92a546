//! Tracks of points across views, and the test of whether they span three dimensions.

use ndarray::{Array2, ArrayView2, ArrayView3, s};

use crate::points::check_complete;
use crate::{Error, Extent};

/// How far the third singular value must stand above the largest that noise alone would give.
const DEPTH_MARGIN: f64 = 1.5;

/// Below this share of the first singular value, the third is rounding error. It is wide enough
/// for singular values that come from the eigenvalues of a scatter matrix.
const ROUNDING: f64 = 1e-7;

/// Complete views side by side, a row a point, each centred and scaled to RMS radius 1.
pub(crate) fn tracks(views: &[ArrayView2<f64>]) -> Result<(Array2<f64>, Vec<Extent>), Error> {
    let count = views.first().map_or(0, ArrayView2::nrows);
    let mut tracks = Array2::zeros((count, 2 * views.len()));
    let mut extents = Vec::with_capacity(views.len());
    for (i, &view) in views.iter().enumerate() {
        let extent = check_complete(view, count)
            .and_then(|()| Extent::of(view))
            .map_err(|error| error.in_view(i))?;
        tracks.slice_mut(s![.., 2 * i..2 * i + 2]).assign(&extent.normalize(view));
        extents.push(extent);
    }
    Ok((tracks, extents))
}

/// The [`tracks`] of a stack of two or more views.
pub(crate) fn stacked_tracks(views: ArrayView3<f64>) -> Result<Array2<f64>, Error> {
    let views: Vec<_> = views.outer_iter().collect();
    if views.len() < 2 {
        return Err(Error::TooFewViews { found: views.len(), needed: 2 });
    }
    Ok(tracks(&views)?.0)
}

/// Checks the descending singular values of centred `points` x `columns` tracks for depth.
///
/// What lies beyond the third value measures the noise, and a Gaussian r x c matrix has a largest
/// singular value near `sqrt(r) + sqrt(c)` deviations.
pub(crate) fn check_depth(values: &[f64], (points, columns): (usize, usize)) -> Result<(), Error> {
    let &[first, _, third, ref rest @ ..] = values else { return Err(Error::NoDepth) };
    let (points, columns) = (points as f64, columns as f64);
    let freedom = ((points - 4.0) * (columns - 3.0)).max(1.0);
    let noise = (rest.iter().map(|value| value * value).sum::<f64>() / freedom).sqrt();
    let largest_by_noise = noise * ((points - 3.0).sqrt() + (columns - 2.0).sqrt());
    if third > (DEPTH_MARGIN * largest_by_noise).max(ROUNDING * first) {
        Ok(())
    } else {
        Err(Error::NoDepth)
    }
}
