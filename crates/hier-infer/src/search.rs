//! Section 3: the search for several hypotheses.

use ndarray::{Array1, ArrayView1};
use shape_numerics::{
    DampedOptions, LeastSquaresProblem, Minimum, StopReason, damped_least_squares,
};

use crate::problem::Problem;
use crate::{Energy, Error, Hierarchy, Level, SearchOptions};

/// Searches start far enough from a minimum that an undamped first step would overshoot.
const FIRST_DAMPING: f64 = 0.05;

/// Where one search ended.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The point of the finest level.
    pub latent: Array1<f64>,
    /// The pose.
    pub pose: Vec<f64>,
    /// The energy there, without the variance term.
    pub energy: f64,
    /// Steps taken, over all levels.
    pub steps: usize,
    /// Why the last steps stopped.
    pub stop: StopReason,
}

impl Hierarchy {
    /// The whole search: a fit in the finest level from the given start, and then a
    /// [descent](Self::descend) from each of its highest [look-alikes](Self::look_alikes).
    /// Returns a fit for each look-alike, lowest energy first. There may be fewer than asked for.
    ///
    /// # Errors
    /// The start has the wrong length, the energy is not finite there, or an option is out of range.
    pub fn search(
        &self,
        energy: &mut dyn Energy,
        latent: ArrayView1<'_, f64>,
        pose: &[f64],
        options: &SearchOptions,
    ) -> Result<Vec<Fit>, Error> {
        let first = self.refine(energy, latent, pose, options)?;
        let peaks = self.look_alikes(first.latent.view())?.into_iter().take(options.hypotheses);
        let fits = peaks.map(|peak| self.descend(energy, peak, &first.pose, options));
        let mut fits = fits.collect::<Result<Vec<_>, _>>()?;
        // The first fit stands in for the descent that came nearest to it, if it is the better.
        let gap = |fit: &Fit| (&fit.latent - &first.latent).pow2().sum();
        let twin = fits.iter_mut().min_by(|a, b| gap(a).total_cmp(&gap(b)));
        match twin {
            Some(twin) if twin.energy <= first.energy => {}
            Some(twin) => *twin = first,
            None => fits.push(first),
        }
        fits.sort_by(|a, b| a.energy.total_cmp(&b.energy));
        Ok(fits)
    }

    /// One search in the finest level alone: with the variance term, and then without it.
    ///
    /// # Errors
    /// As for [`search`](Self::search).
    pub fn refine(
        &self,
        energy: &mut dyn Energy,
        latent: ArrayView1<'_, f64>,
        pose: &[f64],
        options: &SearchOptions,
    ) -> Result<Fit, Error> {
        options.check()?;
        let finest = self.finest();
        finest.views[0].at(latent)?;
        let start = joined(latent, pose);
        let held = finest.minimise(energy, &start, options.steps, options)?;
        let closing = SearchOptions { variance_weight: 0.0, ..*options };
        let free = finest.minimise(energy, &held.point, options.closing_steps, &closing)?;
        let (latent, pose) = free.point.split_at(finest.dimensions());
        Ok(Fit {
            latent: latent.iter().copied().collect(),
            pose: pose.to_vec(),
            energy: free.cost,
            steps: held.iterations + free.iterations,
            stop: if options.closing_steps == 0 { held.stop } else { free.stop },
        })
    }

    /// One search through all levels, from a training sample's point in the coarsest. Each level
    /// starts from the last one's result or from the sample's own point, whichever costs less.
    ///
    /// # Errors
    /// There is no such sample, the energy is not finite at its shape, or an option is out of range.
    pub fn descend(
        &self,
        energy: &mut dyn Energy,
        sample: usize,
        pose: &[f64],
        options: &SearchOptions,
    ) -> Result<Fit, Error> {
        options.check()?;
        let samples = self.finest().latents.nrows();
        if sample >= samples {
            return Err(Error::NoSuchSample { sample, samples });
        }
        let coarsest = &self.levels[self.levels.len() - 1];
        let (mut point, mut steps) = (joined(coarsest.latents.row(sample), pose), 0);
        for (finer, level) in self.levels.iter().zip(&self.levels[1..]).rev() {
            let found = level.minimise(energy, &point, options.coarse_steps, options)?;
            steps += found.iterations;
            let (latent, pose) = found.point.split_at(level.dimensions());
            let to_finer = level.to_finer().ok_or(Error::Inconsistent)?;
            let lifted = joined(to_finer.mean(latent.into())?.view(), pose);
            let own = joined(finer.latents.row(sample), pose);
            let mut problem = Problem::new(&finer.views[0], energy, options.variance_weight);
            point = if problem.cost(&own) < problem.cost(&lifted) { own } else { lifted };
        }
        let (latent, pose) = point.split_at(self.finest().dimensions());
        let fit = self.refine(energy, latent.into(), pose, options)?;
        Ok(Fit { steps: steps + fit.steps, ..fit })
    }
}

impl Level {
    fn minimise(
        &self,
        energy: &mut dyn Energy,
        start: &[f64],
        steps: usize,
        options: &SearchOptions,
    ) -> Result<Minimum, Error> {
        let mut damped = DampedOptions::default();
        damped.iterations = steps;
        damped.damping = FIRST_DAMPING;
        damped.cost_tolerance = options.tolerance;
        let mut problem = Problem::new(&self.views[0], energy, options.variance_weight);
        let minimum = damped_least_squares(&mut problem, start, &damped);
        if minimum.stop == StopReason::NotFinite { Err(Error::NotFinite) } else { Ok(minimum) }
    }
}

fn joined(latent: ArrayView1<'_, f64>, pose: &[f64]) -> Vec<f64> {
    latent.iter().chain(pose).copied().collect()
}
