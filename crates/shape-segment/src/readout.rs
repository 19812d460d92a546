//! From a finished silhouette to its parameters, one explanation at a time.
//!
//! One regression over all examples would average the explanations of an ambiguous outline. Each
//! explanation therefore has an anchor, a training example that looks alike, and its own small
//! Gaussian process over the examples whose parameters are near the anchor's.

use gplvm::{Gp, GpOptions, Hyperparameters};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

use crate::Error;
use crate::hold_out::HoldOut;

/// The most examples in one regression.
const NEIGHBOURHOOD: usize = 150;

/// Held-out examples on which settings are compared.
const PROBES: usize = 128;

/// Explanations differ if their squared distance is this share of the parameters' variance.
const DISTINCT: f32 = 0.03;

/// Anchors are always chosen with whitened scores, which carries over best to a new specimen. Held-out
/// examples cannot show that, since they helped to choose the components.
const ANCHOR_WHITENING: f32 = 0.7;

/// Added to each score's variance before whitening, so that the last ones stay small.
const WHITENING_FLOOR: f32 = 0.002;

/// The process's length scale, where the examples have a total variance of 1.
const LENGTH_SCALE: f64 = 1.4;

/// The process's noise for a mask of which part is guessed.
const GUESS_NOISE: f64 = 0.06;

/// A setting is changed only if that leaves less than this share of the error.
const CLEAR_GAIN: f32 = 0.98;

#[derive(Debug, Clone, Copy)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Settings {
    /// Scores are divided by their standard deviation to this power, which brings out small parts.
    pub whitening: f32,
    /// How far a neighbourhood reaches from its anchor, as a squared distance over the parameters'
    /// variance. At 0 the answer is the anchor's own, which suits parameters that take few values.
    pub reach: f32,
    /// The process's noise over its signal.
    pub noise: f64,
}

#[derive(Debug, Clone)]
pub(crate) struct Readout {
    /// Each example's parameters and solid scores, centred, with a mean variance of about 1.
    pub targets: Array2<f32>,
    pub settings: Settings,
    /// The RMS error of each column on held-out examples that had the right explanation.
    pub errors: Array1<f32>,
    /// The median distance from a held-out example to its anchor.
    pub usual_distance: f32,
    /// For choosing anchors, and for the regression.
    likeness: Metric,
    inputs: Metric,
}

/// What each score is multiplied by, and the examples' scores after that, with a total variance of 1.
#[derive(Debug, Clone)]
struct Metric {
    scales: Array1<f32>,
    examples: Array2<f32>,
}

impl Metric {
    fn new(scores: ArrayView2<'_, f32>, whitening: f32) -> Self {
        let variances = scores.var_axis(Axis(0), 0.0) + 1e-12;
        let scales = (&variances + WHITENING_FLOOR).powf(-whitening / 2.0);
        let scales = &scales / (&scales * &scales * variances).sum().sqrt();
        Self { examples: &scores * &scales, scales }
    }
}

/// One explanation's parameters.
pub(crate) struct Reading {
    pub mean: Array1<f32>,
    pub sd: Array1<f32>,
}

impl Readout {
    pub(crate) fn new(
        scores: ArrayView2<'_, f32>,
        targets: Array2<f32>,
        settings: Settings,
    ) -> Self {
        let [likeness, inputs] =
            [ANCHOR_WHITENING, settings.whitening].map(|whitening| Metric::new(scores, whitening));
        Self {
            errors: Array1::zeros(targets.ncols()),
            likeness,
            inputs,
            targets,
            settings,
            usual_distance: 1.0,
        }
    }

    /// Chooses the settings that best predict held-out examples.
    pub(crate) fn fit(
        scores: ArrayView2<'_, f32>,
        targets: Array2<f32>,
        hold_out: &HoldOut<'_>,
    ) -> Result<Self, Error> {
        let test = |settings| Self::new(scores, targets.clone(), settings).tested(scores, hold_out);
        let mut best = test(Settings { whitening: ANCHOR_WHITENING, reach: 0.0, noise: 1e-2 })?;
        let changes: [fn(&mut Settings); 6] = [
            |s| s.reach = 0.3,
            |s| s.reach = 0.6,
            |s| s.reach = 1.2,
            |s| s.whitening = 0.35,
            |s| s.whitening = 0.0,
            |s| s.noise = 2e-3,
        ];
        for change in changes {
            let mut settings = best.1.settings;
            change(&mut settings);
            let other = test(settings)?;
            if other.0 < best.0 * CLEAR_GAIN {
                best = other;
            }
        }
        Ok(best.1)
    }

