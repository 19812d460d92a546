//! Principal component analysis.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, s};
use rand::{Rng, SeedableRng};

use crate::error::check_matrix;
use crate::triangular::mirror_lower;
use crate::{
    Error, Part, Store, SymmetricEigen, invert_cholesky_factor, matmul, matmul_into,
    symmetric_eigen, triangular_matmul_into,
};

/// Variances below this share of the largest are the round-off of a Gram matrix.
const RANK_TOLERANCE: f64 = 1e-13;
/// Rows centred at a time, so that a tall matrix is never copied whole.
const BLOCK_ROWS: usize = 512;
/// Gram matrices up to this size are decomposed in full.
const FULL_SIZE: usize = 400;
/// Components first tried when only a share of the variance is asked for.
const FIRST_GUESS: usize = 100;
/// Subspace iteration ends when a sweep adds less than this share of the variance.
const SWEEP_TOLERANCE: f64 = 1e-7;
/// Only a flat spectrum needs more sweeps, and there any subspace is nearly as good.
const MAX_SWEEPS: usize = 10;
/// Added to the eigenvalues, as a share of their sum, in each sweep. It keeps the basis independent
/// where the rank is below its width.
const SWEEP_SHIFT: f64 = 1e-11;

/// How many principal components to keep. Never more than the data's rank are kept.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Keep {
    /// Every component with any variance.
    All,
    /// This many.
    Components(usize),
    /// The fewest that hold this share of the variance.
    Variance(f64),
    /// The fewest that hold a share of the variance, up to a limit.
    VarianceUpTo {
        /// The share, above 0 and at most 1.
        share: f64,
        /// The most components to keep.
        components: usize,
    },
}

/// The mean and leading principal components of a set of rows.
#[derive(Debug, Clone)]
pub struct Pca {
    mean: Array1<f64>,
    components: Array2<f64>,
    variances: Array1<f64>,
    total_variance: f64,
}

impl Pca {
    /// Finds the principal components of `rows`, one sample a row. Rows that are all alike give none.
    ///
    /// # Errors
    /// If `rows` is empty or not finite, or the share to keep is out of range.
    pub fn fit(rows: ArrayView2<'_, f64>, keep: Keep) -> Result<Self, Error> {
        check_matrix(rows)?;
        let (share, limit) = match keep {
            Keep::All => (1.0, usize::MAX),
            Keep::Components(components) => (1.0, components),
            Keep::Variance(share) => (share, usize::MAX),
            Keep::VarianceUpTo { share, components } => (share, components),
        };
        if !(share > 0.0 && share <= 1.0) {
            return Err(Error::VarianceShare(share));
        }
        let mean = column_means(rows);
        let wide = (rows.nrows() < rows.ncols()).then(|| &rows - &mean);
        let gram = match &wide {
            Some(centred) => gram(centred.nrows(), [centred.t()].into_iter()),
            None => {
                let blocks = rows.axis_chunks_iter(Axis(0), BLOCK_ROWS);
                gram(rows.ncols(), blocks.map(|block| &block - &mean))
            }
        };
        let SymmetricEigen { values, vectors } = leading_eigen(&gram, share, limit)?;
        let mut components = match wide {
            Some(centred) => matmul(vectors.t(), centred.view()),
            None => vectors.t().as_standard_layout().into_owned(),
        };
        for mut component in components.rows_mut() {
            let largest = component.fold(0.0, |a: f64, &b| if b.abs() > a.abs() { b } else { a });
            component *= largest.signum() / component.dot(&component).sqrt();
        }
        let freedom = (rows.nrows() - 1).max(1) as f64;
        let total_variance = gram.diag().sum() / freedom;
        Ok(Self { mean, components, variances: values / freedom, total_variance })
    }

