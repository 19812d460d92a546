//! How well a model trained on these examples does on ones that it has not seen.

mod folds;
mod suspects;
mod thumbnail;
mod trial;

use levelset_dct::Pose;
use rayon::prelude::*;
use shape_numerics::{Observer, Progress};

use self::folds::Folds;
pub use self::suspects::Suspect;
use self::thumbnail::{RADIUS, Thumbnail};
use self::trial::{Fold, Trial};
use crate::{ColumnKind, Error, Examples, Model, SearchOptions, TrainOptions};

/// How to cross-validate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrossValidationOptions {
    /// The number of folds, at least 2. Default 5.
    pub folds: usize,
    /// A number for each mask. Masks that share one, such as those of one animal, stay in one fold.
    /// Near-duplicates, neighbouring frames and the views of one solid do so in any case.
    pub groups: Option<Vec<usize>>,
    /// How each fold's model is trained.
    pub train: TrainOptions,
    /// How it is searched.
    pub search: SearchOptions,
}

impl Default for CrossValidationOptions {
    fn default() -> Self {
        Self {
            folds: 5,
            groups: None,
            train: TrainOptions::default(),
            search: SearchOptions::default(),
        }
    }
}

/// A mean over the held-out samples, for the model and for two simple baselines.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// The model's.
    pub model: f64,
    /// That of the training mask that matches best, and its parameters. NaN for photos.
    pub nearest: f64,
    /// That of the mean training shape, the mean parameter or the commonest label.
    pub mean: f64,
}

/// How well one parameter is recovered from a clean mask.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterScore {
    /// The column's name.
    pub name: String,
    /// How the first fold took it.
    pub kind: ColumnKind,
    /// The mean absolute error, or for a category the share of wrong labels.
    pub error: Score,
}

/// The result of [`cross_validate`]. Overlaps are intersection over union with the true mask.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrossValidation {
    /// The fold in which each mask was held out.
    pub fold_of_mask: Vec<usize>,
    /// The number of groups that were dealt into the folds.
    pub groups: usize,
    /// The overlap of the model's own shape, fitted to the whole mask.
    pub own_shape: Score,
    /// The overlap of the completed mask, when a quarter of the object is hidden. The baselines
    /// are given the true centre and size.
    pub completed: Score,
    /// The overlap of the mask found in the photo from a loose box, if there are photos.
    pub from_photo: Option<Score>,
    /// Each learned parameter's error.
    pub parameters: Vec<ParameterScore>,
    /// The samples that look wrong, the worst first.
    pub suspects: Vec<Suspect>,
}

/// Trains a model without each fold in turn, and tests it on that fold.
///
/// # Errors
/// As for [`Model::fit`], or there are too few groups for two folds.
pub fn cross_validate(
    examples: &Examples<'_>,
    options: &CrossValidationOptions,
    observer: Observer<'_>,
) -> Result<CrossValidation, Error> {
    let known = Known::of(examples)?;
    let samples = examples.masks.len();
    if options.groups.as_ref().is_some_and(|groups| groups.len() != samples) {
        return Err(Error::Option("there must be one group for each mask"));
    }
    let named =
        options.groups.as_deref().into_iter().chain(examples.solids.map(|(_, of_mask)| of_mask));
    let folds = Folds::deal(&known.thumbnails, &Vec::from_iter(named), options.folds.max(1));
    if folds.count < 2 {
        return Err(Error::Option(
            "cross-validation needs at least two folds, and two groups to put in them",
        ));
    }
    let (mut trials, mut columns) = (Vec::new(), None);
    for index in 0..folds.count {
        let report = |_| observer(Progress::new("training and testing folds", index, folds.count));
        let (trained, tested) = folds.split(index);
        let model = fit_on(examples, &trained, &options.train, &report)?;
        let columns = columns.get_or_insert_with(|| model.parameter_columns().to_vec());
        let fold = Fold::new(&known, &model, &trained, columns, &options.search);
        trials.extend(
            tested.par_iter().map(|&sample| fold.test(sample)).collect::<Result<Vec<_>, _>>()?,
        );
    }
    let columns = columns.unwrap_or_default();
    let parameters = columns.iter().enumerate().map(|(index, column)| ParameterScore {
        name: column.name.clone(),
        kind: column.kind,
        error: mean(&trials, |trial| trial.errors[index]),
    });
    Ok(CrossValidation {
        own_shape: mean(&trials, |trial| trial.own_shape),
        completed: mean(&trials, |trial| trial.completed),
        from_photo: examples.photos.map(|_| mean(&trials, |trial| trial.from_photo)),
        parameters: parameters.collect(),
        suspects: suspects::among(&trials, &columns),
        groups: folds.groups,
        fold_of_mask: folds.of_sample,
    })
}

/// The examples, and what is worked out once about each.
struct Known<'a> {
    examples: &'a Examples<'a>,
    poses: Vec<Pose>,
    thumbnails: Vec<Thumbnail>,
}

impl<'a> Known<'a> {
    fn of(examples: &'a Examples<'a>) -> Result<Self, Error> {
        examples.check()?;
        let describe = |(index, mask): (usize, &ndarray::Array2<bool>)| {
            let pose = Pose::of_mask(mask.view(), RADIUS)
                .map_err(|cause| Error::in_example(index, cause))?;
            Ok((pose, Thumbnail::of(mask.view(), &pose)))
        };
        let (poses, thumbnails) =
            examples.masks.par_iter().enumerate().map(describe).collect::<Result<_, Error>>()?;
        Ok(Self { examples, poses, thumbnails })
    }
}

/// A model of some of the examples. Solids are left out, since no score is about them.
fn fit_on(
    examples: &Examples<'_>,
    rows: &[usize],
    options: &TrainOptions,
    observer: Observer<'_>,
) -> Result<Model, Error> {
    fn pick<T: Clone>(all: &[T], rows: &[usize]) -> Vec<T> {
        rows.iter().map(|&row| all[row].clone()).collect()
    }
    let masks = pick(examples.masks, rows);
    let photos = examples.photos.map(|photos| pick(photos, rows));
    let parameters = examples.parameters.map(|table| table.select(rows));
    let some = Examples {
        photos: photos.as_deref(),
        parameters: parameters.as_ref(),
        ..Examples::new(&masks)
    };
    let align = options.align.or(examples.solids.map(|_| false));
    Model::fit_with_progress(&some, &TrainOptions { align, ..options.clone() }, observer).map_err(
        |error| match error.example() {
            Some((index, cause)) => Error::in_example(rows[index], cause.clone()),
            None => error,
        },
    )
}

/// NaN marks a figure that a trial does not have.
fn mean(trials: &[Trial], score: impl Fn(&Trial) -> Score) -> Score {
    let mean = |part: fn(Score) -> f64| {
        let values: Vec<_> =
            trials.iter().map(&score).map(part).filter(|value| !value.is_nan()).collect();
        values.iter().sum::<f64>() / values.len() as f64
    };
    Score {
        model: mean(|score| score.model),
        nearest: mean(|score| score.nearest),
        mean: mean(|score| score.mean),
    }
}
