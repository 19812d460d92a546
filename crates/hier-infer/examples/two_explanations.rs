//! Finds both parameter values that explain one shape.

use hier_infer::ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis};
use hier_infer::{Energy, Error, Hierarchy, Options, SearchOptions, View};

/// The squared distance from a shape to the one that was seen.
struct Distance {
    seen: Array1<f64>,
    residual: Array1<f64>,
}

impl Energy for Distance {
    fn value(&mut self, shape: ArrayView1<f64>, _pose: &[f64]) -> f64 {
        self.residual = &shape - &self.seen;
        0.5 * self.residual.dot(&self.residual)
    }

    fn linearise(
        &mut self,
        jacobian: ArrayView2<f64>,
        gradient: &mut [f64],
        mut matrix: ArrayViewMut2<f64>,
    ) {
        gradient.copy_from_slice(&jacobian.t().dot(&self.residual).to_vec());
        matrix += &jacobian.t().dot(&jacobian);
    }
}

fn main() -> Result<(), Error> {
    // A bump whose place depends on |t|, so t and -t look the same.
    let bump = |t: f64, x: usize| 30.0 * (-(x as f64 / 4.0 - 2.0 - 2.0 * t.abs()).powi(2)).exp();
    let parameters = Array1::linspace(-1.0, 1.0, 60).insert_axis(Axis(1));
    let shapes = Array2::from_shape_fn((60, 24), |(i, x)| bump(parameters[[i, 0]], x));
    let views = [View::new(shapes.view(), 1.0 / 24.0), View::new(parameters.view(), 1.0)];
    let hierarchy = Hierarchy::fit(&views, shapes.dot(&shapes.t()).view(), &Options::default())?;

    let seen = Array1::from_shape_fn(24, |x| bump(0.6, x));
    let mut energy = Distance { residual: seen.clone(), seen };
    let (finest, options) = (hierarchy.finest(), SearchOptions::default());
    for fit in hierarchy.search(&mut energy, finest.latents().row(40), &[], &options)? {
        let t = finest.views()[1].mean(fit.latent.view())?[0];
        println!("t = {t:5.2}, energy {:.3}", fit.energy);
    }
    Ok(())
}
