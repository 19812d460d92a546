//! The steps of training that all methods share.

use affine_multiview::{Error as GeometryError, Factorization, Procrustes};
use rayon::prelude::*;
use shape_numerics::{Observer, Progress, StopReason};

use crate::basis::Basis;
use crate::choice::view_changes;
use crate::detail::Detail;
use crate::paper::Paper;
use crate::samples::spread;
use crate::solve::Specimen;
use crate::{Error, Method, Model, Options, Samples, Summary, flat, paper, refine, rigid};

/// Samples that measure the detail and the spread of the views. More change neither.
const MEASURED_SAMPLES: usize = 1000;

/// The noise's variance in a first fit of the paper's model, which does not estimate one: 1%.
const NOMINAL_NOISE: f64 = 1e-4;

/// What a method learns.
pub(crate) struct Trained {
    pub(crate) basis: Basis,
    pub(crate) paper: Option<Paper>,
    pub(crate) stop: StopReason,
}

/// Runs iterative stages under the caller's limit and observer.
pub(crate) struct Rounds<'a> {
    most: usize,
    observer: Observer<'a>,
}

impl Rounds<'_> {
    /// Repeats a round until it returns true.
    pub(crate) fn run(
        &self,
        stage: &'static str,
        mut round: impl FnMut() -> Result<bool, Error>,
    ) -> Result<StopReason, Error> {
        for done in 0..self.most {
            if (self.observer)(Progress::new(stage, done, self.most)).is_break() {
                return Err(Error::Cancelled);
            }
            if round()? {
                return Ok(StopReason::Converged);
            }
        }
        Ok(StopReason::IterationLimit)
    }
}

pub(crate) fn train(
    samples: &Samples,
    options: &Options,
    observer: Observer,
) -> Result<Model, Error> {
    samples.check()?;
    let rounds = Rounds { most: options.max_rounds, observer };
    let factorization = match options.method {
        Some(Method::Flat) => None,
        asked => match Factorization::new(samples.points) {
            Err(GeometryError::NoDepth) if asked.is_none() => None,
            other => Some(other?),
        },
    };
    if let Some(Factorization { shape, completed, .. }) = factorization {
        let procrustes = Procrustes::align(completed.view())?;
        if options.method.is_some() || view_changes(&procrustes)? {
            let front = procrustes.mean.view();
            let rigid = rigid::facing(shape.view(), front)?;
            let trained = match options.method {
                Some(Method::Paper) => paper::train(samples, completed.view(), &rigid, options)?,
                _ => refine::train(samples, rigid, front, options, &rounds)?,
            };
            return finish(samples, trained);
        }
    }
    finish(samples, flat::train(samples, &Procrustes::align(samples.points)?, options, &rounds)?)
}

/// Fits the model to some of its own samples, to measure what it leaves.
fn finish(samples: &Samples, trained: Trained) -> Result<Model, Error> {
    let Trained { mut basis, paper, stop } = trained;
    basis.standardize();
    if paper.is_some() {
        basis.noise = NOMINAL_NOISE;
    }
    let measured: Vec<usize> = spread(samples.len(), MEASURED_SAMPLES).collect();
    let fit = |&sample: &usize| {
        let mut one = Specimen::new(&basis, std::iter::once(samples.view(sample)))
            .map_err(|error| error.in_sample(sample))?;
        one.settle(&basis);
        Ok(one)
    };
    let fitted: Vec<Specimen> = measured.par_iter().map(fit).collect::<Result<_, Error>>()?;
    let (detail, residual) = Detail::learn(&basis, &fitted)?;
    if paper.is_some() {
        basis.noise = residual;
    }
    let rms_angle = |axis: usize| {
        let angles =
            fitted.iter().map(|one| one.poses[0].rotation()[2][axis].clamp(-1.0, 1.0).asin());
        (angles.map(|angle| angle * angle).sum::<f64>() / fitted.len() as f64).sqrt()
    };
    let summary = Summary {
        samples: samples.len(),
        specimens: samples.groups().len(),
        yaw_spread: rms_angle(0),
        pitch_spread: rms_angle(1),
        stop,
    };
    Ok(Model { basis, detail, paper, summary })
}
