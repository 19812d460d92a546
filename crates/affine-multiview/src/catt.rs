use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use shape_numerics::{least_squares, matmul, svd};

use crate::points::check_complete;
use crate::rank::{check_depth, tracks};
use crate::{Error, Extent, Fundamental};

/// The minors of an orthonormal basis are at most 1. Below this, two views share one direction.
const LEAST_BASELINE: f64 = 1e-7;

/// The centred affine trifocal tensor (CATT) of a target view and two basis views.
///
/// A point's centred coordinates `y = (x, y, x', y', x'', y'')` in three affine views obey
/// `y = M s`, with `s` its place in 3D. The tensor's entries are the 3 x 3 minors of the 6 x 3
/// matrix `M`. Estimating `M` is maximum likelihood, and meets the tensor's constraints by
/// construction.
#[derive(Clone, Debug)]
pub struct Catt {
    /// `M`, with orthonormal columns, for views scaled to RMS radius 1.
    motion: Array2<f64>,
    /// Of the target, the first and the second basis view.
    extents: Vec<Extent>,
}

impl Catt {
    /// Estimates the tensor from four or more points of a rigid object, each view n x 2.
    ///
    /// # Errors
    /// [`Error::NoDepth`] if the points are coplanar or the basis views too close for the noise.
    /// [`Error::InView`] if a view is unusable or misses a point.
    pub fn estimate(
        target: ArrayView2<f64>,
        first: ArrayView2<f64>,
        second: ArrayView2<f64>,
    ) -> Result<Self, Error> {
        let catt = Self::with_trusted_basis(target, first, second)?;
        check_baseline(first, second)?;
        Ok(catt)
    }

    /// The estimate for basis views that have passed [`check_baseline`].
    pub(crate) fn with_trusted_basis(
        target: ArrayView2<f64>,
        first: ArrayView2<f64>,
        second: ArrayView2<f64>,
    ) -> Result<Self, Error> {
        let (tracks, extents) = tracks(&[target.view(), first.view(), second.view()])?;
        Ok(Self { motion: svd(tracks.view())?.vt.slice(s![..3, ..]).t().to_owned(), extents })
    }

    /// The 4 x 6 matrix `T`, of rank 3, with `T y = 0` for centred coordinates in the views' units.
    /// Its scale is arbitrary.
    pub fn matrix(&self) -> Array2<f64> {
        let mut matrix = Array2::zeros((4, 6));
        for (row, (j, k)) in [(2, 4), (2, 5), (3, 4), (3, 5)].into_iter().enumerate() {
            for (column, entry) in [0, 1, j, k].into_iter().zip(self.constraint([0, 1, j, k])) {
                matrix[[row, column]] = entry;
            }
        }
        matrix
    }

    /// The centroids on which the target, the first and the second basis view are centred.
    pub fn centroids(&self) -> [[f64; 2]; 3] {
        [0, 1, 2].map(|view| self.extents[view].centroid)
    }

    /// The paper's `e^2 = |T Y|^2` over any points, with `T`'s rows made orthonormal and each view
    /// in units of the RMS radius that it had in the estimate.
    ///
    /// # Errors
    /// The views differ in size or miss a point.
    pub fn residual(
        &self,
        target: ArrayView2<f64>,
        first: ArrayView2<f64>,
        second: ArrayView2<f64>,
    ) -> Result<f64, Error> {
        check_complete(target, first.nrows())?;
        let tracks = concatenate![
            Axis(1),
            self.extents[0].normalize(target),
            self.basis_tracks(first, second)?
        ];
        let explained = matmul(matmul(tracks.view(), self.motion.view()).view(), self.motion.t());
        Ok((tracks - explained).pow2().sum())
    }

    /// Where any points of the two basis views fall in the target view: the linear combination of
    /// views. It uses all four equations, so a rotation about one axis needs no special care.
    ///
    /// # Errors
    /// The views differ in size or miss a point.
    pub fn transfer(
        &self,
        first: ArrayView2<f64>,
        second: ArrayView2<f64>,
    ) -> Result<Array2<f64>, Error> {
        let (target, basis) = self.motion.view().split_at(Axis(0), 2);
        let shape = least_squares(basis, self.basis_tracks(first, second)?.t())?;
        Ok(self.extents[0].restore(matmul(target, shape.view()).t()))
    }

    /// The fundamental matrices from the target to the first and to the second basis view. There is
    /// none to a view that looks along the target's own direction.
    pub fn fundamentals(&self) -> [Option<Fundamental>; 2] {
        [1, 2].map(|view| {
            let rows = [0, 1, 2 * view, 2 * view + 1];
            let normal = self.constraint(rows);
            let [from, to] = [self.extents[0], self.extents[view]];
            if normal[2].hypot(normal[3]) * to.radius < LEAST_BASELINE {
                return None;
            }
            Some(Fundamental::through(normal, [from.centroid, to.centroid]))
        })
    }

    fn basis_tracks(
        &self,
        first: ArrayView2<f64>,
        second: ArrayView2<f64>,
    ) -> Result<Array2<f64>, Error> {
        check_complete(first, first.nrows())?;
        check_complete(second, first.nrows())?;
        Ok(concatenate![
            Axis(1),
            self.extents[1].normalize(first),
            self.extents[2].normalize(second)
        ])
    }

