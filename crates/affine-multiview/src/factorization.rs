use ndarray::{Array1, Array2, Array3, ArrayView2, ArrayView3, Axis, aview2, s};
use rayon::prelude::*;
use shape_numerics::{least_squares, matmul, svd, symmetric_eigen};

use crate::points::point;
use crate::rank::{check_depth, stacked_tracks};
use crate::{Camera, Error, Extent, Procrustes};

/// Filling converges by about the missing share a round.
const MAX_FILL_ROUNDS: usize = 30;

/// An RMS change of the filled points, in radii, that is far below real noise.
const FILL_TOLERANCE: f64 = 1e-5;

/// Noise can make the metric indefinite. Its negative eigenvalue is then reflected, and kept above
/// this share of the middle one.
const LEAST_METRIC_RATIO: f64 = 0.01;

/// The entries of a symmetric 3 x 3 matrix.
const UPPER: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)];

/// The rigid 3D shape that best explains many affine views: their rank-3 factorisation, with a
/// metric upgrade.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Factorization {
    /// The n x 3 shape, centred, in a frame in which the cameras are as near to scaled rotations as
    /// they can be. It is fixed up to a rotation, a scale and a mirror in depth; two views fix it
    /// only up to an affine map.
    pub shape: Array2<f64>,
    /// The camera of each view.
    pub cameras: Vec<Camera>,
    /// The views, with each missing point where its camera puts it.
    pub completed: Array3<f64>,
}

impl Factorization {
    /// Factorises `[view, point, xy]`, in which a point with a NaN is missing.
    ///
    /// # Errors
    /// [`Error::NoDepth`] if the points are coplanar or the view does not change. Otherwise as for
    /// [`Procrustes::align`].
    pub fn new(views: ArrayView3<f64>) -> Result<Self, Error> {
        let extents = Extent::of_each(views, 2)?;
        let completed = complete(views, &extents)?;
        let tracks = stacked_tracks(completed.view())?;
        let (affine, values) = dominant_shape(tracks.view())?;
        check_depth(&values, tracks.dim())?;
        let shape =
            matmul(affine.view(), metric_upgrade(matmul(tracks.t(), affine.view()).view())?.view());
        Ok(Self { cameras: resect_each(shape.view(), views)?, shape, completed })
    }
}

/// The three leading left singular vectors of the tracks, and all singular values.
pub(crate) fn dominant_shape(tracks: ArrayView2<f64>) -> Result<(Array2<f64>, Vec<f64>), Error> {
    let (vectors, values) = if tracks.ncols() > 4 * tracks.nrows() {
        // With many views the small scatter matrix is several times quicker.
        let eigen = symmetric_eigen(matmul(tracks, tracks.t()).view())?;
        (eigen.vectors, eigen.values.mapv(|value| value.max(0.0).sqrt()))
    } else {
        let factors = svd(tracks)?;
        (factors.u, factors.values)
    };
    Ok((vectors.slice(s![.., ..3]).to_owned(), values.to_vec()))
}

fn resect_each(shape: ArrayView2<f64>, views: ArrayView3<f64>) -> Result<Vec<Camera>, Error> {
    let resect =
        |i| Camera::resect(shape, views.index_axis(Axis(0), i)).map_err(|error| error.in_view(i));
    (0..views.len_of(Axis(0))).into_par_iter().with_min_len(256).map(resect).collect()
}

