use std::collections::HashMap;
use std::hash::Hash;

use ndarray::{Array2, ArrayView2, ArrayView3, Axis, CowArray, Ix3};

use crate::Error;

/// Training data: the landmarks of each sample, and which samples show one specimen.
#[derive(Clone, Debug)]
pub struct Samples<'a> {
    pub(crate) points: ArrayView3<'a, f64>,
    /// The specimen of each sample, numbered in order of appearance.
    pub(crate) specimens: Vec<usize>,
}

impl<'a> Samples<'a> {
    /// Takes `[sample, landmark, xy]`. A landmark with a NaN is missing.
    pub fn new(points: ArrayView3<'a, f64>) -> Self {
        Self { points, specimens: (0..points.len_of(Axis(0))).collect() }
    }

    /// Ties together the samples that have the same label: they show one shape, in any views.
    #[must_use]
    pub fn with_specimens<Label: Hash + Eq>(self, labels: &[Label]) -> Self {
        Self { specimens: number_labels(labels), ..self }
    }

    pub(crate) fn len(&self) -> usize {
        self.points.len_of(Axis(0))
    }

    pub(crate) fn view(&self, sample: usize) -> ArrayView2<'_, f64> {
        self.points.index_axis(Axis(0), sample)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        Error::check_count("specimen labels", self.len(), self.specimens.len())?;
        if self.len() < 2 {
            Err(Error::TooFewSamples { found: self.len(), needed: 2 })
        } else {
            Ok(())
        }
    }

    /// The points and specimens of all samples but those in a sorted list.
    pub(crate) fn without(&self, left_out: &[usize]) -> (CowArray<'_, f64, Ix3>, Vec<usize>) {
        let kept: Vec<usize> =
            (0..self.len()).filter(|sample| left_out.binary_search(sample).is_err()).collect();
        let points = if left_out.is_empty() {
            self.points.view().into()
        } else {
            self.points.select(Axis(0), &kept).into()
        };
        (points, kept.iter().map(|&sample| self.specimens[sample]).collect())
    }

    /// The samples of each specimen.
    pub(crate) fn groups(&self) -> Vec<Vec<usize>> {
        members(&self.specimens)
    }
}

/// Replaces labels by numbers from 0, in order of appearance.
pub(crate) fn number_labels<Label: Hash + Eq>(labels: &[Label]) -> Vec<usize> {
    let mut numbers = HashMap::new();
    let mut number = |label| {
        let next = numbers.len();
        *numbers.entry(label).or_insert(next)
    };
    labels.iter().map(&mut number).collect()
}

/// The positions that hold each number.
pub(crate) fn members(numbers: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); numbers.iter().max().map_or(0, |last| last + 1)];
    numbers.iter().enumerate().for_each(|(position, &number)| groups[number].push(position));
    groups
}

/// The mean of each group of rows.
pub(crate) fn group_means(rows: ArrayView2<f64>, groups: &[Vec<usize>]) -> Array2<f64> {
    let mut means = Array2::zeros((groups.len(), rows.ncols()));
    for (mut mean, group) in means.outer_iter_mut().zip(groups) {
        group.iter().for_each(|&row| mean.scaled_add(1.0 / group.len() as f64, &rows.row(row)));
    }
    means
}

/// At most `most` distinct positions, spread over `0..count`. An irrational jitter keeps them out of
/// step with any cycle in the data, such as a rig's cameras in turn.
pub(crate) fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |i| {
        let (start, end) = (i * count / taken, (i + 1) * count / taken);
        start + ((i as f64 * std::f64::consts::SQRT_2).fract() * (end - start) as f64) as usize
    })
}
