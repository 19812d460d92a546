//! The negative log marginal likelihood of one set of outputs, and its gradient.
//!
//! The covariance is written `s (C + ρ I)`: a signal variance, correlations and a noise ratio. For
//! `n` rows of `D` outputs the cost is `½ (D ln det (C + ρ I) + tr Yᵀ (C + ρ I)⁻¹ Y / s + n D ln 2πs)`,
//! so the best `s` has a closed form and is never left to the optimiser.

mod exact;
mod low_rank;
mod sparse;

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, ArrayView2, Axis};

use self::exact::Exact;
pub(crate) use self::sparse::INDUCING_JITTER;
use self::sparse::Sparse;
use crate::error::{check_data, check_size, check_values};
use crate::hyperparameters::{per_dimension, tie_slopes};
use crate::kernel::Points;
use crate::rows::{centre, sum_of_squares};
use crate::{Error, Hyperparameters};

/// The most rows of an exact model, and the most inducing points. A kernel matrix of this size
/// takes 800 MB, and training needs two to four.
pub const MAX_EXACT_ROWS: usize = 10_000;

/// The negative log marginal likelihood of fixed outputs, as a function of the inputs and the
/// hyperparameters: the objective of both regression and the GP-LVM, for use with an optimiser or
/// sampler of your own. It keeps its buffers between evaluations.
#[derive(Debug, Clone)]
pub struct Likelihood {
    mean: Array1<f64>,
    centred: Array2<f64>,
    sum_of_squares: f64,
    method: Method,
}

#[derive(Debug, Clone)]
enum Method {
    Exact(Exact),
    Sparse(Sparse),
}

/// The value and gradient of a [`Likelihood`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The negative log marginal likelihood.
    pub cost: f64,
    /// Its gradient in the inputs.
    pub inputs: Array2<f64>,
    /// Its slope in the logarithm of the signal variance.
    pub log_variance: f64,
    /// Its slopes in the logarithms of the length scales.
    pub log_length_scales: Vec<f64>,
    /// Its slope in the logarithm of the noise.
    pub log_noise: f64,
}

/// Everything that the likelihood depends on but the signal variance.
#[derive(Debug)]
pub(crate) struct Setting<'a> {
    pub(crate) inputs: ArrayView2<'a, f64>,
    /// No rows in an exact model.
    pub(crate) inducing: Array2<f64>,
    pub(crate) length_scales: Array1<f64>,
    pub(crate) noise_ratio: f64,
}

/// The two parts of the cost that need a factorisation.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Factorised {
    /// `ln det (C + ρ I)`, or its bound.
    complexity: f64,
    /// `tr Yᵀ (C + ρ I)⁻¹ Y`.
    misfit: f64,
}

/// The gradient of the cost at a fixed signal variance.
#[derive(Debug)]
pub(crate) struct Slopes {
    pub(crate) inputs: Array2<f64>,
    pub(crate) inducing: Array2<f64>,
    pub(crate) log_length_scales: Array1<f64>,
    pub(crate) log_noise_ratio: f64,
}

/// The gradient as the methods give it: in the layout and units of [`Points`].
struct ScaledSlopes {
    inputs: Array2<f64>,
    inducing: Array2<f64>,
    log_noise_ratio: f64,
}

/// What prediction needs: the mean is `cᵀ weights` and the variance
/// `s (1 − ‖explained c‖² + ‖restored c‖²)`, for the correlations `c` with the kernel's centres.
pub(crate) struct Posterior {
    pub(crate) weights: Array2<f64>,
    /// `None` if the likelihood had no need of it.
    pub(crate) explained: Option<Array2<f64>>,
    pub(crate) restored: Option<Array2<f64>>,
}

impl Likelihood {
    /// Prepares for `outputs`, one sample a row, about their column means.
    ///
    /// # Errors
    /// If the outputs are empty or not finite, or have more than [`MAX_EXACT_ROWS`] rows.
    pub fn new(outputs: ArrayView2<'_, f64>) -> Result<Self, Error> {
        check_data("outputs", outputs)?;
        Self::with_inducing(outputs, 0)
    }

