//! From the final mask to ranked hypotheses that differ.

use std::sync::Arc;

use levelset_dct::Pose;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, s};
use shape_appearance::Window;

use crate::found::Outline;
use crate::latent_fit::{Fitter, ShapeFit};
use crate::placing::{in_input, placement};
use crate::readout::{Reading, Readout, least};
use crate::{Error, Estimate, Found, Hypothesis, Method, Model, SearchOptions};

/// One hypothesis's final mask.
#[derive(Clone)]
pub(crate) struct Finished {
    pub outline: Outline,
    /// The same on the working image.
    pub working: Array2<bool>,
    pub filled_share: f64,
}

/// Makes the final mask from the evidence and a level set with its pose on the working image.
pub(crate) type Finish<'a> = &'a dyn Fn(ArrayView2<'_, f32>, &Pose) -> Result<Finished, Error>;

/// What a search has found out about one input. Poses are on the working image.
pub(crate) struct Scene<'a> {
    /// The working image, with square samples.
    pub window: Window,
    /// The input's rows and columns.
    pub size: (usize, usize),
    pub fitter: &'a Fitter<'a>,
    /// Whether to carry rank 1's fit on until it settles.
    pub settles: bool,
    /// Where the fitter's first search starts.
    pub latent: Array1<f64>,
    /// A pose whose angle and mirroring are the object's: exactly upright unless it was found turned.
    pub orientation: Pose,
    /// The final mask of rank 1.
    pub best: Finished,
    /// Makes those of the other ranks.
    pub finish: Finish<'a>,
    pub confidence: f64,
    /// Where part of the mask is guessed: how far each example is from explaining the rest, above 0.
    pub shortfalls: Option<Vec<f32>>,
    /// For a photo: how like its interior is to that of each of the first examples. It sums to 1.
    pub resemblance: Option<Vec<f32>>,
}

/// How many of the likeliest examples may anchor a hypothesis.
const CANDIDATES: usize = 64;

/// An example that is this much farther than the nearest is `e` times less likely.
const TOLERANCE: f32 = 0.15;

/// The same where a photo's interior also has a say.
const PHOTO_TOLERANCE: f32 = 0.5;

/// The same for solids, much of whose shape no silhouette shows.
const SOLID_TOLERANCE: f32 = 0.8;

impl Model {
    pub(crate) fn hypotheses(
        &self,
        scene: Scene<'_>,
        options: &SearchOptions,
    ) -> Result<Found, Error> {
        let hypotheses = match (&self.readout, options.method) {
            (Some(readout), Method::Refined) => {
                self.by_parameters(readout, &scene, options.hypotheses)?
            }
            _ => self.by_look_alikes(&scene, options)?,
        };
        Ok(Found { hypotheses, memory: None })
    }

    /// Section 3: one hypothesis for each peak of the similarity function.
    fn by_look_alikes(
        &self,
        scene: &Scene<'_>,
        options: &SearchOptions,
    ) -> Result<Vec<Hypothesis>, Error> {
        let mut fits = scene.fitter.search(scene.latent.view(), options.hypotheses)?;
        let least = fits[0].energy;
        if scene.settles {
            fits[0] = ShapeFit { energy: least, ..scene.fitter.settled(&fits[0])? };
        }
        let ranked = fits.into_iter().enumerate().map(|(rank, fit)| {
            let finished = match (rank, options.method) {
                (0, Method::Refined) => scene.best.clone(),
                _ => (scene.finish)(fit.level_set.view(), &fit.pose)?,
            };
            let reading = self.reading_at(self.hierarchy.finest(), fit.latent.view())?;
            let share = (10.0 * (least - fit.energy) / least.abs().max(1.0)).exp();
            let pose = fit.pose;
            Ok(self.hypothesis(scene, fit, finished, &reading, &pose, share))
        });
        ranked.collect()
    }

    /// The likeliest parameters, and then each time those that best cover the examples that look
    /// alike but are far from all hypotheses so far.
    fn by_parameters(
        &self,
        readout: &Readout,
        scene: &Scene<'_>,
        count: usize,
    ) -> Result<Vec<Hypothesis>, Error> {
        let (scores, pose) = self.describe(scene, &scene.best)?;
        let distances = readout.distances(scores.view());
        let tolerance = if self.has_solids() { SOLID_TOLERANCE } else { TOLERANCE };
        let is_guessed = scene.shortfalls.is_some();
        let mut weights = likelihoods(scene.shortfalls.as_ref().unwrap_or(&distances), tolerance);
        let mut anchor = least(&distances);
        if let Some(resemblance) = &scene.resemblance {
            weights = likelihoods(&distances, PHOTO_TOLERANCE)
                .iter()
                .zip(resemblance)
                .map(|(w, r)| w * (r + 1e-9))
                .collect();
            anchor = least(&weights.iter().map(|weight| -weight).collect::<Vec<_>>());
        }
        let mut candidates: Vec<usize> = (0..weights.len()).collect();
        candidates.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        candidates.truncate(CANDIDATES.max(2 * count));
        let targets = readout.targets.select(ndarray::Axis(0), &candidates);
        let distances_from = |point: ArrayView1<'_, f32>| {
            Array1::from(crate::readout::squared_distances(targets.view(), point)).sqrt()
        };
        let between: Vec<Array1<f32>> = targets.outer_iter().map(distances_from).collect();
        let weights: Array1<f32> = candidates.iter().map(|&example| weights[example]).collect();

