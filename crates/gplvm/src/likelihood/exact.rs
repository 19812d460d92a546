//! The exact likelihood, in at most `7n³/3` operations however many outputs there are.

use ndarray::{Array2, ArrayView2, ShapeBuilder};
use shape_numerics::Part::{Full, Lower, Upper};
use shape_numerics::Store::{Add, Replace};
use shape_numerics::{
    Cholesky, Error, Part, invert_cholesky_factor, triangular_matmul_into as product,
};

use super::low_rank::LowRank;
use super::{Factorised, Posterior, ScaledSlopes, Setting};
use crate::kernel::square;
use crate::rows::sum_of_squares;

/// Added to the diagonal of `Y Yᵀ`, as a share of its trace: centring leaves it singular.
const GRAM_JITTER: f64 = 1e-14;

#[derive(Debug, Clone)]
pub(super) struct Exact {
    /// Any `R` with `R Rᵀ = Y Yᵀ`, which is all that the likelihood sees of the outputs.
    root: Array2<f64>,
    root_part: Part,
    /// `W = L⁻¹`, where `L Lᵀ = C + ρ I`.
    whitener: Array2<f64>,
    /// `W R`.
    whitened: Array2<f64>,
    work: Array2<f64>,
    /// Stands in for `W` where the correlations have low rank.
    low_rank: Option<LowRank>,
}

impl Exact {
    pub(super) fn new(outputs: &Array2<f64>) -> Self {
        let (rows, columns) = outputs.dim();
        // The triangular form takes 7n³/3 operations, and the plain one n³ + 3n²D.
        let triangle = (9 * columns > 4 * rows).then(|| triangular_root(outputs.view())).flatten();
        let (root, root_part) =
            triangle.map_or_else(|| (outputs.clone(), Full), |root| (root, Lower));
        let whitened = Array2::zeros(root.dim().f());
        Self {
            root,
            root_part,
            whitener: square(rows),
            whitened,
            work: square(rows),
            low_rank: None,
        }
    }

    pub(super) fn factorise(&mut self, setting: &Setting<'_>) -> Result<Factorised, Error> {
        let points = setting.points(setting.inputs);
        self.low_rank = match self.root_part {
            Full => LowRank::new(&points, setting.noise_ratio, &self.root, &mut self.work),
            _ => None,
        };
        if let Some(low_rank) = &self.low_rank {
            return Ok(low_rank.factorised);
        }
        points.fill_lower(&mut self.work, setting.noise_ratio);
        let complexity = invert_cholesky_factor(self.whitener.view_mut(), self.work.view_mut())?;
        let (whitener, root) = ((self.whitener.view(), Lower), (self.root.view(), self.root_part));
        product((self.whitened.view_mut(), self.root_part), whitener, root, 1.0, Replace);
        Ok(Factorised { complexity, misfit: sum_of_squares(&self.whitened) })
    }

    pub(super) fn slopes(
        &mut self,
        setting: &Setting<'_>,
        outputs: usize,
        variance: f64,
    ) -> ScaledSlopes {
        self.kernel_slopes(outputs as f64, variance);
        ScaledSlopes {
            inputs: setting.points(setting.inputs).symmetric_gradient(&self.work),
            inducing: Array2::zeros((setting.inputs.ncols(), 0)),
            log_noise_ratio: 0.5 * setting.noise_ratio * self.work.diag().sum(),
        }
    }

    /// Leaves in `work` twice the gradient in the kernel matrix: `Wᵀ (D I − B Bᵀ / s) W`, with `B = W R`.
    fn kernel_slopes(&mut self, outputs: f64, variance: f64) {
        let Self { whitener, whitened, work, .. } = self;
        let (w, wt) = ((whitener.view(), Lower), (whitener.t(), Upper));
        if let Some(low_rank) = &self.low_rank {
            low_rank.kernel_slopes(work, variance);
        } else if self.root_part == Full {
            let mut solved = Array2::zeros(whitened.dim().f());
            product((solved.view_mut(), Full), wt, (whitened.view(), Full), 1.0, Replace);
            product((work.view_mut(), Lower), wt, w, outputs, Replace);
            product(
                (work.view_mut(), Lower),
                (solved.view(), Full),
                (solved.t(), Full),
                -1.0 / variance,
                Add,
            );
        } else {
            // With the middle factor split as T + Tᵀ, every product is between triangles.
            product(
                (work.view_mut(), Lower),
                (whitened.view(), Lower),
                (whitened.t(), Upper),
                -1.0 / variance,
                Replace,
            );
            work.diag_mut().mapv_inplace(|value| 0.5 * (value + outputs));
            product((whitened.view_mut(), Lower), (work.view(), Lower), w, 1.0, Replace);
            product((work.view_mut(), Lower), wt, (whitened.view(), Lower), 1.0, Replace);
            product((work.view_mut(), Lower), (whitened.t(), Upper), w, 1.0, Add);
        }
    }

    pub(super) fn into_posterior(self, outputs: &Array2<f64>) -> Posterior {
        if let Some(low_rank) = self.low_rank {
            return Posterior { weights: low_rank.solved, explained: None, restored: None };
        }
        let (mut whitened, mut weights) =
            (Array2::zeros(outputs.dim()), Array2::zeros(outputs.dim()));
        product(
            (whitened.view_mut(), Full),
            (self.whitener.view(), Lower),
            (outputs.view(), Full),
            1.0,
            Replace,
        );
        product(
            (weights.view_mut(), Full),
            (self.whitener.t(), Upper),
            (whitened.view(), Full),
            1.0,
            Replace,
        );
        Posterior { weights, explained: Some(self.whitener), restored: None }
    }
}

/// The Cholesky factor of `Y Yᵀ`, unless the outputs are constant.
fn triangular_root(outputs: ArrayView2<'_, f64>) -> Option<Array2<f64>> {
    let mut gram = square(outputs.nrows());
    product((gram.view_mut(), Lower), (outputs, Full), (outputs.t(), Full), 1.0, Replace);
    let jitter = GRAM_JITTER * gram.diag().sum();
    gram.diag_mut().mapv_inplace(|value| value + jitter);
    Some(Cholesky::new(gram.view()).ok()?.lower().to_owned())
}
