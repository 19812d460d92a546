//! The tasks of `gplvm`.

use gplvm::{Gp, GpOptions, Gplvm, Hyperparameters, Likelihood, Options};
use ndarray::{Array1, Array2, arr0, array};

use crate::exchange::{Exchange, Outcome};

/// One evaluation of the cost and its gradient.
pub(crate) fn likelihood(exchange: &Exchange) -> Outcome {
    let (inputs, outputs): (Array2<f64>, Array2<f64>) =
        (exchange.read("inputs")?, exchange.read("outputs")?);
    let kernel: Array1<f64> = exchange.read("kernel")?;
    let hyperparameters = Hyperparameters::new(kernel[0], &[kernel[1]], kernel[2]);
    let mut likelihood = Likelihood::new(outputs.view())?;
    let found =
        exchange.time("seconds", || likelihood.evaluate(inputs.view(), &hyperparameters))??;
    exchange.write("cost", &arr0(found.cost))?;
    exchange.write("input_slopes", &found.inputs)?;
    exchange.write(
        "kernel_slopes",
        &array![found.log_variance, found.log_length_scales[0], found.log_noise],
    )
}

/// Regression with the default options, and its predictions.
pub(crate) fn regression(exchange: &Exchange) -> Outcome {
    let (inputs, outputs): (Array2<f64>, Array2<f64>) =
        (exchange.read("inputs")?, exchange.read("outputs")?);
    let gp = exchange
        .time("seconds", || Gp::fit(inputs.view(), outputs.view(), &GpOptions::default()))??;
    exchange.write(
        "evaluations",
        &arr0(gp.training().ok_or("no training record")?.evaluations as f64),
    )?;
    let unseen: Array2<f64> = exchange.read("unseen")?;
    exchange.write("mean", &exchange.time("predict_seconds", || gp.predict(unseen.view()))??.mean)
}

/// A whole 2-D fit with the default options but the number of iterations.
pub(crate) fn latent_space(exchange: &Exchange) -> Outcome {
    let data: Array2<f64> = exchange.read("data")?;
    let mut options = Options::default();
    options.iterations = exchange.number("iterations")? as usize;
    let model = exchange.time("seconds", || Gplvm::fit(data.view(), &options))??;
    let (training, kernel) =
        (model.training().ok_or("no training record")?, model.gp().hyperparameters());
    exchange.write("cost", &arr0(training.cost))?;
    exchange.write("evaluations", &arr0(training.evaluations as f64))?;
    exchange.write("kernel", &array![kernel.variance, kernel.length_scales[0], kernel.noise])?;
    exchange.write("latents", &model.latents())
}
