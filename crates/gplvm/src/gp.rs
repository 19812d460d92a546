//! A fitted Gaussian process.

use std::sync::OnceLock;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use shape_numerics::{Part, Store, invert_cholesky_factor, triangular_matmul_into};

use crate::expansion::Expansion;
use crate::kernel::square;
use crate::likelihood::{INDUCING_JITTER, Likelihood, Posterior, Setting};
use crate::{Error, Hyperparameters, Local, Training};

/// The least noise ratio at which a kernel matrix is factorised. It is enough for repeated rows.
pub(crate) const LEAST_NOISE_RATIO: f64 = 1e-10;
/// The least variance reported, as a share of the signal variance: below it lies round-off.
const LEAST_VARIANCE: f64 = 1e-14;

/// A Gaussian process with an RBF kernel, conditioned on data. All outputs share the kernel.
///
/// With `k` the covariances of a point with the training inputs, `K` those among the training
/// inputs (noise included) and `Y` the outputs less their mean `m`, the posterior has
///
/// - mean `m + kᵀ K⁻¹ Y`, in `O(n D)` time for `n` rows or inducing points and `D` outputs;
/// - variance `k(x, x) − kᵀ K⁻¹ k`, in `O(n²)` time. This is the function's own: add
///   [`Hyperparameters::noise`] for that of an observation.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(into = "crate::stored::StoredGp", try_from = "crate::stored::StoredGp")
)]
pub struct Gp {
    pub(crate) mean: Expansion,
    pub(crate) hyperparameters: Hyperparameters,
    /// See [`Posterior`]. If it is absent, as in a loaded model, it is computed when a variance is first asked for.
    pub(crate) explained: OnceLock<Array2<f64>>,
    pub(crate) restored: Option<Array2<f64>>,
    pub(crate) training: Option<Training>,
}

/// The posterior at several points.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The means: a row for each point and a column for each output.
    pub mean: Array2<f64>,
    /// The variance at each point, the same for every output, without the noise.
    pub variance: Array1<f64>,
}

impl Gp {
    /// Conditions on the likelihood's outputs. Without a `variance` the best one is taken.
    /// Also returns the cost there.
    pub(crate) fn condition(
        mut likelihood: Likelihood,
        mut setting: Setting<'_>,
        length_scales: &[f64],
        variance: Option<f64>,
    ) -> Result<(Self, f64), Error> {
        let noise_ratio = setting.noise_ratio;
        setting.noise_ratio = noise_ratio.max(LEAST_NOISE_RATIO);
        let factorised = likelihood.factorise(&setting)?;
        let variance = variance.unwrap_or_else(|| likelihood.best_variance(factorised));
        let hyperparameters = Hyperparameters::new(variance, length_scales, variance * noise_ratio);
        hyperparameters.check(setting.inputs.ncols())?;
        let (cost, offset) = (likelihood.cost(factorised, variance), likelihood.mean().clone());
        let Posterior { weights, explained, restored } = likelihood.into_posterior();
        let explained = explained.map(|factor| factor.as_standard_layout().into_owned());
        let centres = if restored.is_some() { setting.inducing } else { setting.inputs.to_owned() };
        let mean = Expansion::new(centres, setting.length_scales, weights, offset);
        Ok((
            Self {
                mean,
                hyperparameters,
                explained: explained.map_or_else(OnceLock::new, OnceLock::from),
                restored,
                training: None,
            },
            cost,
        ))
    }

