use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis};
use rayon::prelude::*;

use crate::points::{is_present, point, rows, squared_distance};
use crate::similarity::{MIRROR_MARGIN, Moments};
use crate::{Error, Extent, Similarity};

/// The mean settles geometrically, in under five rounds on real data.
const MAX_ROUNDS: usize = 30;

/// An RMS step of the mean, in radii, that no landmark data resolves.
const TOLERANCE: f64 = 1e-6;

/// Generalised Procrustes analysis: views brought to their mean by similarities.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Procrustes {
    /// The n x 2 mean, with centroid 0 and RMS radius 1, turned as the views are on average.
    pub mean: Array2<f64>,
    /// The views in the mean's frame, scaled so that each differs from the mean at right angles
    /// to it (tangent coordinates). A missing point takes the mean's.
    pub aligned: Array3<f64>,
    /// Which views were reflected: at most half of them.
    pub mirrored: Vec<bool>,
}

impl Procrustes {
    /// Aligns `[view, point, xy]`, in which a point with a NaN is missing.
    ///
    /// # Errors
    /// A view is unusable (see [`Extent::of`]), or a point is missing from every view.
    pub fn align(views: ArrayView3<f64>) -> Result<Self, Error> {
        let extents = Extent::of_each(views, 1)?;
        let never_seen = |&row: &usize| views.outer_iter().all(|view| point(view, row).is_none());
        if let Some(point) = (0..views.len_of(Axis(1))).find(never_seen) {
            return Err(Error::NeverSeen { point });
        }
        let fullest = (0..extents.len()).rev().max_by_key(|&i| extents[i].present).unwrap_or(0);
        let mut mean = extents[fullest].normalize(views.index_axis(Axis(0), fullest));
        let mut maps = first_maps(mean.view(), views)?;
        for _ in 0..MAX_ROUNDS {
            let next = average(views, &maps);
            let next = Extent::of(next.view())?.normalize(next.view());
            let settled = squared_distance(&next, &mean) < TOLERANCE.powi(2) * mean.nrows() as f64;
            mean = next;
            if settled {
                break;
            }
            maps = maps_from(mean.view(), views)?;
        }
        let mean = usual_orientation(&maps).apply(mean.view());
        let maps = maps_from(mean.view(), views)?;
        let (mut aligned, fallbacks) = (Vec::with_capacity(views.len() / 2), rows(mean.view()));
        for (view, map) in views.outer_iter().zip(&maps) {
            for (at, fallback) in rows(view).iter().zip(fallbacks.iter()) {
                aligned.push(if is_present(at) { undo(map, *at) } else { *fallback });
            }
        }
        let aligned = Array3::from_shape_vec(views.dim(), aligned.into_flattened())
            .expect("a place for each point");
        Ok(Self { mean, aligned, mirrored: maps.iter().map(Similarity::is_mirrored).collect() })
    }
}

/// The similarity from one view to each.
///
/// A slender shape that bends either way resembles its own mirror image, and must keep the sign of
/// its bend. What tells it from a mix of left and right wings is that some of its views are in
/// between. If there are such views, only those that are mirrored beyond doubt are reflected.
fn first_maps(start: ArrayView2<f64>, views: ArrayView3<f64>) -> Result<Vec<Similarity>, Error> {
    let measure = |(i, view)| Moments::new(start, view).map_err(|error| error.in_view(i));
    let moments: Vec<_> = views.outer_iter().enumerate().map(measure).collect::<Result<_, _>>()?;
    let gain = |moments: &Moments| moments.unexplained(false) - moments.unexplained(true);
    let mut sizes: Vec<f64> = moments.iter().map(|moments| gain(moments).abs()).collect();
    sizes.sort_by(f64::total_cmp);
    let (lowest_tenth, median) = (sizes[sizes.len() / 10], sizes[sizes.len() / 2]);
    let least_gain = if lowest_tenth > median / 2.0 { f64::EPSILON.sqrt() } else { MIRROR_MARGIN };
    Ok(moments.iter().map(|moments| moments.similarity(gain(moments) > least_gain)).collect())
}

/// The similarity from the mean to each view. Undoing it gives tangent coordinates.
fn maps_from(mean: ArrayView2<f64>, views: ArrayView3<f64>) -> Result<Vec<Similarity>, Error> {
    let map = |i| {
        Similarity::allowing_mirror(mean, views.index_axis(Axis(0), i))
            .map_err(|error| error.in_view(i))
    };
    (0..views.len_of(Axis(0))).into_par_iter().with_min_len(256).map(map).collect()
}

