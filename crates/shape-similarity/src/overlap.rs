//! Area overlap, and equation 2.

use ndarray::{Array2, ArrayView2};
use shape_numerics::matmul;

use crate::error::Error;

/// The intersection over union of every pair of shapes. Each row of `shapes` is one aligned mask,
/// flattened. Two empty shapes overlap fully.
pub fn overlaps(shapes: ArrayView2<'_, bool>) -> Array2<f64> {
    let shapes = shapes.mapv(f32::from);
    let shared = matmul(shapes.view(), shapes.t()).mapv(f64::from);
    Array2::from_shape_fn(shared.dim(), |(a, b)| {
        let union = shared[[a, a]] + shared[[b, b]] - shared[[a, b]];
        if union > 0.0 { shared[[a, b]] / union } else { 1.0 }
    })
}

/// Equation 2: each row of similarities divided by its sum.
///
/// # Errors
/// A row holds a value that is negative or not finite, or only zeros.
pub fn distributions(similarities: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
    let mut distributions = similarities.to_owned();
    for (index, mut row) in distributions.outer_iter_mut().enumerate() {
        let sum = row.sum();
        if !(sum > 0.0 && sum.is_finite() && row.iter().all(|&value| value >= 0.0)) {
            return Err(Error::Row(index));
        }
        row /= sum;
    }
    Ok(distributions)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn overlaps_and_distributions_of_known_shapes() {
        let shapes = array![[1, 1, 0, 0], [1, 1, 1, 1], [0, 0, 0, 1]].mapv(|pixel| pixel == 1);
        let found = overlaps(shapes.view());
        assert_eq!(found, array![[1.0, 0.5, 0.0], [0.5, 1.0, 0.25], [0.0, 0.25, 1.0]]);
        assert_eq!(distributions(found.view()).unwrap().row(2), array![0.0, 0.2, 0.8]);
    }

    #[test]
    fn a_bad_row_is_named() {
        for bad in [[0.0, 0.0], [2.0, -1.0], [1.0, f64::NAN]] {
            assert_eq!(distributions(array![[1.0, 0.0], bad].view()), Err(Error::Row(1)));
        }
    }
}
