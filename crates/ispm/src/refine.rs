//! The refinement: expectation-maximisation over the fields, with every pose and shape refitted.

use ndarray::{Array2, ArrayView2, Axis, aview2, s};
use rayon::prelude::*;
use shape_numerics::{Keep, Pca, StopReason, matmul, symmetric_eigen};

use crate::basis::{Basis, LEAST_NOISE, VIEW_TERMS, stack_rows, view_weights};
use crate::modes::{ModeCount, scaled_components};
use crate::rigid::facing;
use crate::samples::spread;
use crate::solve::Specimen;
use crate::train::{Rounds, Trained};
use crate::update::{trend, update};
use crate::{Error, Options, Samples};

/// A scaled orthographic camera's degrees of freedom.
pub(crate) const POSE_FREEDOM: usize = 6;

/// A stage ends when a round changes the noise's variance by less than this share.
const TOLERANCE: f64 = 5e-4;

/// The same on the subset of a large set, and then on all of it, where a round costs most.
const LARGE_SET_TOLERANCES: [f64; 2] = [2e-3, 2e-2];

/// Training keeps a square matrix of this size for each specimen.
const MOST_MODES: usize = 200;

/// Specimens that the early stages learn from. The last stage uses all.
const FIRST_SPECIMENS: usize = 500;

/// The tolerance of a stage that only starts the next one.
const ROUGH_TOLERANCE: f64 = 1e-2;

/// The view terms must explain this many times more than chance would.
const VIEW_TERM_MARGIN: f64 = 5.0;

/// Trains from a rigid basis. `front` is the mean view.
pub(crate) fn train(
    samples: &Samples,
    rigid: Basis,
    front: ArrayView2<f64>,
    options: &Options,
    rounds: &Rounds,
) -> Result<Trained, Error> {
    let groups = samples.groups();
    let first: Vec<_> =
        spread(groups.len(), FIRST_SPECIMENS).map(|specimen| groups[specimen].clone()).collect();
    let mut state = State::new(samples, &first, rigid)?;
    state.converge("finding the rigid shape", ROUGH_TOLERANCE, rounds)?;
    let rigid = Basis { noise: state.basis.noise, ..facing(state.basis.mean(), front)? };
    let rigid = State::new(samples, &first, rigid)?;

    let freedom = 2 * front.nrows() - POSE_FREEDOM;
    let rule =
        ModeCount::new(options.modes, first.iter().map(Vec::len).sum(), first.len(), freedom);
    if rule.tried > MOST_MODES {
        return Err(Error::TooManyModes { most: MOST_MODES });
    }
    let mut state = rigid.with_fields(false, rule.tried)?;
    state.converge("starting the modes", ROUGH_TOLERANCE, rounds)?;
    // Only with modes are the poses true enough to tell; shapes shift those of a rigid fit.
    if state.landmarks_slide()? {
        state = rigid.with_fields(true, rule.tried)?;
        state.converge("starting the view terms", ROUGH_TOLERANCE, rounds)?;
    }
    // Stretch comes last, or it would hold on to errors of proportion that the fields can mend.
    state.basis.stretch = state.basis.noise;
    let is_subset = first.len() < groups.len();
    let [early, last] = if is_subset { LARGE_SET_TOLERANCES } else { [TOLERANCE; 2] };
    let mut stop = state.converge("learning the modes", early, rounds)?;

    let variances = state.order_modes()?;
    let kept = rule.keep(&variances, state.basis.noise);
    if kept < variances.len() || is_subset {
        state = State::new(samples, &groups, state.basis.truncated(kept))?;
        stop = state.converge("refining the modes", last, rounds)?;
        state.order_modes()?;
    }
    Ok(Trained { basis: state.basis, paper: None, stop })
}

struct State {
    basis: Basis,
    specimens: Vec<Specimen>,
}

impl State {
    /// Starts each group of samples, and takes a first step.
    fn new(samples: &Samples, groups: &[Vec<usize>], basis: Basis) -> Result<Self, Error> {
        let start = |group: &Vec<usize>| {
            let views = group.iter().map(|&sample| samples.view(sample));
            let mut specimen =
                Specimen::new(&basis, views).map_err(|error| error.in_sample(group[0]))?;
            specimen.advance(&specimen.step(&basis), 1.0);
            Ok(specimen)
        };
        Ok(Self { specimens: groups.par_iter().map(start).collect::<Result<_, Error>>()?, basis })
    }