    /// The mean row.
    pub fn mean(&self) -> ArrayView1<'_, f64> {
        self.mean.view()
    }

    /// The unit components, one a row, largest variance first. Each one's largest element is positive.
    pub fn components(&self) -> ArrayView2<'_, f64> {
        self.components.view()
    }

    /// The sample variance (over `n − 1`) along each component.
    pub fn variances(&self) -> ArrayView1<'_, f64> {
        self.variances.view()
    }

    /// The summed variance of all columns, kept or not.
    pub fn total_variance(&self) -> f64 {
        self.total_variance
    }

    /// The scores of each row on the components.
    ///
    /// # Panics
    /// If the rows differ in length from the training rows.
    pub fn project(&self, rows: ArrayView2<'_, f64>) -> Array2<f64> {
        let mut scores = Array2::zeros((rows.nrows(), self.components.nrows()));
        let blocks = rows.axis_chunks_iter(Axis(0), BLOCK_ROWS);
        for (block, out) in blocks.zip(scores.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS)) {
            let centred = &block - &self.mean;
            matmul_into(out, centred.view(), self.components.t(), 1.0, Store::Replace);
        }
        scores
    }

    /// The rows that have these scores.
    ///
    /// # Panics
    /// If there is not one column for each component.
    pub fn reconstruct(&self, scores: ArrayView2<'_, f64>) -> Array2<f64> {
        matmul(scores, self.components()) + &self.mean
    }
}

/// Sums offsets from the first row, so that a constant column centres to exactly zero.
fn column_means(rows: ArrayView2<'_, f64>) -> Array1<f64> {
    let mut sum = Array1::<f64>::zeros(rows.ncols());
    for row in rows.rows() {
        ndarray::azip!((sum in &mut sum, value in row, first in rows.row(0)) *sum += value - first);
    }
    sum / rows.nrows() as f64 + rows.row(0)
}

/// The sum of `Bᵀ B` over the blocks.
fn gram(
    size: usize,
    blocks: impl Iterator<Item: std::ops::Deref<Target = ndarray::ArrayRef2<f64>>>,
) -> Array2<f64> {
    let mut sum = Array2::zeros((size, size));
    for block in blocks {
        let (left, right) = ((block.t(), Part::Full), (block.view(), Part::Full));
        triangular_matmul_into((sum.view_mut(), Part::Lower), left, right, 1.0, Store::Add);
    }
    mirror_lower(&mut sum);
    sum
}

/// The fewest eigenpairs that hold `share` of the trace, and at most `limit`.
fn leading_eigen(gram: &Array2<f64>, share: f64, limit: usize) -> Result<SymmetricEigen, Error> {
    let (size, trace) = (gram.nrows(), gram.diag().sum());
    let mut tried = if share < 1.0 { limit.min(FIRST_GUESS) } else { limit }.min(size);
    loop {
        let in_full = size <= FULL_SIZE || 5 * tried > size || !trace.is_normal();
        let eigen =
            if in_full { symmetric_eigen(gram.view())? } else { iterate_subspace(gram, tried)? };
        let (mut count, mut held) = (0, 0.0);
        for &value in eigen.values.iter().take(limit) {
            if value <= RANK_TOLERANCE * eigen.values[0] || (share < 1.0 && held >= share * trace) {
                break;
            }
            (count, held) = (count + 1, held + value);
        }
        if in_full || count < tried || count == limit || held >= share * trace {
            return Ok(SymmetricEigen {
                values: eigen.values.slice(s![..count]).to_owned(),
                vectors: eigen.vectors.slice(s![.., ..count]).to_owned(),
            });
        }
        tried = limit.min(2 * tried);
    }
}

/// The leading `count` eigenpairs of a positive semi-definite matrix, by subspace iteration.
fn iterate_subspace(gram: &Array2<f64>, count: usize) -> Result<SymmetricEigen, Error> {
    let trace = gram.diag().sum();
    let mut generator = rand_pcg::Pcg64::seed_from_u64(0);
    // The spare vectors widen the gap that sets the rate of convergence.
    let shape = (gram.nrows(), count + count / 3 + 10);
    let mut basis = Array2::from_shape_simple_fn(shape, || generator.random_range(-1.0..1.0));
    let (mut held, mut sweeps) = (f64::NEG_INFINITY, 0);
    loop {
        basis = orthonormal(basis.view())?;
        let image = matmul(gram.view(), basis.view());
        let ritz = symmetric_eigen(matmul(basis.t(), image.view()).view())?;
        let values = ritz.values.slice(s![..count]);
        basis = matmul(basis.view(), ritz.vectors.view());
        sweeps += 1;
        if values.sum() - held <= SWEEP_TOLERANCE * trace || sweeps == MAX_SWEEPS {
            let vectors = basis.slice(s![.., ..count]).to_owned();
            return Ok(SymmetricEigen { values: values.to_owned(), vectors });
        }
        held = values.sum();
        basis = basis * SWEEP_SHIFT + matmul(image.view(), ritz.vectors.view()) / trace;
    }
}

