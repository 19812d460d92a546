//! Compresses a family of curves to the few components that span it.

use shape_numerics::ndarray::Array2;
use shape_numerics::{Error, Keep, Pca};

fn main() -> Result<(), Error> {
    let curves = Array2::from_shape_fn((200, 64), |(curve, sample)| {
        let centre = 16.0 + 0.16 * curve as f64;
        (-((sample as f64 - centre) / 8.0).powi(2)).exp()
    });
    let pca = Pca::fit(curves.view(), Keep::Variance(0.999))?;
    let rebuilt = pca.reconstruct(pca.project(curves.view()).view());
    let worst = (rebuilt - curves).fold(0.0, |worst: f64, error| worst.max(error.abs()));
    println!("{} components rebuild every curve to within {worst:.3}", pca.variances().len());
    Ok(())
}