        let mut reading = readout.read(scores.view(), anchor, is_guessed)?;
        if let Some(resemblance) = &scene.resemblance {
            let gaps = readout.gaps(readout.targets.row(anchor));
            let near: Array1<f32> = resemblance
                .iter()
                .zip(&gaps)
                .map(|(r, &gap)| if gap <= readout.settings.reach { r + 1e-9 } else { 0.0 })
                .collect();
            let mean =
                near.dot(&readout.targets.slice(s![..near.len(), ..])) / near.sum().max(1e-30);
            reading.mean = (reading.mean + mean) / 2.0;
        }
        let mut uncovered = distances_from(reading.mean.view());
        let mut first = scene.fitter.refine(self.latent_of(anchor).view())?;
        if scene.settles {
            first = scene.fitter.settled(&first)?;
        }
        let mut hypotheses =
            vec![self.hypothesis(scene, first, scene.best.clone(), &reading, &pose, 1.0)];
        let (mut answers, mut share) = (vec![reading.mean], 1.0_f32);
        let mut open: Vec<usize> = (0..candidates.len()).collect();
        while hypotheses.len() < count {
            open.retain(|&index| {
                answers.iter().all(|answer| readout.differ(targets.row(index), answer.view()))
            });
            let gain = |index: usize| {
                (&uncovered - &between[index]).mapv(|gain| gain.max(0.0)).dot(&weights)
            };
            let Some(index) = open.iter().copied().max_by(|&a, &b| gain(a).total_cmp(&gain(b)))
            else {
                break;
            };
            open.retain(|&other| other != index);
            let anchor = candidates[index];
            let fit = scene.fitter.descend(anchor)?;
            let finished = (scene.finish)(fit.level_set.view(), &fit.pose)?;
            let (scores, pose) = self.describe(scene, &finished)?;
            let mut reading = readout.read(scores.view(), anchor, is_guessed)?;
            if !answers.iter().all(|answer| readout.differ(reading.mean.view(), answer.view())) {
                reading.mean = targets.row(index).to_owned();
            }
            uncovered.zip_mut_with(&distances_from(reading.mean.view()), |gap, &new| {
                *gap = gap.min(new)
            });
            share = share.min(weights[index] / weights[0].max(f32::MIN_POSITIVE));
            hypotheses.push(self.hypothesis(scene, fit, finished, &reading, &pose, share.into()));
            answers.push(reading.mean);
        }
        Ok(hypotheses)
    }

    /// The scores of a final mask, aligned as the training masks were, and its pose.
    fn describe(
        &self,
        scene: &Scene<'_>,
        finished: &Finished,
    ) -> Result<(Array1<f32>, Pose), Error> {
        let Pose { angle, mirrored, .. } = scene.orientation;
        let mask = finished.working.view();
        let described = Pose::of_mask(mask, self.basis.frame().radius).and_then(|pose| {
            self.basis.descriptor.describe_at(mask, &Pose { angle, mirrored, ..pose })
        });
        Ok(match described {
            Ok(described) => (self.basis.scores(described.coefficients.view()), described.pose),
            // The evidence left no outline, so the mean shape is all that is known.
            Err(_) => (Array1::zeros(self.scores.ncols()), scene.orientation),
        })
    }

    /// The parameters that a level's own map gives at a latent point.
    pub(crate) fn reading_at(
        &self,
        level: &hier_infer::Level,
        latent: ArrayView1<'_, f64>,
    ) -> Result<Reading, Error> {
        let Some(view) = level.views().get(1) else {
            return Ok(Reading { mean: Array1::zeros(0), sd: Array1::zeros(0) });
        };
        let local = view.at(latent)?;
        let sd = (local.variance() + view.hyperparameters().noise).sqrt() as f32;
        Ok(Reading {
            mean: local.mean().mapv(|value| value as f32),
            sd: Array1::from_elem(view.output_dimensions(), sd),
        })
    }

    /// The parameter columns of a reading, for an object under `pose`.
    pub(crate) fn estimates(&self, reading: &Reading, pose: &Pose) -> Vec<Estimate> {
        let [mean, sd] = [&reading.mean, &reading.sd]
            .map(|row| row.slice(s![..self.columns.dimensions()]).mapv(f64::from));
        self.columns.decode(mean.view(), sd.view(), placement(pose, self.basis.frame().radius))
    }

    /// `measured` is the pose to which the parameters refer, and `share` the likelihood over rank 1's.
    fn hypothesis(
        &self,
        scene: &Scene<'_>,
        fit: ShapeFit,
        finished: Finished,
        reading: &Reading,
        measured: &Pose,
        share: f64,
    ) -> Hypothesis {
        use std::f64::consts::{PI, TAU};
        let pose = in_input(&scene.window, &fit.pose);
        let solid_scores = reading.mean.slice(s![self.columns.dimensions()..]).mapv(f64::from);
        Hypothesis {
            confidence: scene.confidence * share,
            pose: Pose { angle: (pose.angle + PI).rem_euclid(TAU) - PI, ..pose },
            filled_share: finished.filled_share,
            parameters: self.estimates(reading, &in_input(&scene.window, measured)),
            latent: fit.latent,
            stop: fit.stop,
            mask: finished.outline,
            shape: Outline::Field(Arc::new(fit.level_set), pose, scene.size),
            solid: self.solids.clone().map(|codec| (codec, solid_scores)),
        }
    }
}

/// Each distance's likelihood over the least's. It falls by `e` for each `tolerance` of the least,
/// which has a floor so that an exact match does not rule out its look-alikes.
fn likelihoods(distances: &[f32], tolerance: f32) -> Vec<f32> {
    let nearest = distances[least(distances)];
    distances
        .iter()
        .map(|distance| ((nearest - distance) / (tolerance * nearest.max(0.4))).exp())
        .collect()
}