/// An orthonormal basis of the columns, by two rounds of Cholesky QR. The first is shifted, so
/// that it passes on nearly dependent columns.
fn orthonormal(columns: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
    let width = columns.ncols();
    let mut basis = columns.to_owned();
    for shift in [1e-11, 0.0] {
        let mut products = matmul(basis.t(), basis.view());
        products.diag_mut().mapv_inplace(|square| square * (1.0 + shift));
        let mut inverse = Array2::zeros((width, width));
        invert_cholesky_factor(inverse.view_mut(), products.view_mut())?;
        basis = matmul(basis.view(), inverse.t());
    }
    Ok(basis)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::svd;
    use crate::testing::{assert_close, random};

    fn decaying(rows: usize, columns: usize, rank: usize, decay: f64) -> Array2<f64> {
        let scales = Array1::from_shape_fn(rank, |k| decay.powi(k as i32));
        (random(rows, rank, 1) * scales).dot(&random(rank, columns, 2)) + 3.0
    }

    #[test]
    fn agrees_with_the_singular_values() {
        for (rows, columns) in [(30, 8), (8, 30), (700, 450), (450, 700)] {
            let data = decaying(rows, columns, 200, 0.95);
            let pca = Pca::fit(data.view(), Keep::Components(5)).unwrap();
            let exact = svd((&data - data.mean_axis(Axis(0)).unwrap()).view()).unwrap();
            let variances = exact.values.pow2() / (rows - 1) as f64;
            assert_close(&(&pca.variances() / &variances.slice(s![..5])), &Array1::ones(5), 1e-5);
            assert!((pca.total_variance() / variances.sum() - 1.0).abs() < 1e-12);
            let cosines = pca.components().dot(&exact.vt.slice(s![..5, ..]).t());
            assert_close(&cosines.abs(), &Array2::eye(5), 1e-2);
        }
    }

    #[test]
    fn keeps_the_fewest_components_that_hold_a_share() {
        let data = decaying(1100, 1050, 300, 0.985);
        let pca = Pca::fit(data.view(), Keep::Variance(0.98)).unwrap();
        let shares = &pca.variances() / pca.total_variance();
        assert!(shares.len() > FIRST_GUESS);
        assert!(shares.sum() >= 0.98 && shares.slice(s![..-1]).sum() < 0.98);
        let capped = Pca::fit(data.view(), Keep::VarianceUpTo { share: 0.98, components: 7 });
        assert_eq!(capped.unwrap().variances().len(), 7);
    }

    #[test]
    fn stops_at_the_rank_and_reconstructs() {
        for (rows, columns) in [(20, 6), (6, 20), (500, 480)] {
            for scale in [1e-6, 1e6] {
                let data = decaying(rows, columns, 3, 0.1) * scale;
                let pca = Pca::fit(data.view(), Keep::Components(40)).unwrap();
                assert_eq!(pca.components().nrows(), 3);
                assert_close(
                    &pca.reconstruct(pca.project(data.view()).view()),
                    &data,
                    1e-7 * scale,
                );
            }
        }
    }

    #[test]
    fn rows_that_are_alike_have_no_components() {
        for shape in [(1, 4), (7, 3), (450, 450)] {
            let data = Array2::from_elem(shape, 0.1);
            let pca = Pca::fit(data.view(), Keep::Components(2)).unwrap();
            assert_eq!(pca.components().nrows(), 0);
            assert_eq!(pca.reconstruct(pca.project(data.view()).view()), data);
        }
    }
}