    /// The coefficients of the linear relation among four coordinates, in the views' units.
    fn constraint(&self, rows: [usize; 4]) -> [f64; 4] {
        let [a, b, c, d] = rows;
        let minors = [
            self.minor([b, c, d]),
            -self.minor([a, c, d]),
            self.minor([a, b, d]),
            -self.minor([a, b, c]),
        ];
        std::array::from_fn(|i| minors[i] / self.extents[rows[i] / 2].radius)
    }

    fn minor(&self, rows: [usize; 3]) -> f64 {
        let [a, b, c] = rows.map(|row| self.motion.row(row));
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum()
    }
}

/// Checks that two views together show depth.
pub(crate) fn check_baseline(first: ArrayView2<f64>, second: ArrayView2<f64>) -> Result<(), Error> {
    let (tracks, _) = tracks(&[first.view(), second.view()])?;
    check_depth(&svd(tracks.view())?.values.to_vec(), tracks.dim())
}

#[cfg(test)]
mod tests {
    use ndarray::aview1;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{Scene, assert_close, seeded};

    fn estimate([a, b, c]: &[Array2<f64>; 3]) -> Result<Catt, Error> {
        Catt::estimate(a.view(), b.view(), c.view())
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn noise_free_transfer_of_unseen_points_is_exact_at_any_scale(
            seed: u64,
            exponents in prop::array::uniform3(-6.0..=6.0f64),
            (yaw, pitch) in (-80.0..80.0, -60.0..60.0),
        ) {
            let mut scene = Scene::new(seed, 20);
            let scales = exponents.map(|exponent| 10f64.powf(exponent));
            let [a, b, c] = [(yaw, pitch, 0), (-15.0, 5.0, 1), (20.0, -10.0, 2)]
                .map(|(yaw, pitch, i)| scene.placed_view(yaw, pitch) * scales[i]);
            let catt = estimate(&[&a, &b, &c].map(|view| view.slice(s![..8, ..]).to_owned())).unwrap();
            assert_close(&catt.transfer(b.view(), c.view()).unwrap(), &a, 1e-9 * scales[0]);
            prop_assert!(catt.residual(a.view(), b.view(), c.view()).unwrap() < 1e-18);
        }
    }

    #[test]
    fn the_matrix_has_rank_three_and_annihilates_the_points() {
        let mut scene = Scene::new(5, 12);
        let views = [(5.0, 20.0), (-25.0, 0.0), (25.0, -10.0)]
            .map(|(yaw, pitch)| scene.placed_view(yaw, pitch));
        let catt = estimate(&views).unwrap();
        let [a, b, c] = [0, 1, 2].map(|i| &views[i] - &aview1(&catt.centroids()[i]));
        assert_close(
            &concatenate![Axis(1), a, b, c].dot(&catt.matrix().t()),
            &Array2::zeros((12, 4)),
            1e-12,
        );
        let values = svd(catt.matrix().view()).unwrap().values;
        assert!(values[2] > 1e-3 && values[3] < 1e-14);
        for (fundamental, view) in catt.fundamentals().iter().zip(&views[1..]) {
            assert_close(
                &fundamental.unwrap().move_to_lines(views[0].view(), view.view()).unwrap(),
                view,
                1e-11,
            );
        }
    }

    #[test]
    fn the_residual_is_the_energy_beyond_rank_three() {
        let mut scene = Scene::new(6, 15);
        let views = [0.0, -25.0, 25.0].map(|yaw| scene.view(yaw, 0.0) + scene.noise(0.01));
        let [a, b, c] = [0, 1, 2].map(|i| views[i].view());
        let values = svd(tracks(&[a, b, c]).unwrap().0.view()).unwrap().values;
        let found = estimate(&views).unwrap().residual(a, b, c).unwrap();
        approx::assert_relative_eq!(found, values.slice(s![3..]).pow2().sum(), max_relative = 1e-9);
    }

    #[test]
    fn a_target_that_is_a_basis_view_transfers_and_lacks_one_fundamental_matrix() {
        let scene = Scene::new(7, 10);
        let views = [-20.0, -20.0, 20.0].map(|yaw| scene.view(yaw, 0.0));
        let catt = estimate(&views).unwrap();
        assert_close(&catt.transfer(views[1].view(), views[2].view()).unwrap(), &views[0], 1e-12);
        assert!(matches!(catt.fundamentals(), [None, Some(_)]));
    }

    #[test]
    fn views_without_depth_are_refused() {
        let mut scene = Scene::new(8, 30);
        let mut noisy = |yaws: [f64; 3]| yaws.map(|yaw| scene.view(yaw, 0.0) + scene.noise(0.005));
        assert!(estimate(&noisy([30.0, -10.0, 10.0])).is_ok());
        assert!(matches!(estimate(&noisy([30.0, -0.25, 0.25])), Err(Error::NoDepth)));
        assert!(matches!(
            estimate(&[30.0, 5.0, 5.0].map(|yaw| scene.view(yaw, 0.0))),
            Err(Error::NoDepth)
        ));
        scene.shape.column_mut(2).fill(0.0);
        assert!(matches!(
            estimate(&[0.0, -20.0, 30.0].map(|yaw| scene.view(yaw, yaw))),
            Err(Error::NoDepth)
        ));
    }

    #[test]
    fn three_points_are_too_few() {
        let error =
            estimate(&[0.0, -20.0, 20.0].map(|yaw| Scene::new(9, 3).view(yaw, 0.0))).unwrap_err();
        assert!(
            matches!(error, Error::InView { cause, .. } if matches!(*cause, Error::TooFewPoints { .. }))
        );
    }
}
