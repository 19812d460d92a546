//! Cross-validation on the training samples.

use std::hash::Hash;

use affine_multiview::{Extent, Similarity};
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;
use shape_numerics::{Observer, Progress};

use crate::samples::{members, number_labels};
use crate::{Error, Method, Model, Options, Pose, Samples, folds};

/// One landmark in this many is hidden, to test the filling of gaps.
const HIDDEN_STRIDE: usize = 4;

/// An affine camera has this many degrees of freedom more than a similarity.
const EXTRA_FREEDOM: usize = 4;

/// A sample looks wrong at this many times the median error.
const SUSPECT_RATIO: f64 = 3.0;

/// An error below this share of the radius is no fault, whatever the median.
const LEAST_SUSPECT_ERROR: f64 = 1e-3;

/// Options of [`cross_validate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ValidationOptions {
    /// How to train. What it leaves open is decided once, from all samples.
    pub train: Options,
    /// How many folds, if there are that many groups. Default 5.
    pub folds: usize,
    pub(crate) groups: Option<Vec<usize>>,
}

impl Default for ValidationOptions {
    fn default() -> Self {
        Self { train: Options::default(), folds: 5, groups: None }
    }
}

impl ValidationOptions {
    /// Keeps the samples that have the same label in one fold, without tying their shapes.
    #[must_use]
    pub fn with_groups<Label: Hash + Eq>(self, labels: &[Label]) -> Self {
        Self { groups: Some(number_labels(labels)), ..self }
    }
}

/// RMS distances from the true landmarks, as shares of the sample's RMS radius.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Errors {
    /// Of all landmarks, when all are given.
    pub fit: f64,
    /// Of a quarter of the landmarks, when those are hidden. NaN if too few would remain.
    pub hidden: f64,
}

/// One sample, under the models that did not see it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeldOut {
    /// Its fold, from 0.
    pub fold: usize,
    /// The model's errors.
    pub model: Errors,
    /// Those of a flat model with as many degrees of freedom.
    pub flat: Errors,
    /// Those of the mean shape under a similarity.
    pub mean_shape: Errors,
    /// The landmark that the model misses most.
    pub worst_landmark: usize,
    /// Whether the sample is a mirror image of the usual ones.
    pub mirrored: bool,
}

/// The result of [`cross_validate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// The model of all samples, whose kind and modes the folds' models have.
    pub model: Model,
    /// Each sample's result, in the order given.
    pub samples: Vec<HeldOut>,
}

impl Validation {
    /// The mean over the samples of some of their errors, such as `|sample| sample.model`.
    pub fn mean(&self, errors: impl Fn(&HeldOut) -> Errors) -> Errors {
        let mean = |part: fn(Errors) -> f64| {
            let known: Vec<f64> = self
                .samples
                .iter()
                .map(|sample| part(errors(sample)))
                .filter(|error| !error.is_nan())
                .collect();
            known.iter().sum::<f64>() / known.len() as f64
        };
        Errors { fit: mean(|errors| errors.fit), hidden: mean(|errors| errors.hidden) }
    }

    /// The samples whose error is over three times the median, worst first.
    pub fn suspects(&self) -> Vec<usize> {
        let error = |sample: usize| self.samples[sample].model.fit;
        let mut order: Vec<usize> = (0..self.samples.len()).collect();
        order.sort_by(|&a, &b| error(b).total_cmp(&error(a)));
        let limit = order.get(order.len() / 2).map_or(0.0, |&median| SUSPECT_RATIO * error(median));
        order
            .into_iter()
            .take_while(|&sample| error(sample) > limit.max(LEAST_SUSPECT_ERROR))
            .collect()
    }
}

