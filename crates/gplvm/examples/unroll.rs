//! Learns a one-dimensional latent space for a helix, and walks along it and off its end.

use gplvm::ndarray::{Array1, Array2, Axis};
use gplvm::{Error, Gplvm, Options};

fn main() -> Result<(), Error> {
    let helix = Array2::from_shape_fn((80, 3), |(row, column)| {
        let angle = row as f64 / 8.0;
        [angle.cos(), angle.sin(), angle][column]
    });
    let model = Gplvm::fit(helix.view(), &Options::new(1))?;
    if let Some(training) = model.training() {
        println!("training {} after {} steps", training.stop, training.iterations);
    }

    let (first, last) = (model.latents()[[0, 0]], model.latents()[[79, 0]]);
    let walk = Array1::linspace(first, 2.0 * last - first, 9).insert_axis(Axis(1));
    let decoded = model.decode(walk.view())?;
    for (point, variance) in decoded.mean.outer_iter().zip(&decoded.variance) {
        println!("{point:6.2} ± {:.3}", variance.sqrt());
    }
    Ok(())
}
