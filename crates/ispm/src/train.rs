//! The steps of training that all methods share.

use affine_multiview::{Error as GeometryError, Factorization, Procrustes};
use rayon::prelude::*;
use shape_numerics::{Observer, Progress, StopReason};

use crate::basis::Basis;
use crate::detail::Detail;
use crate::paper::Paper;
use crate::samples::spread;
use crate::solve::Specimen;
use crate::turning::view_changes;
use crate::{Error, Method, Model, Options, Samples, Summary, flat, paper, refine, rigid, strays};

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
    let procrustes = Procrustes::align(samples.points)?;
    if options.method != Some(Method::Flat) {
        let left_out = strays::find(samples, procrustes.mean.view())?;
        let (points, specimens) = samples.without(&left_out);
        let kept = Samples::new(points.view()).with_specimens(&specimens);
        let renumbered = |error| match error {
            Error::InSample { sample, cause } => {
                cause.in_sample(left_out.iter().fold(sample, |i, &gone| i + usize::from(gone <= i)))
            }
            other => other,
        };
        if let Some(mut model) = train_in_3d(&kept, options, &rounds).map_err(renumbered)? {
            model.summary.left_out = left_out;
            return Ok(model);
        }
    }
    finish(samples, flat::train(samples, &procrustes, options, &rounds)?)
}

/// `None` if the method is left open and the view does not change.
fn train_in_3d(
    samples: &Samples,
    options: &Options,
    rounds: &Rounds,
) -> Result<Option<Model>, Error> {
    let Factorization { shape, completed, .. } = match Factorization::new(samples.points) {
        Err(GeometryError::NoDepth) if options.method.is_none() => return Ok(None),
        other => other?,
    };
    let procrustes = Procrustes::align(completed.view())?;
    if options.method.is_none() && !view_changes(&procrustes)? {
        return Ok(None);
    }
    let front = procrustes.mean.view();
    let rigid = rigid::facing(shape.view(), front)?;
    let trained = match options.method {
        Some(Method::Paper) => paper::train(samples, completed.view(), &rigid, options)?,
        _ => refine::train(samples, rigid, front, options, rounds)?,
    };
    finish(samples, trained).map(Some)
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
        left_out: Vec::new(),
        stop,
    };
    Ok(Model { basis, detail, paper, summary })
}