/// Fills missing points from the Procrustes mean, then alternates factorising and filling.
fn complete(views: ArrayView3<f64>, extents: &[Extent]) -> Result<Array3<f64>, Error> {
    let mut completed = views.to_owned();
    let count = views.len_of(Axis(1));
    let gapped: Vec<usize> = (0..extents.len()).filter(|&i| extents[i].present < count).collect();
    if gapped.is_empty() {
        return Ok(completed);
    }
    let gapped_views = views.select(Axis(0), &gapped);
    let mut shape = Array2::zeros((count, 3));
    shape.slice_mut(s![.., ..2]).assign(&Procrustes::align(views)?.mean);
    for round in 0..MAX_FILL_ROUNDS {
        let mut change = 0.0;
        for (&i, camera) in gapped.iter().zip(resect_each(shape.view(), gapped_views.view())?) {
            let expected = camera.project(shape.view());
            for row in (0..count).filter(|&row| point(views.index_axis(Axis(0), i), row).is_none())
            {
                for axis in 0..2 {
                    let before =
                        std::mem::replace(&mut completed[[i, row, axis]], expected[[row, axis]]);
                    change += ((before - expected[[row, axis]]) / extents[i].radius).powi(2);
                }
            }
        }
        if round > 0 && change < FILL_TOLERANCE.powi(2) * (count * extents.len()) as f64 {
            break;
        }
        shape = dominant_shape(stacked_tracks(completed.view())?.view())?.0;
    }
    Ok(completed)
}

/// The 3 x 3 map of the shape under which the cameras, two rows of `motion` each, come nearest to
/// having rows of equal length at right angles.
fn metric_upgrade(motion: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
    let product = |a: usize, b: usize| {
        let weight = |i, j| if i == j { 0.5 } else { 1.0 };
        UPPER.map(|(i, j)| {
            weight(i, j) * (motion[[a, i]] * motion[[b, j]] + motion[[a, j]] * motion[[b, i]])
        })
    };
    let mut equations = Vec::with_capacity(motion.nrows() + 1);
    let mut lengths = [0.0; 6];
    for x in (0..motion.nrows()).step_by(2) {
        let (xx, yy, xy) = (product(x, x), product(x + 1, x + 1), product(x, x + 1));
        equations.push(std::array::from_fn(|i| xx[i] - yy[i]));
        equations.push(xy.map(|value| 2.0 * value));
        lengths = std::array::from_fn(|i| lengths[i] + xx[i] + yy[i]);
    }
    // The last equation fixes the scale: the rows have length 1 on average.
    equations.push(lengths);
    let mut targets = Array2::zeros((equations.len(), 1));
    targets[[motion.nrows(), 0]] = motion.nrows() as f64;
    let entries = least_squares(aview2(&equations), targets.view())?;
    let mut metric = Array2::zeros((3, 3));
    for (&(i, j), &entry) in UPPER.iter().zip(&entries) {
        (metric[[i, j]], metric[[j, i]]) = (entry, entry);
    }
    let eigen = symmetric_eigen(metric.view())?;
    let least = eigen.values[1].abs().max(f64::MIN_POSITIVE) * LEAST_METRIC_RATIO;
    let scales: Array1<f64> = eigen
        .values
        .mapv(|value| if value > 0.0 { value } else { least.max(-value) }.sqrt().recip());
    Ok(eigen.vectors * scales)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scene, assert_close};

    /// Distances between all points, in units of the first.
    fn proportions(shape: &Array2<f64>) -> Array2<f64> {
        let distance = |(a, b)| (&shape.row(a) - &shape.row(b)).pow2().sum().sqrt();
        Array2::from_shape_fn((shape.nrows(), shape.nrows()), distance) / distance((0, 1))
    }

    #[test]
    fn recovers_the_true_proportions() {
        for views in [5, 60] {
            let mut scene = Scene::new(12, 14);
            let found = Factorization::new(scene.turning(views, 30.0).view()).unwrap();
            assert_close(&proportions(&found.shape), &proportions(&scene.shape), 1e-8);
        }
    }

    #[test]
    fn fills_missing_points() {
        let truth = Scene::new(13, 14).turning(12, 30.0);
        let mut views = truth.clone();
        (0..12).for_each(|i| views.slice_mut(s![i, i, ..]).fill(f64::NAN));
        let found = Factorization::new(views.view()).unwrap();
        assert!((found.completed - truth).iter().all(|difference| difference.abs() < 1e-3));
    }

    #[test]
    fn a_view_that_never_changes_has_no_depth() {
        assert!(matches!(
            Factorization::new(Scene::new(14, 14).turning(40, 0.0).view()),
            Err(Error::NoDepth)
        ));
    }
}