fn undo(map: &Similarity, at: [f64; 2]) -> [f64; 2] {
    let [[a, b], [c, d]] = map.matrix;
    let (x, y, inverse_area) =
        (at[0] - map.offset[0], at[1] - map.offset[1], 1.0 / (a * a + c * c));
    [(a * x + c * y) * inverse_area, (b * x + d * y) * inverse_area]
}

/// Each point's mean over the views that have it.
fn average(views: ArrayView3<f64>, maps: &[Similarity]) -> Array2<f64> {
    let mut sums = vec![[0.0; 3]; views.len_of(Axis(1))];
    for (view, map) in views.outer_iter().zip(maps) {
        for (at, sum) in rows(view).iter().zip(&mut sums).filter(|(at, _)| is_present(at)) {
            let [x, y] = undo(map, *at);
            *sum = [sum[0] + x, sum[1] + y, sum[2] + 1.0];
        }
    }
    Array2::from_shape_fn((sums.len(), 2), |(row, axis)| sums[row][axis] / sums[row][2])
}

/// The handedness of most maps, with their mean turn.
fn usual_orientation(maps: &[Similarity]) -> Similarity {
    let mirrored = 2 * maps.iter().filter(|map| map.is_mirrored()).count() > maps.len();
    let (sin, cos) = maps.iter().filter(|map| map.is_mirrored() == mirrored).fold(
        (0.0, 0.0),
        |(sin, cos), map| {
            let angle = (-map.matrix[0][1]).atan2(map.matrix[1][1]);
            (sin + angle.sin(), cos + angle.cos())
        },
    );
    let (sin, cos) = f64::atan2(sin, cos).sin_cos();
    let sign = if mirrored { -1.0 } else { 1.0 };
    Similarity { matrix: [[sign * cos, -sin], [sign * sin, cos]], offset: [0.0; 2] }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;
    use crate::testing::{Scene, assert_close, stack};

    #[test]
    fn copies_of_one_shape_align_exactly_and_the_mirrored_one_is_flagged() {
        let shape = Scene::new(2, 10).view(0.0, 0.0);
        let copy = |angle: f64, sign: f64| {
            let (sin, cos) = angle.sin_cos();
            Similarity { matrix: [[sign * cos, -sin], [sign * sin, cos]], offset: [angle, 5.0] }
                .apply(shape.view())
                * 3.0
        };
        let mut views = stack(&[copy(1.0, -1.0), copy(0.4, 1.0), copy(-0.4, 1.0), copy(0.0, 1.0)]);
        views.slice_mut(s![2, 3, ..]).fill(f64::NAN);
        let found = Procrustes::align(views.view()).unwrap();
        assert_eq!(found.mirrored, [true, false, false, false]);
        assert_close(&found.mean, &Extent::of(shape.view()).unwrap().normalize(shape.view()), 1e-9);
        for view in found.aligned.outer_iter() {
            assert_close(&view.to_owned(), &found.mean, 1e-9);
        }
    }

    #[test]
    fn a_slender_shape_keeps_the_sign_of_its_bend() {
        let worm = |i: usize| {
            let bend = 0.4 * (1.0 - i as f64 / 20.0);
            Array2::from_shape_fn((11, 2), |(row, axis)| {
                let along = row as f64 / 5.0 - 1.0;
                [along, bend * along * along][axis]
            })
        };
        let found =
            Procrustes::align(stack(&(0..41).map(worm).collect::<Vec<_>>()).view()).unwrap();
        assert!(!found.mirrored.contains(&true));
    }

    #[test]
    fn slender_shapes_of_both_hands_are_told_apart() {
        let mut scene = Scene::new(23, 18);
        let wing = |i: usize| {
            (scene.view(0.0, 0.0) * ndarray::array![1.0, 0.15] + scene.noise(0.03))
                * ndarray::array![[1.0, -1.0][i % 2], 1.0]
        };
        let found =
            Procrustes::align(stack(&(0..41).map(wing).collect::<Vec<_>>()).view()).unwrap();
        assert!(found.mirrored.iter().enumerate().all(|(i, &mirrored)| mirrored == (i % 2 == 1)));
    }

    #[test]
    fn a_point_that_no_view_has_is_named() {
        let mut views = Scene::new(3, 8).turning(4, 20.0);
        views.slice_mut(s![.., 5, ..]).fill(f64::NAN);
        assert!(matches!(Procrustes::align(views.view()), Err(Error::NeverSeen { point: 5 })));
    }
}