    /// The posterior at one point, for when several of its quantities are wanted.
    ///
    /// # Errors
    /// Here and in every other prediction: if a point has the wrong length or is not finite.
    pub fn at(&self, point: ArrayView1<'_, f64>) -> Result<Local<'_>, Error> {
        self.mean.check_inputs(point.insert_axis(Axis(0)))?;
        Ok(Local::new(self, point))
    }

    /// [`Local::mean`] at one point.
    pub fn mean(&self, point: ArrayView1<'_, f64>) -> Result<Array1<f64>, Error> {
        Ok(self.at(point)?.mean())
    }

    /// [`Local::variance`] at one point.
    pub fn variance(&self, point: ArrayView1<'_, f64>) -> Result<f64, Error> {
        Ok(self.at(point)?.variance())
    }

    /// [`Local::mean_jacobian`] at one point.
    pub fn mean_jacobian(&self, point: ArrayView1<'_, f64>) -> Result<Array2<f64>, Error> {
        Ok(self.at(point)?.mean_jacobian())
    }

    /// The gradient of the variance at one point.
    pub fn variance_gradient(&self, point: ArrayView1<'_, f64>) -> Result<Array1<f64>, Error> {
        Ok(self.at(point)?.variance_with_gradient().1)
    }

    /// The mean and variance at each row of `inputs`.
    pub fn predict(&self, inputs: ArrayView2<'_, f64>) -> Result<Prediction, Error> {
        self.mean.check_inputs(inputs)?;
        let factors: Vec<_> = self.variance_factors().collect();
        let (mean, shares) = self.mean.values_and(inputs, |correlations| {
            let mut shares = Array1::ones(correlations.nrows());
            let mut rotated = Array2::zeros(correlations.dim());
            for (sign, factor) in &factors {
                let (out, left) =
                    ((rotated.view_mut(), Part::Full), (correlations.view(), Part::Full));
                triangular_matmul_into(out, left, (factor.t(), Part::Upper), 1.0, Store::Replace);
                shares.scaled_add(*sign, &rotated.map_axis(Axis(1), |row| row.dot(&row)));
            }
            shares
        });
        let variance =
            shares.into_iter().flatten().map(|share| self.variance_from(share)).collect();
        Ok(Prediction { mean, variance })
    }

    /// The mean alone at each row of `inputs`, which is much quicker than [`predict`](Self::predict).
    pub fn predict_mean(&self, inputs: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        self.mean.check_inputs(inputs)?;
        Ok(self.mean.values(inputs))
    }

    /// The kernel's parameters.
    pub fn hyperparameters(&self) -> &Hyperparameters {
        &self.hyperparameters
    }

    /// The variance added to the noise so that the kernel matrix can be factorised: what brings
    /// it to 1e-10 of the signal variance, and so usually 0.
    pub fn jitter(&self) -> f64 {
        (LEAST_NOISE_RATIO * self.hyperparameters.variance - self.hyperparameters.noise).max(0.0)
    }

    /// The training inputs, or the inducing points if there are any.
    pub fn centres(&self) -> ArrayView2<'_, f64> {
        self.mean.centres.view()
    }

    /// The length of an input.
    pub fn input_dimensions(&self) -> usize {
        self.mean.centres.ncols()
    }

    /// The length of an output.
    pub fn output_dimensions(&self) -> usize {
        self.mean.offset.len()
    }

    /// How the search for hyperparameters went. `None` if they were given, and for a process
    /// that was loaded or is part of a latent space.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// Signs and row-major lower triangles `F` such that the variance is `s (1 + Σ sign ‖F c‖²)`.
    pub(crate) fn variance_factors(&self) -> impl Iterator<Item = (f64, &Array2<f64>)> {
        // No lock is held while factorising: rayon could run another user of it on this thread.
        let explained = self.explained.get().unwrap_or_else(|| {
            let computed = self.factorise_centres();
            self.explained.get_or_init(|| computed)
        });
        [(-1.0, explained)].into_iter().chain(self.restored.iter().map(|restored| (1.0, restored)))
    }

    pub(crate) fn variance_from(&self, share: f64) -> f64 {
        self.hyperparameters.variance * share.max(LEAST_VARIANCE)
    }

    fn factorise_centres(&self) -> Array2<f64> {
        let size = self.mean.points.len();
        let (mut kernel, mut factor) = (square(size), Array2::zeros((size, size)));
        let mut added = match self.restored {
            Some(_) => INDUCING_JITTER,
            None => self.hyperparameters.noise_ratio().max(LEAST_NOISE_RATIO),
        };
        // The noise keeps this matrix positive definite. If a stored model was altered, the loop still ends:
        // correlations lie in [0, 1], so a large enough diagonal dominates.
        loop {
            self.mean.points.fill_lower(&mut kernel, added);
            if invert_cholesky_factor(factor.view_mut(), kernel.view_mut()).is_ok() {
                return factor;
            }
            added *= 10.0;
        }
    }
}
