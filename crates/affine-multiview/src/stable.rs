use ndarray::{Array2, ArrayView3, Axis};
use rand::SeedableRng;
use rand_pcg::Pcg64;
use shape_numerics::{matmul, symmetric_eigen};

use crate::Error;
use crate::rank::{check_depth, stacked_tracks};

/// Any four points fit a rigid shape exactly, so it takes five to tell subsets apart.
const LEAST_SUBSET: usize = 5;

/// Options of [`stable_points`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StableOptions {
    /// How many points to choose: at least 5. The default is the paper's 6.
    pub count: usize,
    /// How many random subsets to try. The default, 2000, finds six stable points nine times in ten
    /// when a third of many points are stable.
    pub trials: usize,
    /// The seed of the draws.
    pub seed: u64,
}

impl Default for StableOptions {
    fn default() -> Self {
        Self { count: 6, trials: 2000, seed: 0 }
    }
}

/// Finds by RANSAC the points of `[view, point, xy]` that move most like one rigid object, and
/// returns their indices in order.
///
/// A subset's score is the energy of its tracks beyond rank 3, over the energy of their third
/// dimension. The paper's raw residual would favour flat subsets. Coplanar subsets are rejected.
///
/// # Errors
/// [`Error::NoDepth`] if every subset tried is coplanar, [`Error::TooFewPoints`] if the count is
/// under 5 or over the number of points, [`Error::InView`] if a view is unusable or misses a point.
pub fn stable_points(views: ArrayView3<f64>, options: &StableOptions) -> Result<Vec<usize>, Error> {
    let tracks = stacked_tracks(views)?;
    for (found, needed) in [(options.count, LEAST_SUBSET), (tracks.nrows(), options.count)] {
        if found < needed {
            return Err(Error::TooFewPoints { found, needed });
        }
    }
    let scatter = matmul(tracks.view(), tracks.t());
    let centring = Array2::<f64>::eye(options.count) - 1.0 / options.count as f64;
    let mut rng = Pcg64::seed_from_u64(options.seed);
    let mut best: Option<(f64, Vec<usize>)> = None;
    for _ in 0..options.trials {
        let mut subset =
            rand::seq::index::sample(&mut rng, tracks.nrows(), options.count).into_vec();
        subset.sort_unstable();
        let block = scatter.select(Axis(0), &subset).select(Axis(1), &subset);
        let centred = matmul(matmul(centring.view(), block.view()).view(), centring.view());
        let energies = symmetric_eigen(centred.view())?.values.mapv(|energy| energy.max(0.0));
        let score = energies.iter().skip(3).sum::<f64>() / energies[2];
        let has_depth =
            check_depth(&energies.sqrt().to_vec(), (options.count, tracks.ncols())).is_ok();
        if has_depth && best.as_ref().is_none_or(|(least, _)| score < *least) {
            best = Some((score, subset));
        }
    }
    best.map(|(_, subset)| subset).ok_or(Error::NoDepth)
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;
    use crate::testing::Scene;

    #[test]
    fn picks_rigid_points_that_are_not_coplanar() {
        // Points 0 to 9 are rigid, and the first seven of them are coplanar.
        let mut scene = Scene::new(15, 16);
        scene.shape.slice_mut(s![..7, 2]).fill(0.2);
        let mut views = scene.turning(20, 30.0);
        for mut view in views.outer_iter_mut() {
            view += &scene.noise(1e-3);
            view.slice_mut(s![10.., ..]).scaled_add(1.0, &scene.noise(0.1).slice(s![10.., ..]));
        }
        let found = stable_points(views.view(), &StableOptions::default()).unwrap();
        assert!(
            found.iter().all(|&point| point < 10) && found.iter().any(|&point| point >= 7),
            "{found:?}"
        );
        assert_eq!(found, stable_points(views.view(), &StableOptions::default()).unwrap());
        assert!(matches!(
            stable_points(views.slice(s![.., ..7, ..]), &StableOptions::default()),
            Err(Error::NoDepth)
        ));
    }
}
