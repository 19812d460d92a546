use ndarray::{Array2, ArrayView2, Axis, concatenate};

use crate::catt::check_baseline;
use crate::correspondence::correspond;
use crate::points::check_complete;
use crate::{Camera, Catt, Error, Similarity};

/// One shape as two views see it at the same moment, each n x 2.
pub type ViewPair = [Array2<f64>; 2];

/// Options of [`BasisViews::align`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AlignOptions {
    /// Whether to end with the shape correspondence of the paper's section 3. On by default.
    pub correspondence: bool,
}

impl Default for AlignOptions {
    fn default() -> Self {
        Self { correspondence: true }
    }
}

/// A mean shape in two views, to which any other view of any like shape can be aligned.
#[derive(Clone, Debug)]
pub struct BasisViews {
    means: ViewPair,
    stable: Vec<usize>,
    /// The stable rows of `means`.
    stable_means: ViewPair,
}

impl BasisViews {
    /// Takes the two views, and the indices of the points that fix the geometry: all of them for
    /// `None`. The views should be at about the same size and upright in the same way.
    ///
    /// # Errors
    /// [`Error::NoDepth`] if the stable points are coplanar or the views too alike. Also if a view
    /// is unusable or misses a point, or an index is out of range.
    pub fn new(means: ViewPair, stable: Option<&[usize]>) -> Result<Self, Error> {
        let count = means[0].nrows();
        means.iter().try_for_each(|mean| check_complete(mean.view(), count))?;
        let stable = stable.map_or_else(|| (0..count).collect(), <[usize]>::to_vec);
        if let Some(&point) = stable.iter().find(|&&point| point >= count) {
            return Err(Error::NoSuchPoint { point, count });
        }
        let stable_means = means.each_ref().map(|mean| mean.select(Axis(0), &stable));
        check_baseline(stable_means[0].view(), stable_means[1].view())?;
        Ok(Self { means, stable, stable_means })
    }

    /// The two views.
    pub fn means(&self) -> &ViewPair {
        &self.means
    }

    /// The indices of the stable points.
    pub fn stable(&self) -> &[usize] {
        &self.stable
    }

    /// 2D pose alignment (section 2.2): the shape in `view`, as the two basis views would see it.
    ///
    /// # Errors
    /// The view is unusable, misses a point or has another number of points.
    pub fn align(&self, view: ArrayView2<f64>, options: &AlignOptions) -> Result<ViewPair, Error> {
        check_complete(view, self.means[0].nrows())?;
        // Equation 2 adds differences across views, which needs one roll and size in all three.
        let [first, second] = &self.stable_means;
        let middle = (first + second) / 2.0;
        let view =
            Similarity::allowing_mirror(self.stable_rows(view).view(), middle.view())?.apply(view);

        let catt = Catt::with_trusted_basis(
            self.stable_rows(view.view()).view(),
            first.view(),
            second.view(),
        )?;
        let difference = &view - catt.transfer(self.means[0].view(), self.means[1].view())?;
        let fundamentals = catt.fundamentals();
        let align_one = |side: usize| {
            let mut points = &self.means[side] + &difference;
            if let Some(fundamental) = fundamentals[side] {
                points = fundamental.move_to_lines(view.view(), points.view())?;
            }
            self.fit_affinely(points.view(), side)
        };
        let pair = [align_one(0)?, align_one(1)?];
        if options.correspondence { self.correspond(pair) } else { Ok(pair) }
    }

    /// Shape correspondence (section 3): moves two estimates of one shape in the basis views until
    /// they could be simultaneous images of it.
    ///
    /// # Errors
    /// A view is unusable, misses a point or has another number of points.
    pub fn correspond(&self, pair: ViewPair) -> Result<ViewPair, Error> {
        pair.iter().try_for_each(|view| check_complete(view.view(), self.means[0].nrows()))?;
        correspond(pair, &self.stable, &self.stable_means)
    }

    fn stable_rows(&self, view: ArrayView2<f64>) -> Array2<f64> {
        view.select(Axis(0), &self.stable)
    }

    /// The points under the affine map that takes their stable ones nearest to a mean's.
    fn fit_affinely(&self, points: ArrayView2<f64>, side: usize) -> Result<Array2<f64>, Error> {
        let in_plane = concatenate![Axis(1), points, Array2::zeros((points.nrows(), 1))];
        let map = Camera::resect(
            self.stable_rows(in_plane.view()).view(),
            self.stable_means[side].view(),
        )?;
        Ok(map.project(in_plane.view()))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;
    use crate::testing::{Scene, assert_close};

    const STABLE: [usize; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

    fn pair(scene: &Scene) -> ViewPair {
        [-20.0, 20.0].map(|yaw| scene.view(yaw, 0.0))
    }

    #[test]
    fn any_view_of_the_mean_aligns_to_the_means() {
        let mut scene = Scene::new(18, 12);
        let basis = BasisViews::new(pair(&scene), None).unwrap();
        for (yaw, pitch) in [(5.0, 0.0), (-20.0, 0.0), (35.0, -20.0)] {
            let found = basis
                .align(scene.placed_view(yaw, pitch).view(), &AlignOptions::default())
                .unwrap();
            (0..2).for_each(|side| assert_close(&found[side], &basis.means()[side], 1e-9));
        }
    }

    #[test]
    fn a_deformation_reaches_both_basis_views() {
        let mut scene = Scene::new(19, 12);
        let basis = BasisViews::new(pair(&scene), Some(&STABLE)).unwrap();
        scene.shape[[10, 1]] += 0.3;
        scene.shape[[11, 0]] += 0.3;
        let found =
            basis.align(scene.placed_view(0.0, 0.0).view(), &AlignOptions::default()).unwrap();
        (0..2).for_each(|side| assert_close(&found[side], &pair(&scene)[side], 0.02));
    }

    #[test]
    fn correspondence_splits_a_disagreement_and_keeps_what_lies_along_the_lines() {
        let means = pair(&Scene::new(20, 12));
        let basis = BasisViews::new(means.clone(), Some(&STABLE)).unwrap();
        let (mut given, mut expected) = (means.clone(), means);
        given[0].slice_mut(s![10, ..]).mapv_inplace(|value| value + 0.2);
        expected[0][[10, 0]] += 0.2;
        expected.iter_mut().for_each(|view| view[[10, 1]] += 0.1);
        let found = basis.correspond(given).unwrap();
        (0..2).for_each(|side| assert_close(&found[side], &expected[side], 1e-9));
    }

    #[test]
    fn bad_stable_points_are_refused() {
        let mut scene = Scene::new(21, 12);
        assert!(matches!(
            BasisViews::new(pair(&scene), Some(&[0, 12])),
            Err(Error::NoSuchPoint { point: 12, .. })
        ));
        scene.shape.slice_mut(s![..8, 2]).fill(0.5);
        assert!(matches!(BasisViews::new(pair(&scene), Some(&STABLE)), Err(Error::NoDepth)));
    }
}