    fn converge(
        &mut self,
        stage: &'static str,
        tolerance: f64,
        rounds: &Rounds,
    ) -> Result<StopReason, Error> {
        let mut last = f64::INFINITY;
        rounds.run(stage, || {
            update(&mut self.basis, &mut self.specimens)?;
            let before = std::mem::replace(&mut last, self.basis.noise);
            Ok((before - last).abs() <= tolerance * last)
        })
    }

    /// For each view, its departure from the mean as a field, and the weights that the mean and the
    /// view terms have in it.
    fn departures(&self) -> (Array2<f64>, Array2<f64>) {
        let (mut fields, mut weights) = (Vec::new(), Vec::new());
        for Specimen { views, poses, .. } in &self.specimens {
            for (view, pose) in views.iter().zip(poses) {
                let direction = pose.rotation()[2];
                fields.push(view.lifted_residual(&self.basis, &[], pose));
                weights.push([&[1.0], &view_weights(direction, direction)[..]].concat());
            }
        }
        (stack_rows(&fields, self.basis.fields.ncols()), stack_rows(&weights, 1 + VIEW_TERMS))
    }

    /// Whether the view explains far more of the departures from the mean than chance would.
    fn landmarks_slide(&self) -> Result<bool, Error> {
        let (fields, weights) = self.departures();
        let explained =
            (trend(weights.view(), fields.view())? * matmul(weights.t(), fields.view())).sum();
        let total: f64 = fields.outer_iter().map(|field| field.dot(&field)).sum();
        let by_chance = total * VIEW_TERMS as f64 / fields.nrows() as f64;
        Ok(explained > VIEW_TERM_MARGIN * by_chance && total > LEAST_NOISE * fields.len() as f64)
    }

    /// A rigid state with first guesses at the modes, and at the view terms if they are wanted.
    fn with_fields(&self, view_terms: bool, modes: usize) -> Result<Self, Error> {
        let ((mut fields, weights), mut basis) = (self.departures(), self.basis.clone());
        if view_terms {
            let terms = trend(weights.view(), fields.view())?;
            fields -= &matmul(weights.view(), terms.view());
            basis = Basis { view_terms: VIEW_TERMS, ..basis.extended(terms.slice(s![1.., ..])) };
            basis.fields.row_mut(0).scaled_add(1.0, &terms.row(0));
        }
        let modes = scaled_components(&Pca::fit(fields.view(), Keep::Components(modes))?, modes);
        let start =
            |rigid: &Specimen| Specimen { shape: vec![0.0; modes.nrows()], ..rigid.clone() };
        Ok(Self {
            basis: basis.extended(modes.view()),
            specimens: self.specimens.iter().map(start).collect(),
        })
    }

    /// Rotates the modes so that they are at right angles as the cameras see them, largest first,
    /// and returns their variances there.
    fn order_modes(&mut self) -> Result<Vec<f64>, Error> {
        let (modes, count) = (self.basis.modes(), self.basis.landmarks());
        if modes.is_empty() {
            return Ok(Vec::new());
        }
        let cameras: Vec<_> = self
            .specimens
            .iter()
            .flat_map(|specimen| &specimen.poses)
            .flat_map(|pose| pose.matrix())
            .collect();
        let metric = matmul(aview2(&cameras).t(), aview2(&cameras)) * (2.0 / cameras.len() as f64);
        let along = |axis: usize| modes.slice(s![.., axis * count..(axis + 1) * count]);
        let mut overlaps = Array2::zeros((modes.nrows(), modes.nrows()));
        for ((a, b), &weight) in metric.indexed_iter() {
            overlaps.scaled_add(weight, &matmul(along(a), along(b).t()));
        }
        let mut eigen = symmetric_eigen(overlaps.view())?;
        let mut turned = matmul(eigen.vectors.t(), modes);
        for (mut mode, mut vector) in
            turned.outer_iter_mut().zip(eigen.vectors.axis_iter_mut(Axis(1)))
        {
            // A fixed sign, so that like data gives like parameters.
            let sign = mode
                .fold(
                    0.0,
                    |largest: f64, &value| {
                        if value.abs() > largest.abs() { value } else { largest }
                    },
                )
                .signum();
            mode *= sign;
            vector *= sign;
        }
        self.basis = self.basis.truncated(0).extended(turned.view());
        for specimen in &mut self.specimens {
            specimen.shape = ndarray::aview1(&specimen.shape).dot(&eigen.vectors).to_vec();
        }
        Ok(eigen.values.to_vec())
    }
}
