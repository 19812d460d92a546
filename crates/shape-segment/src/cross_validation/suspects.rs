//! The training samples that the others cannot explain.

use super::trial::Trial;
use crate::{ColumnKind, ParameterColumn};

/// A shape is suspect if its misfit is this many robust standard deviations above the median.
const SHAPE_DEVIATIONS: f64 = 4.0;
/// A value is suspect if even its best hypothesis is this many times as far off as nine in ten are.
const VALUE_RATIO: f64 = 4.0;
/// A label is suspect only in a category that is otherwise wrong no more often than this.
const LABEL_ERROR_RATE: f64 = 0.05;

/// A training sample that looks wrong.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// Which mask it is.
    pub index: usize,
    /// The overlap of the model's own shape with it, when it was held out.
    pub overlap: f64,
    /// Whether that is far below the others'.
    pub odd_shape: bool,
    /// The parameters whose recorded value is far from every hypothesis, and from the nearest mask's.
    pub odd_parameters: Vec<String>,
}

pub(super) fn among(trials: &[Trial], columns: &[ParameterColumn]) -> Vec<Suspect> {
    /// The standard deviation of a normal variable, over its median absolute deviation.
    const NORMAL_SPREAD: f64 = 1.4826;
    /// Overlaps closer together than this differ by their pixels alone.
    const LEAST_SPREAD: f64 = 0.02;
    let overlaps = || trials.iter().map(|trial| trial.own_shape.model);
    let usual = quantile(overlaps(), 0.5);
    let spread = NORMAL_SPREAD * quantile(overlaps().map(|overlap| (overlap - usual).abs()), 0.5);
    let least_overlap = usual - SHAPE_DEVIATIONS * spread.max(LEAST_SPREAD);

    let limit = |(index, column): (usize, &ParameterColumn)| {
        let errors = trials.iter().map(|trial| trial.errors[index].model);
        match column.kind {
            ColumnKind::Category => quantile(errors, 1.0 - LABEL_ERROR_RATE),
            // An error smaller than that of guessing the mean marks no slip.
            _ => (VALUE_RATIO * quantile(errors, 0.9))
                .max(quantile(trials.iter().map(|trial| trial.errors[index].mean), 0.5)),
        }
    };
    let limits: Vec<_> = columns.iter().enumerate().map(limit).collect();
    let judge = |trial: &Trial| {
        // The nearest mask must disagree too, or the fault may be the search's.
        let error = |index: usize| trial.least_errors[index].min(trial.errors[index].nearest);
        let odd = (0..columns.len()).filter(|&index| error(index) > limits[index]);
        Suspect {
            index: trial.sample,
            overlap: trial.own_shape.model,
            odd_shape: trial.own_shape.model < least_overlap,
            odd_parameters: odd.map(|index| columns[index].name.clone()).collect(),
        }
    };
    let mut suspects: Vec<_> = trials
        .iter()
        .map(judge)
        .filter(|one| one.odd_shape || !one.odd_parameters.is_empty())
        .collect();
    suspects.sort_by(|a, b| a.overlap.total_cmp(&b.overlap));
    suspects
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    values
        .get((share * values.len().saturating_sub(1) as f64) as usize)
        .copied()
        .unwrap_or(f64::NAN)
}
