//! The `gp-likelihood` task on the gprx crate, with its defaults, which favour speed.

#[path = "../../../src/bin/peers/exchange.rs"]
mod exchange;

use exchange::{Exchange, Outcome};
use gprx::kernel::{ConstantKernel, KernelSpec, RbfKernel};
use gprx::{Fixed, GaussianLikelihood, Gpr};
use ndarray::{Array1, Array2, arr0};

fn main() -> Outcome {
    let (_, exchange) = Exchange::from_arguments()?;
    let (inputs, outputs): (Array2<f64>, Array2<f64>) =
        (exchange.read("inputs")?, exchange.read("outputs")?);
    let kernel: Array1<f64> = exchange.read("kernel")?;
    let signal = KernelSpec::from(ConstantKernel::new(kernel[0])?)
        * KernelSpec::from(RbfKernel::new(kernel[1])?);
    let by_column: Vec<f64> = inputs.t().iter().copied().collect();
    let mut model = Gpr::new(signal, GaussianLikelihood::new(kernel[2])?)
        .with_optimizer(Fixed)
        .factor(&by_column, inputs.nrows(), inputs.ncols(), &outputs.column(0).to_vec())
        .map_err(|(_, error)| error)?;
    let (at, mut slopes) = (kernel.ln().to_vec(), vec![0.0; 3]);
    let cost = exchange.time("seconds", || model.value_and_gradient_into(&at, &mut slopes))??;
    exchange.write("cost", &arr0(cost))?;
    exchange.write("kernel_slopes", &Array1::from(slopes))
}
