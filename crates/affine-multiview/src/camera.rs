use ndarray::{Array2, ArrayView2, aview2};
use shape_numerics::Cholesky;

use crate::Error;
use crate::points::{MIN_POINTS, check_dimensions, check_values, point};

/// Added to the scatter of the 3D points as a share of its trace, so that coplanar points give
/// the camera of least norm.
const RIDGE: f64 = 1e-14;

/// An affine camera: `[x, y] = matrix [X, Y, Z] + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The linear part.
    pub matrix: [[f64; 3]; 2],
    /// The image of the origin.
    pub offset: [f64; 2],
}

impl Camera {
    /// The least-squares camera from n x 3 points to the present points of their n x 2 view.
    ///
    /// # Errors
    /// The sizes differ, a value is not finite, or under four points are present.
    pub fn resect(shape: ArrayView2<f64>, view: ArrayView2<f64>) -> Result<Self, Error> {
        check_dimensions(shape, [shape.nrows(), 3])?;
        check_dimensions(view, [shape.nrows(), 2])?;
        check_values(view, f64::is_infinite)?;
        let joint = |row| {
            point(view, row).map(|[x, y]| [shape[[row, 0]], shape[[row, 1]], shape[[row, 2]], x, y])
        };
        let rows: Vec<[f64; 5]> = (0..shape.nrows()).filter_map(joint).collect();
        if rows.len() < MIN_POINTS {
            return Err(Error::TooFewPoints { found: rows.len(), needed: MIN_POINTS });
        }
        let mean =
            [0, 1, 2, 3, 4].map(|i| rows.iter().map(|row| row[i]).sum::<f64>() / rows.len() as f64);
        let mut moments = [[0.0; 5]; 3];
        for row in &rows {
            let centred: [f64; 5] = std::array::from_fn(|i| row[i] - mean[i]);
            moments = std::array::from_fn(|i| {
                std::array::from_fn(|j| moments[i][j] + centred[i] * centred[j])
            });
        }
        let ridge = RIDGE * (moments[0][0] + moments[1][1] + moments[2][2]);
        (0..3).for_each(|i| moments[i][i] += ridge);
        let (scatter, cross) = aview2(&moments).split_at(ndarray::Axis(1), 3);
        let solution = Cholesky::new(scatter)?.solve(cross);
        let matrix = [0, 1].map(|axis| [0, 1, 2].map(|i| solution[[i, axis]]));
        let offset = [0, 1]
            .map(|axis| mean[3 + axis] - (0..3).map(|i| matrix[axis][i] * mean[i]).sum::<f64>());
        Ok(Self { matrix, offset })
    }

    /// The n x 2 view of n x 3 points.
    ///
    /// # Panics
    /// If the array has under three columns.
    pub fn project(&self, shape: ArrayView2<f64>) -> Array2<f64> {
        let image = (0..shape.nrows()).map(|row| {
            let [x, y, z] = [0, 1, 2].map(|i| shape[[row, i]]);
            [0, 1].map(|axis| {
                let [a, b, c] = self.matrix[axis];
                a * x + b * y + c * z + self.offset[axis]
            })
        });
        Array2::from(image.collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scene, assert_close};

    #[test]
    fn resection_recovers_the_camera_from_the_present_points() {
        let shape = Scene::new(4, 7).shape;
        let truth = Camera { matrix: [[2.0, 0.3, -1.0], [0.1, 1.5, 0.7]], offset: [30.0, -4.0] };
        let mut view = truth.project(shape.view());
        view.row_mut(0).fill(f64::NAN);
        let found = Camera::resect(shape.view(), view.view()).unwrap();
        assert_close(&found.project(shape.view()), &truth.project(shape.view()), 1e-11);
    }
}
