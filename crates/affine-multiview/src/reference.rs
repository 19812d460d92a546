//! The choice of the two views from which Extended Procrustes Alignment starts.

use ndarray::{ArrayView3, Axis, s};
use shape_numerics::{matmul, svd};

use crate::factorization::dominant_shape;
use crate::rank::{check_depth, stacked_tracks};
use crate::{Error, Procrustes, ViewPair};

/// Views tried as members of the pair. Their pairs number about 2000.
const MAX_CANDIDATES: usize = 64;

/// The two views of `[view, point, xy]` whose linear combinations best predict all the others.
/// Of many views, 64 evenly spaced ones are tried.
///
/// The paper takes the pair of least `e^2`, which favours two views that are nearly the same.
///
/// # Errors
/// [`Error::NoDepth`] if no pair shows depth; [`Error::InView`] if a view is unusable or misses a
/// point.
pub fn reference_pair(views: ArrayView3<f64>) -> Result<[usize; 2], Error> {
    let tracks = stacked_tracks(views)?;
    let scatter = matmul(tracks.view(), tracks.t());
    let count = views.len_of(Axis(0));
    let candidates: Vec<usize> = (0..count).step_by(count.div_ceil(MAX_CANDIDATES)).collect();
    let mut best: Option<(f64, [usize; 2])> = None;
    for (position, &a) in candidates.iter().enumerate() {
        for &b in &candidates[..position] {
            let pair = tracks.select(Axis(1), &[2 * a, 2 * a + 1, 2 * b, 2 * b + 1]);
            let (shape, values) = dominant_shape(pair.view())?;
            let explained = (matmul(scatter.view(), shape.view()) * shape).sum();
            if check_depth(&values, pair.dim()).is_ok()
                && best.is_none_or(|(most, _)| explained > most)
            {
                best = Some((explained, [b, a]));
            }
        }
    }
    best.map(|(_, pair)| pair).ok_or(Error::NoDepth)
}

/// Two views of the rigid shape that best explains `[view, point, xy]`, one standard deviation to
/// either side of the mean view along the main change of view. They average out noise and
/// deformation, and so make better references than any real pair.
///
/// # Errors
/// [`Error::NoDepth`] if the views show none; [`Error::InView`] if a view is unusable or misses a
/// point.
pub fn virtual_references(views: ArrayView3<f64>) -> Result<ViewPair, Error> {
    let tracks = stacked_tracks(views)?;
    let (shape, values) = dominant_shape(tracks.view())?;
    check_depth(&values, tracks.dim())?;
    let Procrustes { mean, aligned, .. } = Procrustes::align(views)?;
    let mean_camera = matmul(shape.t(), mean.view());
    let mut changes = ndarray::Array2::zeros((aligned.len_of(Axis(0)), 6));
    for (mut change, view) in changes.outer_iter_mut().zip(aligned.outer_iter()) {
        change.assign(&(matmul(shape.t(), view) - &mean_camera).flatten());
    }
    let factors = svd(changes.view())?;
    let main = &factors.vt.slice(s![0, ..]) * (factors.values[0] / (changes.nrows() as f64).sqrt());
    let step = ndarray::Array2::from_shape_fn((3, 2), |(i, axis)| main[2 * i + axis]);
    Ok([-1.0, 1.0].map(|side| matmul(shape.view(), (&mean_camera + &step * side).view())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Catt;
    use crate::testing::{Scene, assert_close};

    #[test]
    fn the_real_pair_is_far_apart() {
        let mut scene = Scene::new(16, 30);
        let mut views = scene.turning(11, 25.0);
        views.outer_iter_mut().for_each(|mut view| view += &scene.noise(0.01));
        let [a, b] = reference_pair(views.view()).unwrap();
        assert!(b - a >= 7, "{a} and {b}");
    }

    #[test]
    fn virtual_references_predict_every_view() {
        let views = Scene::new(17, 12).turning(9, 25.0);
        let [first, second] = virtual_references(views.view()).unwrap();
        for view in views.outer_iter() {
            let catt = Catt::estimate(view, first.view(), second.view()).unwrap();
            assert_close(
                &catt.transfer(first.view(), second.view()).unwrap(),
                &view.to_owned(),
                1e-10,
            );
        }
    }
}
