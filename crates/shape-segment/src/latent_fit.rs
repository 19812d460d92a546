//! Fitting the latent spaces' shapes to evidence.

use bibby_reid_energy::{Evaluation, Evidence, POSE_PARAMETERS};
use hier_infer::{Energy, Fit};
use levelset_dct::{Border, Pose};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2};

use crate::basis::Basis;
use crate::placing::{centred, on_grid, out_of};
use crate::{Error, Model, StopReason};

/// Equation 8 has 1, but sums thousands of pixels as if they were independent, which drowns the term.
const VARIANCE_WEIGHT: f64 = 20.0;

/// A shape of the finest latent space, placed on the evidence.
#[derive(Debug, Clone)]
pub(crate) struct ShapeFit {
    pub latent: Array1<f64>,
    /// Among the pixels of the evidence.
    pub pose: Pose,
    pub level_set: Array2<f32>,
    /// Per grid cell of the starting pose, so comparable only between fits of one [`Fitter`].
    pub energy: f64,
    pub stop: StopReason,
    /// The pose as the search holds it: see [`moved`].
    pub change: [f64; POSE_PARAMETERS],
}

/// Evidence resampled on the model's grid, so that no search's cost grows with the input.
pub(crate) struct Fitter<'a> {
    model: &'a Model,
    evidence: Evidence,
    start: Pose,
    pub options: hier_infer::SearchOptions,
}

impl<'a> Fitter<'a> {
    /// For searches that start at the pose `start` in a map of log-odds, which are `beyond` outside it.
    pub(crate) fn new(
        model: &'a Model,
        log_odds: ArrayView2<'_, f32>,
        beyond: f32,
        start: &Pose,
    ) -> Result<Self, Error> {
        let log_odds = on_grid(log_odds, start, Border::Constant(beyond), model.grid())?;
        let mut options = hier_infer::SearchOptions::default();
        options.variance_weight = VARIANCE_WEIGHT;
        options.tolerance = 2e-3;
        Ok(Self {
            model,
            evidence: Evidence::from_log_odds(log_odds.view())?,
            start: *start,
            options,
        })
    }

    /// A search in the finest space alone.
    pub(crate) fn refine(&self, latent: ArrayView1<'_, f64>) -> Result<ShapeFit, Error> {
        let hierarchy = &self.model.hierarchy;
        self.placed(hierarchy.refine(&mut self.energy(), latent, &UNMOVED, &self.options)?)
    }

    /// Carries one of this fitter's fits on until it settles, whatever the options allow.
    pub(crate) fn settled(&self, fit: &ShapeFit) -> Result<ShapeFit, Error> {
        let mut options = self.options;
        (options.steps, options.closing_steps, options.tolerance) = (8, 6, 3e-4);
        let hierarchy = &self.model.hierarchy;
        self.placed(hierarchy.refine(
            &mut self.energy(),
            fit.latent.view(),
            &fit.change,
            &options,
        )?)
    }

    /// A search down the hierarchy, from where it holds a training example.
    pub(crate) fn descend(&self, example: usize) -> Result<ShapeFit, Error> {
        let sample = self.model.stand_ins[example];
        self.placed(self.model.hierarchy.descend(
            &mut self.energy(),
            sample,
            &UNMOVED,
            &self.options,
        )?)
    }

    /// The whole search of section 3: one fit for each look-alike, best first.
    pub(crate) fn search(
        &self,
        latent: ArrayView1<'_, f64>,
        hypotheses: usize,
    ) -> Result<Vec<ShapeFit>, Error> {
        let mut options = self.options;
        options.hypotheses = hypotheses;
        let fits = self.model.hierarchy.search(&mut self.energy(), latent, &UNMOVED, &options)?;
        fits.into_iter().map(|fit| self.placed(fit)).collect()
    }

    fn energy(&self) -> ShapeEnergy<'_> {
        ShapeEnergy { basis: &self.model.basis, evidence: &self.evidence, latest: None }
    }

    fn placed(&self, fit: Fit) -> Result<ShapeFit, Error> {
        let grid = self.model.grid();
        Ok(ShapeFit {
            level_set: self.model.level_set_at(fit.latent.view())?,
            latent: fit.latent,
            pose: out_of(&self.start, grid, &moved(grid, &fit.pose)),
            change: std::array::from_fn(|index| fit.pose[index]),
            energy: fit.energy,
            stop: fit.stop,
        })
    }
}

const UNMOVED: [f64; POSE_PARAMETERS] = [0.0; POSE_PARAMETERS];

/// The pose on the grid after a change of x, y, ln scale and angle.
fn moved(grid: (usize, usize), change: &[f64]) -> Pose {
    let centre = centred(grid);
    Pose {
        angle: change[3],
        ..Pose::new(centre.x + change[0], centre.y + change[1], change[2].exp())
    }
}

/// The pixel-wise posterior energy of the shape with given scores, and a weak spring that holds the
/// pose near its start.
struct ShapeEnergy<'a> {
    basis: &'a Basis,
    evidence: &'a Evidence,
    latest: Option<(Evaluation, [f64; POSE_PARAMETERS])>,
}

/// The spring's stiffness along x and y in cells, ln scale and angle. The angle's is the highest
/// since a turn of the shape is often itself the parameter.
const STIFFNESS: [f64; POSE_PARAMETERS] = [2.0, 2.0, 1500.0, 6000.0];

impl Energy for ShapeEnergy<'_> {
    fn value(&mut self, scores: ArrayView1<'_, f64>, pose: &[f64]) -> f64 {
        let Ok(level_set) = self.basis.level_set(scores.mapv(|score| score as f32).view()) else {
            return f64::INFINITY;
        };
        let evaluation = self.evidence.evaluate(level_set.view(), &moved(level_set.dim(), pose));
        let spring: f64 =
            STIFFNESS.iter().zip(pose).map(|(k, change)| 0.5 * k * change * change).sum();
        let energy = evaluation.energy() + spring;
        self.latest = Some((evaluation, std::array::from_fn(|index| pose[index])));
        energy
    }

    fn linearise(
        &mut self,
        jacobian: ArrayView2<'_, f64>,
        gradient: &mut [f64],
        mut matrix: ArrayViewMut2<'_, f64>,
    ) {
        // Only values too large for `f32` fail here, and a zero gradient ends the search.
        let Some((evaluation, pose)) = &self.latest else { return };
        let Ok(images) = self.basis.changes(jacobian.t().mapv(|slope| slope as f32).view()) else {
            return;
        };
        let Ok(derivatives) = evaluation.derivatives(images.view()) else { return };
        gradient.iter_mut().zip(&derivatives.gradient).for_each(|(sum, slope)| *sum += slope);
        matrix += &derivatives.matrix;
        for (index, (stiffness, change)) in (jacobian.ncols()..).zip(STIFFNESS.iter().zip(pose)) {
            gradient[index] += stiffness * change;
            matrix[[index, index]] += stiffness;
        }
    }
}
