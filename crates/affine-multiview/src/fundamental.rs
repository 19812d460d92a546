use ndarray::{Array2, ArrayView2};
use shape_numerics::svd;

use crate::Error;
use crate::points::check_complete;
use crate::rank::{check_depth, tracks};

/// The affine fundamental matrix between two views: `a x + b y + c x' + d y' + e = 0` for a point
/// at `(x, y)` in the view it maps from and `(x', y')` in the view it maps to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fundamental {
    /// `[a, b, c, d]`, with `c^2 + d^2 = 1`.
    normal: [f64; 4],
    /// `e`.
    constant: f64,
}

/// The line `normal . (x, y) + offset = 0`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// A unit vector at right angles to the line.
    pub normal: [f64; 2],
    /// The signed distance of the origin.
    pub offset: f64,
}

impl Line {
    /// The signed distance of a point from the line.
    pub fn distance(&self, [x, y]: [f64; 2]) -> f64 {
        self.normal[0] * x + self.normal[1] * y + self.offset
    }

    /// The point of the line that is nearest to `point`.
    pub fn nearest(&self, point: [f64; 2]) -> [f64; 2] {
        let distance = self.distance(point);
        [0, 1].map(|axis| point[axis] - distance * self.normal[axis])
    }
}

impl Fundamental {
    /// The maximum-likelihood estimate from four or more points, each view n x 2, for noise in
    /// proportion to each view's RMS radius.
    ///
    /// # Errors
    /// [`Error::NoDepth`] if the points are coplanar or the views too close for the noise.
    /// [`Error::InView`] if a view is unusable or misses a point.
    pub fn estimate(from: ArrayView2<f64>, to: ArrayView2<f64>) -> Result<Self, Error> {
        let (tracks, extents) = tracks(&[from.view(), to.view()])?;
        let factors = svd(tracks.view())?;
        check_depth(&factors.values.to_vec(), tracks.dim())?;
        let normal = std::array::from_fn(|i| factors.vt[[3, i]] / extents[i / 2].radius);
        let fundamental = Self::through(normal, [extents[0].centroid, extents[1].centroid]);
        // The relation can hold within the first view alone, when its points are on one line.
        if fundamental.constant.is_finite() { Ok(fundamental) } else { Err(Error::NoDepth) }
    }

    /// The relation with this normal that the two centroids obey.
    pub(crate) fn through(normal: [f64; 4], centroids: [[f64; 2]; 2]) -> Self {
        let length = normal[2].hypot(normal[3]);
        let normal = normal.map(|value| value / length);
        Self {
            normal,
            constant: -normal.iter().zip(centroids.as_flattened()).map(|(a, b)| a * b).sum::<f64>(),
        }
    }

    /// The 3 x 3 matrix `F` with `(x', y', 1) F (x, y, 1) = 0`.
    pub fn matrix(&self) -> [[f64; 3]; 3] {
        let [a, b, c, d] = self.normal;
        [[0.0, 0.0, c], [0.0, 0.0, d], [a, b, self.constant]]
    }

    /// The line of the second view on which a point of the first must lie.
    pub fn epipolar_line(&self, [x, y]: [f64; 2]) -> Line {
        let [a, b, c, d] = self.normal;
        Line { normal: [c, d], offset: a * x + b * y + self.constant }
    }

    /// The points of `to`, each moved the shortest way to the epipolar line of its match in `from`.
    ///
    /// # Errors
    /// The views differ in size or miss a point.
    pub fn move_to_lines(
        &self,
        from: ArrayView2<f64>,
        to: ArrayView2<f64>,
    ) -> Result<Array2<f64>, Error> {
        check_complete(from, from.nrows())?;
        check_complete(to, from.nrows())?;
        let moved = |row| {
            self.epipolar_line([from[[row, 0]], from[[row, 1]]])
                .nearest([to[[row, 0]], to[[row, 1]]])
        };
        Ok(Array2::from((0..to.nrows()).map(moved).collect::<Vec<_>>()))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{array, aview2};

    use super::*;
    use crate::testing::{Scene, assert_close};

    #[test]
    fn a_turn_about_the_vertical_gives_level_lines() {
        let scene = Scene::new(10, 9);
        let (from, to) = (scene.view(-10.0, 0.0), scene.view(15.0, 0.0) * 2.0 + 3.0);
        let fundamental = Fundamental::estimate(from.view(), to.view()).unwrap();
        let [x, y] = fundamental.epipolar_line([0.3, 0.5]).nearest([7.0, -1.0]);
        approx::assert_abs_diff_eq!([x, y].as_slice(), [7.0, 4.0].as_slice(), epsilon = 1e-12);
        let lifted = &to + &array![0.0, 0.25];
        assert_close(&fundamental.move_to_lines(from.view(), lifted.view()).unwrap(), &to, 1e-12);
        let product =
            array![7.0, 4.0, 1.0].dot(&aview2(&fundamental.matrix())).dot(&array![0.3, 0.5, 1.0]);
        assert!(product.abs() < 1e-12);
    }

    #[test]
    fn identical_views_are_refused() {
        let view = Scene::new(11, 9).view(10.0, 0.0);
        assert!(matches!(Fundamental::estimate(view.view(), view.view()), Err(Error::NoDepth)));
    }
}
