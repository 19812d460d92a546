//! Trains a 2-D GP-LVM on 2000 and on 20,000 rows: `gplvm-scale [COLUMNS]`.

use std::error::Error;
use std::time::Instant;

use gplvm::{Gplvm, Options};
use shape_spaces_benches::sheet::{NOISE, sheet};

const INDUCING_POINTS: usize = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let columns = std::env::args().nth(1).map_or(Ok(100), |text| text.parse())?;
    let mut options = Options::new(2);
    options.inducing_points = Some(INDUCING_POINTS);
    let mut seconds = Vec::new();
    for rows in [2000, 20_000] {
        let data = sheet(rows, columns);
        let start = Instant::now();
        let model = Gplvm::fit(data.view(), &options)?;
        let elapsed = start.elapsed().as_secs_f64();
        let evaluations = model.training().map_or(0, |training| training.evaluations);
        let residuals = model.gp().predict_mean(model.latents())? - &data;
        let error = residuals.pow2().mean().unwrap_or(0.0).sqrt();
        println!(
            "{rows} x {columns}: {elapsed:.2} s, {evaluations} evaluations, RMS residual {error:.4} (noise {NOISE})"
        );
        seconds.push(elapsed);
    }
    println!("ten times the rows took {:.1} times as long", seconds[1] / seconds[0]);
    shape_spaces_benches::print_peak_memory();
    Ok(())
}
