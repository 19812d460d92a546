//! The exact likelihood where the correlations have low rank to within round-off, as they do for
//! many points in one to three dimensions under a smooth kernel. For rank `r` it takes `O(n² r)`.
//!
//! With `C = F Fᵀ` and `Q = F (ρ I + Fᵀ F)^(−½)`, Woodbury's identity gives `(C + ρ I)⁻¹ = (I − Q Qᵀ) / ρ`.

use ndarray::{Array1, Array2, Axis, ShapeBuilder, s};
use shape_numerics::Part::{Full, Lower, Upper};
use shape_numerics::Store::{Add, Replace};
use shape_numerics::{
    invert_cholesky_factor, matmul, matmul_into, triangular_matmul_into as product,
};

use super::Factorised;
use crate::kernel::{Points, contiguous, square};

/// The most that `F Fᵀ` may differ from a correlation: about the round-off of a dense factorisation.
const TOLERANCE: f64 = 1e-13;
/// With less noise than this, the identity loses too many digits to cancellation.
const LEAST_NOISE_RATIO: f64 = 1e-6;
/// With fewer rows than this for each unit of rank, the dense factorisation is as quick.
const ROWS_PER_RANK: usize = 4;

#[derive(Debug, Clone)]
pub(super) struct LowRank {
    /// `Q`.
    basis: Array2<f64>,
    noise_ratio: f64,
    /// `(C + ρ I)⁻¹ Y`.
    pub(super) solved: Array2<f64>,
    pub(super) factorised: Factorised,
}

impl LowRank {
    /// `None` unless the rank is low. `work` is a square column-major buffer.
    pub(super) fn new(
        points: &Points,
        noise_ratio: f64,
        outputs: &Array2<f64>,
        work: &mut Array2<f64>,
    ) -> Option<Self> {
        if noise_ratio < LEAST_NOISE_RATIO {
            return None;
        }
        let rank = pivoted_cholesky(points, work)?;
        let factor = work.slice(s![.., ..rank]);
        let (mut inner, mut whitener) = (square(rank), square(rank));
        inner.diag_mut().fill(noise_ratio);
        product((inner.view_mut(), Lower), (factor.t(), Full), (factor, Full), 1.0, Add);
        let inner_determinant =
            invert_cholesky_factor(whitener.view_mut(), inner.view_mut()).ok()?;
        let mut basis = Array2::zeros(factor.dim().f());
        product((basis.view_mut(), Full), (factor, Full), (whitener.t(), Upper), 1.0, Replace);

        let solved = (outputs - matmul(basis.view(), matmul(basis.t(), outputs.view()).view()))
            / noise_ratio;
        let factorised = Factorised {
            complexity: (points.len() - rank) as f64 * noise_ratio.ln() + inner_determinant,
            misfit: (outputs * &solved).sum(),
        };
        Some(Self { basis, noise_ratio, solved, factorised })
    }

    /// Writes twice the gradient in the kernel matrix to the lower triangle of `out`.
    pub(super) fn kernel_slopes(&self, out: &mut Array2<f64>, variance: f64) {
        let scale = self.solved.ncols() as f64 / self.noise_ratio;
        product(
            (out.view_mut(), Lower),
            (self.basis.view(), Full),
            (self.basis.t(), Full),
            -scale,
            Replace,
        );
        product(
            (out.view_mut(), Lower),
            (self.solved.view(), Full),
            (self.solved.t(), Full),
            -1.0 / variance,
            Add,
        );
        out.diag_mut().mapv_inplace(|value| value + scale);
    }
}

/// Writes `F` to the first columns of `factor` and returns their number, or gives up.
fn pivoted_cholesky(points: &Points, factor: &mut Array2<f64>) -> Option<usize> {
    let limit = points.len() / ROWS_PER_RANK;
    let mut residuals = Array1::<f64>::ones(points.len());
    for rank in 0..=limit {
        let largest = |best: (usize, f64), (index, &value): (usize, &f64)| {
            if value > best.1 { (index, value) } else { best }
        };
        let (pivot, residual) = residuals.iter().enumerate().fold((0, 0.0), largest);
        if residual <= TOLERANCE {
            return Some(rank);
        }
        // Residuals that will reach the tolerance in time fall faster than this. Stopping early
        // keeps a failed attempt to a small part of the dense cost.
        let spent = rank as f64 / limit as f64;
        if rank == limit || (spent > 0.125 && residual > TOLERANCE.powf(spent.powi(3))) {
            break;
        }
        let (done, mut next) = factor.slice_mut(s![.., ..=rank]).split_at(Axis(1), rank);
        points.correlate(points.coordinates().column(pivot), contiguous(next.column_mut(0)));
        let along_pivot = done.row(pivot).to_owned().insert_axis(Axis(1));
        matmul_into(next.view_mut(), done.view(), along_pivot.view(), -1.0, Add);
        next *= residual.sqrt().recip();
        residuals.zip_mut_with(&next.column(0), |residual, value| *residual -= value * value);
    }
    None
}

#[cfg(test)]
mod tests {
    use shape_numerics::Cholesky;

    use super::*;
    use crate::testing::random;

    #[test]
    fn agrees_with_the_dense_inverse() {
        for (dimensions, length, ratio) in
            [(1, 0.2, 1e-6), (1, 1e3, 1e-6), (2, 1.5, 1e-2), (2, 1.5, 10.0)]
        {
            let points = Points::new(
                random(400, dimensions, 1).view(),
                &Array1::from_elem(dimensions, length),
            );
            let (outputs, mut slopes) = (random(400, 3, 2), square(400));
            let low_rank = LowRank::new(&points, ratio, &outputs, &mut slopes).unwrap();
            low_rank.kernel_slopes(&mut slopes, 2.0);

            let dense =
                Cholesky::new((points.cross(&points) + Array2::<f64>::eye(400) * ratio).view())
                    .unwrap();
            let solved = dense.solve(outputs.view());
            let expected = dense.inverse() * 3.0 - solved.dot(&solved.t()) / 2.0;
            let limit = 1e-11 / ratio;
            assert!((low_rank.factorised.complexity - dense.log_determinant()).abs() < limit);
            assert!((low_rank.factorised.misfit / (&outputs * &solved).sum() - 1.0).abs() < limit);
            let scale = expected.abs().fold(0.0, |a: f64, &b| a.max(b));
            assert!(
                expected
                    .indexed_iter()
                    .all(|((i, j), value)| j > i || (slopes[[i, j]] - value).abs() < limit * scale)
            );
        }
    }

    #[test]
    fn declines_at_full_rank() {
        let points = Points::new(random(400, 8, 1).view(), &Array1::ones(8));
        assert!(LowRank::new(&points, 0.1, &random(400, 1, 2), &mut square(400)).is_none());
    }
}