    /// The mean error on held-out examples, and this readout with its errors measured.
    fn tested(
        mut self,
        scores: ArrayView2<'_, f32>,
        hold_out: &HoldOut<'_>,
    ) -> Result<(f32, Self), Error> {
        let tested = hold_out.probes(PROBES).into_par_iter().map(|probe| {
            let mut distances = self.distances(scores.row(probe));
            distances
                .iter_mut()
                .zip(hold_out.allowed(probe))
                .filter(|(_, allowed)| !allowed)
                .for_each(|(d, _)| *d = f32::INFINITY);
            let anchor = least(&distances);
            let error = self.regress(scores.row(probe), &distances, anchor, self.settings.noise)?
                - self.targets.row(probe);
            Ok((error.pow2(), distances[anchor]))
        });
        let (mut squares, mut distances): (Vec<Array1<f32>>, Vec<f32>) =
            tested.collect::<Result<_, Error>>()?;
        let mean_error =
            squares.iter().map(|squares| squares.sum().sqrt()).sum::<f32>() / squares.len() as f32;
        distances.sort_by(f32::total_cmp);
        self.usual_distance = distances[distances.len() / 2].max(1e-6);
        // The worst tenth mostly took another explanation, which a lower rank reports.
        squares.sort_by(|a, b| a.sum().total_cmp(&b.sum()));
        squares.truncate(squares.len() - squares.len() / 10);
        self.errors = (squares.iter().fold(Array1::zeros(self.errors.len()), |sum, row| sum + row)
            / squares.len() as f32)
            .sqrt();
        Ok((mean_error, self))
    }

    /// The squared distance from a shape to each example's.
    pub(crate) fn distances(&self, scores: ArrayView1<'_, f32>) -> Vec<f32> {
        squared_distances(self.likeness.examples.view(), (&scores * &self.likeness.scales).view())
    }

    /// The squared distance from these parameters to each example's, over their variance.
    pub(crate) fn gaps(&self, from: ArrayView1<'_, f32>) -> Vec<f32> {
        let columns = self.targets.ncols() as f32;
        squared_distances(self.targets.view(), from).into_iter().map(|gap| gap / columns).collect()
    }

    /// Whether two sets of parameters are different explanations: farther apart than the usual error.
    pub(crate) fn differ(&self, a: ArrayView1<'_, f32>, b: ArrayView1<'_, f32>) -> bool {
        (&a - &b).pow2().sum() > (DISTINCT * a.len() as f32).max(self.errors.dot(&self.errors))
    }

    /// The parameters of a shape under the explanation that `anchor` stands for.
    pub(crate) fn read(
        &self,
        scores: ArrayView1<'_, f32>,
        anchor: usize,
        is_guessed: bool,
    ) -> Result<Reading, Error> {
        let noise = if is_guessed { GUESS_NOISE } else { self.settings.noise };
        let distances = self.distances(scores);
        let strangeness = (distances[anchor] / self.usual_distance).max(0.5).sqrt();
        Ok(Reading {
            mean: self.regress(scores, &distances, anchor, noise)?,
            sd: &self.errors * strangeness,
        })
    }

    fn regress(
        &self,
        scores: ArrayView1<'_, f32>,
        distances: &[f32],
        anchor: usize,
        noise: f64,
    ) -> Result<Array1<f32>, Error> {
        let gaps = self.gaps(self.targets.row(anchor));
        let is_near = |&example: &usize| {
            gaps[example] < self.settings.reach && distances[example].is_finite()
        };
        let mut near: Vec<usize> = (0..gaps.len()).filter(is_near).collect();
        if near.len() < 2 {
            return Ok(self.targets.row(anchor).to_owned());
        }
        near.sort_by(|&a, &b| (distances[a] + gaps[a]).total_cmp(&(distances[b] + gaps[b])));
        near.truncate(NEIGHBOURHOOD);
        let [inputs, outputs] = [&self.inputs.examples, &self.targets]
            .map(|rows| rows.select(Axis(0), &near).mapv(f64::from));
        let mut options = GpOptions::default();
        options.hyperparameters = Some(Hyperparameters::new(1.0, &[LENGTH_SCALE], noise));
        let process = Gp::fit(inputs.view(), outputs.view(), &options)?;
        Ok(process
            .mean((&scores * &self.inputs.scales).mapv(f64::from).view())?
            .mapv(|value| value as f32))
    }
}

pub(crate) fn squared_distances(rows: ArrayView2<'_, f32>, from: ArrayView1<'_, f32>) -> Vec<f32> {
    let own = from.dot(&from);
    rows.outer_iter().map(|row| (row.dot(&row) - 2.0 * row.dot(&from) + own).max(0.0)).collect()
}

/// The index of the least value, or 0 if there is none.
pub(crate) fn least(values: &[f32]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
