//! Whether the view changes across a set of samples.

use affine_multiview::Procrustes;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis, aview2, concatenate, s};
use shape_numerics::{Cholesky, Keep, Pca, least_squares, matmul};

use crate::Error;
use crate::basis::LEAST_NOISE;

/// The t statistic of foreshortening above which the view is taken to change. On flat data it is
/// about standard normal.
const LEAST_SIGNIFICANCE: f64 = 4.0;

/// Very many samples make any slight nonlinearity significant, so the correlation must reach this.
const LEAST_CORRELATION: f64 = 0.1;

/// Deformations whose own stretch is taken out before the test, and the samples needed for each.
const DEFORMATIONS: usize = 6;
const SAMPLES_A_DEFORMATION: usize = 10;

/// Neither kind of stretch counts as quieter than this share of both together.
const LEAST_STRETCH_SHARE: f64 = 0.01;

/// Whether the samples foreshorten as a turning object does.
///
/// To first order a turn is a deformation like any other: each landmark moves by its depth times
/// the angle. But a turn also narrows the picture along that motion, by half the squared angle. The
/// test correlates the samples' stretch with the square of their main non-affine motion, after
/// removing what is linear in any motion.
pub(crate) fn view_changes(procrustes: &Procrustes) -> Result<bool, Error> {
    let Procrustes { mean, aligned, .. } = procrustes;
    let (samples, count, _) = aligned.dim();
    // A row for each sample's x, and one for its y.
    let rows = Array2::from_shape_fn((2 * samples, count), |(row, point)| {
        aligned[[row / 2, point, row % 2]]
    });
    let inverse = least_squares(matmul(mean.t(), mean.view()).view(), mean.t())?;
    let affine = matmul(rows.view(), inverse.t());
    let parallax = rows - matmul(affine.view(), mean.t());
    let depth = Pca::fit(parallax.view(), Keep::Components(1))?;
    let motion = depth.project(parallax.view());
    if motion.is_empty() {
        return Ok(false);
    }
    let rest = parallax - depth.reconstruct(motion.view());
    let rest = rest.into_shape_with_order((samples, 2 * count)).expect("a sample has two rows");
    let deformations = Keep::Components(DEFORMATIONS.min(samples / SAMPLES_A_DEFORMATION));
    let deformations = Pca::fit(rest.view(), deformations)?.project(rest.view());

    let measure = |sample: usize| {
        let (map, x, y) = (
            affine.slice(s![2 * sample.., ..]),
            motion[[2 * sample, 0]],
            motion[[2 * sample + 1, 0]],
        );
        (
            [1.0, x, y],
            [map[[0, 0]] - map[[1, 1]], map[[0, 1]] + map[[1, 0]], y * y - x * x, -2.0 * x * y],
        )
    };
    let (linear, measures): (Vec<_>, Vec<_>) = (0..samples).map(measure).unzip();
    let (linear, measures) =
        (concatenate![Axis(1), aview2(&linear), deformations], aview2(&measures));
    let measures =
        &measures - matmul(linear.view(), least_squares(linear.view(), measures)?.view());
    let (stretch, predicted) = measures.view().split_at(Axis(1), 2);

    let correlation = correlation(stretch, predicted)?;
    let freedom = 2.0 * samples.saturating_sub(linear.ncols() + 2) as f64;
    let unexplained = (1.0 - correlation.powi(2)).max(0.0);
    Ok(correlation > LEAST_CORRELATION
        && correlation.powi(2) * freedom > LEAST_SIGNIFICANCE.powi(2) * unexplained)
}

/// The correlation of two lists of 2D vectors, in the frame in which the first is white. One stray
/// sample must not decide, so the most favourable one is left out.
fn correlation(stretch: ArrayView2<f64>, predicted: ArrayView2<f64>) -> Result<f64, Error> {
    let scatter = matmul(stretch.t(), stretch);
    let total = scatter.diag().sum();
    if total <= LEAST_NOISE {
        return Ok(0.0);
    }
    let metric =
        Cholesky::new((scatter + Array2::<f64>::eye(2) * (LEAST_STRETCH_SHARE * total)).view())?
            .inverse();
    let products =
        |a: ArrayView2<f64>, b: ArrayView2<f64>| (matmul(a, metric.view()) * b).sum_axis(Axis(1));
    let shared = products(stretch, predicted);
    let stray = (0..shared.len()).max_by(|&a, &b| shared[a].total_cmp(&shared[b])).unwrap_or(0);
    let others = |values: ArrayView1<f64>| values.sum() - values[stray];
    let [a, b] = [products(stretch, stretch), products(predicted, predicted)]
        .map(|squares| others(squares.view()));
    Ok(others(shared.view()) / (a * b).sqrt())
}
