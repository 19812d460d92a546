use affine_multiview::ViewPair;
use ndarray::{Array1, Array2, ArrayView1, Axis, aview1, concatenate, s};
use shape_numerics::{Keep, Pca, matmul};

use crate::Error;
use crate::modes::{ModeCount, scaled_components};
use crate::samples::group_means;

/// The hierarchical coupled-view model (CVFSM): a flexible shape model for each of two views, and a
/// PCA of their joined parameters.
///
/// Both levels are linear, so the model keeps their product: modes that move both views at once.
#[derive(Clone, Debug)]
pub struct CoupledViewModel {
    /// The first view's points and then the second's, as x, y, x, y, ...
    pub(crate) mean: Array1<f64>,
    /// A mode a row, at right angles to each other, each as long as its standard deviation.
    pub(crate) modes: Array2<f64>,
}

impl CoupledViewModel {
    /// Learns from pairs of simultaneous n x 2 views that are already aligned, as by
    /// [`affine_multiview::ExtendedProcrustes`]. `modes` is as in [`Options`](crate::Options).
    ///
    /// # Errors
    /// There are under two pairs, their sizes differ, or a value is not finite.
    pub fn fit(pairs: &[ViewPair], modes: Option<usize>) -> Result<Self, Error> {
        if pairs.len() < 2 {
            return Err(Error::TooFewSamples { found: pairs.len(), needed: 2 });
        }
        Self::fit_groups(pairs, &(0..pairs.len()).map(|i| vec![i]).collect::<Vec<_>>(), modes)
    }

    /// Learns from the mean of each group of pairs.
    pub(crate) fn fit_groups(
        pairs: &[ViewPair],
        groups: &[Vec<usize>],
        modes: Option<usize>,
    ) -> Result<Self, Error> {
        let length = 2 * pairs[0][0].nrows();
        let mut rows = Array2::zeros((pairs.len(), 2 * length));
        for (mut row, pair) in rows.outer_iter_mut().zip(pairs) {
            row.assign(&join(pair, length)?);
        }
        let rows = group_means(rows.view(), groups);
        let (first, second) = rows.view().split_at(Axis(1), length);
        let views = [Pca::fit(first, Keep::All)?, Pca::fit(second, Keep::All)?];
        let mean = concatenate![Axis(0), views[0].mean(), views[1].mean()];
        let parameters = concatenate![Axis(1), views[0].project(first), views[1].project(second)];
        if parameters.is_empty() {
            return Ok(Self { mean, modes: Array2::zeros((0, 2 * length)) });
        }
        let rule = ModeCount::new(modes, pairs.len(), groups.len(), length);
        let joint = Pca::fit(parameters.view(), Keep::Components(rule.tried))?;
        let joint = scaled_components(&joint, rule.keep_components(&joint));
        let (first, second) = joint.view().split_at(Axis(1), views[0].components().nrows());
        let modes = concatenate![
            Axis(1),
            matmul(first, views[0].components()),
            matmul(second, views[1].components())
        ];
        Ok(Self { mean, modes })
    }

    /// How many shape parameters there are.
    pub fn modes(&self) -> usize {
        self.modes.nrows()
    }

    /// The shape parameters of an aligned pair, in standard deviations.
    ///
    /// # Errors
    /// The views do not have the training views' size.
    pub fn parameters(&self, pair: &ViewPair) -> Result<Vec<f64>, Error> {
        let difference = join(pair, self.mean.len() / 2)? - &self.mean;
        Ok(self.modes.outer_iter().map(|mode| mode.dot(&difference) / mode.dot(&mode)).collect())
    }

    /// Both views of the shape that has these parameters.
    ///
    /// # Errors
    /// There is not one parameter a mode.
    pub fn views(&self, parameters: &[f64]) -> Result<ViewPair, Error> {
        Error::check_count("shape parameters", self.modes(), parameters.len())?;
        let side_by_side = side_by_side((aview1(parameters).dot(&self.modes) + &self.mean).view());
        Ok([0, 2].map(|column| side_by_side.slice(s![.., column..column + 2]).to_owned()))
    }
}

fn join(pair: &ViewPair, length: usize) -> Result<Array1<f64>, Error> {
    for view in pair {
        Error::check_count("coordinates a point", 2, view.ncols())?;
        Error::check_count("landmarks", length / 2, view.nrows())?;
    }
    Ok(pair.iter().flatten().copied().collect())
}

/// A joined pair as n x 4: each point's x and y in the first view, then in the second.
pub(crate) fn side_by_side(joined: ArrayView1<f64>) -> Array2<f64> {
    let count = joined.len() / 4;
    Array2::from_shape_fn((count, 4), |(row, column)| {
        joined[column / 2 * 2 * count + 2 * row + column % 2]
    })
}