/// Tests each sample on a model of the other folds, beside two simple baselines. Named groups, tied
/// samples and near-duplicates stay in one fold.
///
/// # Errors
/// As for [`Model::fit_with_progress`], on all samples or on any fold's. Also
/// [`Error::TooFewFolds`].
pub fn cross_validate(
    samples: &Samples,
    options: &ValidationOptions,
    observer: Observer,
) -> Result<Validation, Error> {
    let model = Model::fit_with_progress(samples, &options.train, observer)?;
    let groups = options.groups.as_ref().unwrap_or(&samples.specimens);
    Error::check_count("group labels", samples.len(), groups.len())?;
    let fold_of = folds::assign(samples, &[groups, &samples.specimens], options.folds)?;
    let own = Options {
        method: Some(model.method()),
        modes: Some(model.modes()),
        ..options.train.clone()
    };
    let flat = Options {
        method: Some(Method::Flat),
        modes: Some(model.modes() + EXTRA_FREEDOM),
        ..own.clone()
    };

    let folds = members(&fold_of);
    let mut results = Vec::with_capacity(samples.len());
    for (fold, tested) in folds.iter().enumerate() {
        if observer(Progress::new("cross-validating", fold, folds.len())).is_break() {
            return Err(Error::Cancelled);
        }
        let (points, specimens) = samples.without(tested);
        let training = Samples::new(points.view()).with_specimens(&specimens);
        let model = Model::fit(&training, &own)?;
        let flat = if model.method() == Method::Flat {
            model.clone()
        } else {
            Model::fit(&training, &flat)?
        };
        let test = |&sample: &usize| {
            let result = hold_out(&model, &flat, samples.view(sample), sample, fold);
            Ok((sample, result.map_err(|error| error.in_sample(sample))?))
        };
        results.extend(tested.par_iter().map(test).collect::<Result<Vec<_>, Error>>()?);
    }
    results.sort_by_key(|&(sample, _)| sample);
    Ok(Validation { model, samples: results.into_iter().map(|(_, result)| result).collect() })
}

/// From the landmarks that are given to all of them.
type Predictor<'a> = &'a dyn Fn(ArrayView2<f64>) -> Result<Array2<f64>, Error>;

fn hold_out(
    model: &Model,
    flat: &Model,
    points: ArrayView2<f64>,
    sample: usize,
    fold: usize,
) -> Result<HeldOut, Error> {
    let radius = Extent::of(points)?.radius;
    let is_hidden = |landmark: usize| (landmark + sample).is_multiple_of(HIDDEN_STRIDE);
    let gapped =
        Array2::from_shape_fn(
            points.dim(),
            |at| if is_hidden(at.0) { f64::NAN } else { points[at] },
        );
    let misses = |found: &Array2<f64>| {
        let squares = (found - &points).pow2().sum_axis(Axis(1));
        squares.into_iter().enumerate().filter(|(_, square)| !square.is_nan())
    };
    let error = |found: Array2<f64>, counts: &dyn Fn(usize) -> bool| {
        let squares: Vec<f64> = misses(&found)
            .filter(|&(landmark, _)| counts(landmark))
            .map(|(_, square)| square)
            .collect();
        (squares.iter().sum::<f64>() / squares.len() as f64).sqrt() / radius
    };
    let errors = |predict: Predictor| {
        let hidden = predict(gapped.view()).map_or(f64::NAN, |found| error(found, &is_hidden));
        Ok::<_, Error>(Errors { fit: error(predict(points)?, &|_| true), hidden })
    };
    let mean = flat.draw(&vec![0.0; flat.modes()], &Pose::default())?;
    let fit = model.fit_sample(points)?;
    Ok(HeldOut {
        fold,
        model: errors(&|given| Ok(model.fit_sample(given)?.points))?,
        flat: errors(&|given| Ok(flat.fit_sample(given)?.points))?,
        mean_shape: errors(&|given| {
            Ok(Similarity::allowing_mirror(mean.view(), given)?.apply(mean.view()))
        })?,
        worst_landmark: misses(&fit.points)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0, |(landmark, _)| landmark),
        mirrored: fit.pose.is_mirrored(),
    })
}