    /// The cost and its gradient.
    ///
    /// # Errors
    /// If the arguments are out of range or of the wrong size, or the kernel matrix is singular.
    pub fn evaluate(
        &mut self,
        inputs: ArrayView2<'_, f64>,
        hyperparameters: &Hyperparameters,
    ) -> Result<Evaluation, Error> {
        check_size("rows of inputs", self.centred.nrows(), inputs.nrows())?;
        check_values("inputs", inputs)?;
        hyperparameters.check(inputs.ncols())?;
        let Hyperparameters { variance, length_scales, .. } = hyperparameters;
        let setting = Setting {
            inputs,
            inducing: Array2::zeros((0, inputs.ncols())),
            length_scales: per_dimension(length_scales, inputs.ncols()),
            noise_ratio: hyperparameters.noise_ratio(),
        };
        let factorised = self.factorise(&setting)?;
        let slopes = self.slopes(&setting, *variance);
        let at_fixed_ratio = 0.5 * (self.centred.len() as f64 - factorised.misfit / variance);
        Ok(Evaluation {
            cost: self.cost(factorised, *variance),
            inputs: slopes.inputs,
            log_variance: at_fixed_ratio - slopes.log_noise_ratio,
            log_length_scales: tie_slopes(slopes.log_length_scales, length_scales.len()),
            log_noise: slopes.log_noise_ratio,
        })
    }

    /// Prepares checked outputs for so many inducing points, or for the exact likelihood if none.
    pub(crate) fn with_inducing(
        outputs: ArrayView2<'_, f64>,
        inducing: usize,
    ) -> Result<Self, Error> {
        let size = if inducing == 0 { outputs.nrows() } else { inducing };
        if size > MAX_EXACT_ROWS {
            return Err(Error::TooManyRows(size));
        }
        let (mean, centred) = centre(outputs);
        let method = match inducing {
            0 => Method::Exact(Exact::new(&centred)),
            _ => Method::Sparse(Sparse::default()),
        };
        Ok(Self { mean, sum_of_squares: sum_of_squares(&centred), centred, method })
    }

    pub(crate) fn mean(&self) -> &Array1<f64> {
        &self.mean
    }

    pub(crate) fn outputs(&self) -> usize {
        self.centred.ncols()
    }

    pub(crate) fn is_constant(&self) -> bool {
        !self.sum_of_squares.is_normal()
    }

    pub(crate) fn factorise(&mut self, setting: &Setting<'_>) -> Result<Factorised, Error> {
        Ok(match &mut self.method {
            Method::Exact(exact) => exact.factorise(setting)?,
            Method::Sparse(sparse) => {
                sparse.factorise(setting, &self.centred, self.sum_of_squares)?
            }
        })
    }

    /// The signal variance of least cost. It stays positive for constant outputs.
    pub(crate) fn best_variance(&self, factorised: Factorised) -> f64 {
        const OF_A_CONSTANT: f64 = f64::EPSILON * f64::EPSILON;
        if self.is_constant() {
            OF_A_CONSTANT
        } else {
            factorised.misfit / self.centred.len() as f64
        }
    }

    pub(crate) fn cost(&self, factorised: Factorised, variance: f64) -> f64 {
        let normaliser = self.centred.len() as f64 * (TAU * variance).ln();
        0.5 * (self.outputs() as f64 * factorised.complexity
            + factorised.misfit / variance
            + normaliser)
    }

    /// The cost of calling the outputs pure noise. A cost less this is the same in any units.
    pub(crate) fn cost_as_noise(&self) -> f64 {
        let as_noise = Factorised { complexity: 0.0, misfit: self.sum_of_squares };
        self.cost(as_noise, self.best_variance(as_noise))
    }

    /// The gradient at the setting last factorised. It uses up the factorisation.
    pub(crate) fn slopes(&mut self, setting: &Setting<'_>, variance: f64) -> Slopes {
        let scaled = match &mut self.method {
            Method::Exact(exact) => exact.slopes(setting, self.centred.ncols(), variance),
            Method::Sparse(sparse) => sparse.slopes(setting, &self.centred, variance),
        };
        let inputs = scaled.inputs.reversed_axes() / &setting.length_scales;
        let inducing = scaled.inducing.reversed_axes() / &setting.length_scales;
        // Stretching a length scale is the same as shrinking every point along it.
        let stretch = (&inputs * &setting.inputs).sum_axis(Axis(0))
            + (&inducing * &setting.inducing).sum_axis(Axis(0));
        Slopes {
            inputs,
            inducing,
            log_length_scales: -stretch,
            log_noise_ratio: scaled.log_noise_ratio,
        }
    }

    /// The posterior at the setting last factorised.
    pub(crate) fn into_posterior(self) -> Posterior {
        match self.method {
            Method::Exact(exact) => exact.into_posterior(&self.centred),
            Method::Sparse(sparse) => sparse.into_posterior(),
        }
    }
}

impl Setting<'_> {
    fn points(&self, rows: ArrayView2<'_, f64>) -> Points {
        Points::new(rows, &self.length_scales)
    }
}
