//! Gaussian process regression.

use ndarray::ArrayView2;
use shape_numerics::{Observer, unobserved};

use crate::error::{check_data, check_size};
use crate::objective::{Inputs, Objective};
use crate::rows::variances;
use crate::term::Term;
use crate::{Error, Gp, GpOptions, LengthScales, View};

/// The factor between the length scales that are tried as a start.
const SCAN_STEP: f64 = 3.0;
/// The most length scales tried.
const SCAN_STEPS: usize = 5;

impl Gp {
    /// Regresses `outputs` on `inputs`, each with a row for each sample.
    ///
    /// # Errors
    /// If the arrays are empty, not finite or unequal in rows, or an option is out of range.
    pub fn fit(
        inputs: ArrayView2<'_, f64>,
        outputs: ArrayView2<'_, f64>,
        options: &GpOptions,
    ) -> Result<Self, Error> {
        Self::fit_with_progress(inputs, outputs, options, &unobserved)
    }

    /// [`fit`](Self::fit), reporting each step to an observer that may cancel.
    pub fn fit_with_progress(
        inputs: ArrayView2<'_, f64>,
        outputs: ArrayView2<'_, f64>,
        options: &GpOptions,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        check_data("inputs", inputs)?;
        check_data("outputs", outputs)?;
        check_size("rows of outputs", inputs.nrows(), outputs.nrows())?;
        let view = View { noise_floor: options.noise_floor, ..View::new(outputs, 1.0) };
        let term = |length_scales| Term::new(&view, inputs, length_scales, options.inducing_points);

        if let Some(given) = &options.hyperparameters {
            given.check(inputs.ncols())?;
            let term = term(given.length_scales.clone())?;
            let mut setting = term.start(inputs);
            setting.noise_ratio = given.noise_ratio();
            let (gp, _) = Self::condition(
                term.likelihood,
                setting,
                &given.length_scales,
                Some(given.variance),
            )?;
            return Ok(Self { hyperparameters: given.clone(), ..gp });
        }
        let mut term = term(spread(inputs, options.length_scales))?;
        scan_length_scales(&mut term, inputs)?;
        let objective = Objective::new(inputs, Inputs::Fixed, 1.0, vec![term]);
        let mut trained =
            objective.minimise(options.iterations, "fitting a Gaussian process", observer)?;
        Ok(Self { training: Some(trained.training), ..trained.processes.swap_remove(0) })
    }
}

/// Length scales at which the inputs lie one unit from their mean, in the RMS sense.
fn spread(inputs: ArrayView2<'_, f64>, kind: LengthScales) -> Vec<f64> {
    let variances = variances(inputs);
    let squares = match kind {
        LengthScales::Shared => vec![variances.sum()],
        LengthScales::PerDimension => (variances * inputs.ncols() as f64).to_vec(),
    };
    squares.into_iter().map(|square| if square.is_normal() { square.sqrt() } else { 1.0 }).collect()
}

/// Shortens the term's length scales to the best of a few. From one that is too long, the
/// optimiser settles on calling a quickly varying function noise.
fn scan_length_scales(term: &mut Term, inputs: ArrayView2<'_, f64>) -> Result<(), Error> {
    let mut best = (f64::INFINITY, term.length_scales.clone());
    for _ in 0..SCAN_STEPS {
        let cost = term.starting_cost(inputs)?;
        if cost < best.0 {
            best = (cost, term.length_scales.clone());
        } else if best.0 < term.likelihood.cost_as_noise() {
            break;
        }
        term.length_scales.iter_mut().for_each(|length| *length /= SCAN_STEP);
    }
    term.length_scales = best.1;
    Ok(())
}
