//! Titsias's variational bound on the likelihood with `m` inducing points, in `O(n m (m + D))` time
//! and no more memory than the outputs.
//!
//! With `W` the inverse Cholesky factor of the inducing points' correlations and `V = W Cₘₙ`, the
//! bound needs only `A = V Vᵀ` and `V Y`, which are sums over blocks of rows.

use std::ops::Range;

use ndarray::{Array2, Axis, concatenate, s};
use rayon::prelude::*;
use shape_numerics::Part::{Full, Lower};
use shape_numerics::Store::{Add, Replace};
use shape_numerics::{
    Error, invert_cholesky_factor, matmul, matmul_into, triangular_matmul_into as product,
};

use super::{Factorised, Posterior, ScaledSlopes, Setting};
use crate::kernel::square;
use crate::rows::sum_of_squares;

/// Added to the diagonal of the inducing points' correlations, which have no noise of their own.
pub(crate) const INDUCING_JITTER: f64 = 1e-8;
/// Rows whose correlations are held at once: they stay in cache.
const BLOCK_ROWS: usize = 256;
/// Blocks that one thread takes at a time. Fixed, so that sums do not depend on the thread count.
const BLOCKS_PER_TASK: usize = 4;

#[derive(Debug, Clone, Default)]
pub(super) struct Sparse {
    /// `W`.
    whitener: Array2<f64>,
    /// `A`, in full.
    gram: Array2<f64>,
    /// The inverse Cholesky factor of `B = I + A / ρ`.
    inner_whitener: Array2<f64>,
    /// `P = B⁻¹ V Y / ρ`.
    projected: Array2<f64>,
    /// `(n − tr A) / ρ`: the variance that the inducing points leave unexplained.
    unexplained: f64,
    misfit: f64,
}

impl Sparse {
    pub(super) fn factorise(
        &mut self,
        setting: &Setting<'_>,
        outputs: &Array2<f64>,
        output_squares: f64,
    ) -> Result<Factorised, Error> {
        let (rows, size, ratio) = (outputs.nrows(), setting.inducing.nrows(), setting.noise_ratio);
        let inducing = setting.points(setting.inducing.view());
        let (mut work, mut whitener) = (square(size), square(size));
        inducing.fill_lower(&mut work, INDUCING_JITTER);
        invert_cholesky_factor(whitener.view_mut(), work.view_mut())?;

        let zeros = || (square(size), Array2::zeros((size, outputs.ncols())));
        let (mut gram, mut overlap) = zeros();
        let sum_blocks = |blocks: &[Range<usize>]| {
            let (mut gram, mut overlap) = zeros();
            for block in blocks {
                let cross =
                    setting.points(setting.inputs.slice(s![block.clone(), ..])).cross(&inducing);
                let mut v = Array2::zeros(cross.dim());
                product(
                    (v.view_mut(), Full),
                    (whitener.view(), Lower),
                    (cross.view(), Full),
                    1.0,
                    Replace,
                );
                product((gram.view_mut(), Lower), (v.view(), Full), (v.t(), Full), 1.0, Add);
                matmul_into(
                    overlap.view_mut(),
                    v.view(),
                    outputs.slice(s![block.clone(), ..]),
                    1.0,
                    Add,
                );
            }
            (gram, overlap)
        };
        // One round of tasks at a time, so that few partial sums are alive.
        for round in blocks(rows).chunks(BLOCKS_PER_TASK * rayon::current_num_threads()) {
            for part in round.par_chunks(BLOCKS_PER_TASK).map(sum_blocks).collect::<Vec<_>>() {
                gram += &part.0;
                overlap += &part.1;
            }
        }

        work.assign(&(&gram / ratio + Array2::<f64>::eye(size)));
        self.inner_whitener = square(size);
        let inner_determinant =
            invert_cholesky_factor(self.inner_whitener.view_mut(), work.view_mut())?;
        let half_solved = matmul(self.inner_whitener.view(), overlap.view()) / ratio;
        self.projected = matmul(self.inner_whitener.t(), half_solved.view());
        self.unexplained = (rows as f64 - gram.diag().sum()) / ratio;
        self.misfit = output_squares / ratio - sum_of_squares(&half_solved);
        self.gram = &gram + &gram.t() - Array2::from_diag(&gram.diag());
        self.whitener = whitener;
        let complexity = rows as f64 * ratio.ln() + inner_determinant + self.unexplained;
        Ok(Factorised { complexity, misfit: self.misfit })
    }

    pub(super) fn slopes(
        &self,
        setting: &Setting<'_>,
        outputs: &Array2<f64>,
        variance: f64,
    ) -> ScaledSlopes {
        let (rows, size, ratio) = (outputs.nrows(), self.gram.nrows(), setting.noise_ratio);
        let count = outputs.ncols() as f64;
        let unwhiten = |middle: &Array2<f64>| {
            matmul(self.whitener.t(), matmul(middle.view(), self.whitener.view()).view())
        };

        // D (B⁻¹ − I) + P Pᵀ / s is common to the gradients in both kernel matrices.
        let mut common =
            matmul(self.inner_whitener.t(), self.inner_whitener.view()) - Array2::<f64>::eye(size);
        let shrinkage = common.diag().sum();
        common *= count;
        matmul_into(
            common.view_mut(),
            self.projected.view(),
            self.projected.t(),
            1.0 / variance,
            Add,
        );
        let inducing = setting.points(setting.inducing.view());
        // The result is symmetric, so its transpose is the column-major form.
        let among_inducing = unwhiten(&(&self.gram * (count / ratio) + &common)).reversed_axes();
        let mut on_inducing = inducing.symmetric_gradient(&among_inducing);

        let (from_cross, weights) = (unwhiten(&common) / ratio, self.weights());
        let block_gradients = |block: Range<usize>| {
            let points = setting.points(setting.inputs.slice(s![block.clone(), ..]));
            let mut slopes = matmul(from_cross.view(), points.cross(&inducing).view());
            let block_outputs = outputs.slice(s![block, ..]);
            matmul_into(
                slopes.view_mut(),
                weights.view(),
                block_outputs.t(),
                -1.0 / (ratio * variance),
                Add,
            );
            points.cross_gradients(&inducing, &slopes)
        };
        let parts: Vec<_> = blocks(rows).into_par_iter().map(block_gradients).collect();
        parts.iter().for_each(|part| on_inducing += &part.1);
        let on_inputs: Vec<_> = parts.iter().map(|part| part.0.view()).collect();

        let from_complexity = count * (rows as f64 + shrinkage - self.unexplained);
        let from_misfit = (sum_of_squares(&self.projected) - self.misfit) / variance;
        ScaledSlopes {
            inputs: concatenate(Axis(1), &on_inputs).expect("the blocks have the same dimensions"),
            inducing: on_inducing,
            log_noise_ratio: 0.5 * (from_complexity + from_misfit),
        }
    }

    fn weights(&self) -> Array2<f64> {
        matmul(self.whitener.t(), self.projected.view())
    }

    pub(super) fn into_posterior(self) -> Posterior {
        let restored = matmul(self.inner_whitener.view(), self.whitener.view());
        Posterior {
            weights: self.weights(),
            explained: Some(self.whitener),
            restored: Some(restored),
        }
    }
}

fn blocks(rows: usize) -> Vec<Range<usize>> {
    (0..rows).step_by(BLOCK_ROWS).map(|first| first..rows.min(first + BLOCK_ROWS)).collect()
}
