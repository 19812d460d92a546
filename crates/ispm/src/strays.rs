//! Samples that are no view of the object: landmarks out of order, or one far astray.
//!
//! A few of these outweigh all real deformation in a least-squares start.

use affine_multiview::{Camera, Error as GeometryError, Extent, Factorization};
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use rayon::prelude::*;

use crate::{Error, Samples};

/// A stray misses the rigid shape by over this share of its RMS radius, and by over this many times
/// the median. The first bound spares rare but real deformations.
const LEAST_ERROR: f64 = 0.2;
const LEAST_RATIO: f64 = 3.0;

/// The strays, in order. `mean` is the samples' n x 2 mean.
pub(crate) fn find(samples: &Samples, mean: ArrayView2<f64>) -> Result<Vec<usize>, Error> {
    let plane = concatenate![Axis(1), mean, Array2::zeros((mean.nrows(), 1))];
    let suspects = far_from(plane.view(), samples)?;
    if suspects.is_empty() {
        return Ok(suspects);
    }
    // A rare view is far from the mean view too, but not from the 3D shape.
    match Factorization::new(samples.without(&suspects).0.view()) {
        Ok(rigid) => far_from(rigid.shape.view(), samples),
        Err(GeometryError::NoDepth) => Ok(suspects),
        Err(_) => Ok(Vec::new()),
    }
}

fn far_from(shape: ArrayView2<f64>, samples: &Samples) -> Result<Vec<usize>, Error> {
    let error = |sample: usize| {
        let view = samples.view(sample);
        let extent = Extent::of(view)?;
        let misses = Camera::resect(shape, view)?.project(shape) - view;
        let energy =
            misses.fold(0.0, |sum, miss| if miss.is_nan() { sum } else { sum + miss * miss });
        Ok((energy / extent.present as f64).sqrt() / extent.radius)
    };
    let errors: Vec<f64> =
        (0..samples.len()).into_par_iter().map(error).collect::<Result<_, Error>>()?;
    let median = *errors.clone().select_nth_unstable_by(errors.len() / 2, f64::total_cmp).1;
    Ok((0..errors.len())
        .filter(|&sample| errors[sample] > LEAST_ERROR.max(LEAST_RATIO * median))
        .collect())
}
