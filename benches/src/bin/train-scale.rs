//! Trains on 200, 2000 and 20,000 synthetic walkers with their joints, and then loads each model and
//! fits one mask.

use std::error::Error;
use std::time::Instant;

use shape_io::{ModelKind, decode_model, encode_model};
use shape_segment::{Examples, Model, Parameters, SearchOptions, TrainOptions};
use shape_spaces_benches::print_peak_memory;
use shape_synth::figures::walkers;

const SIZE: usize = 200;

fn main() -> Result<(), Box<dyn Error>> {
    let unseen = walkers(1, SIZE, 2).masks.remove(0);
    for count in [200, 2000, 20_000] {
        let samples = walkers(count, SIZE, 1);
        let parameters = Parameters::from_array(&samples.names, samples.parameters.view())?;
        let examples = Examples::new(&samples.masks).with_parameters(&parameters);
        let start = Instant::now();
        let model = Model::fit(&examples, &TrainOptions::default())?;
        let training = start.elapsed();

        let bytes = encode_model(ModelKind::Silhouettes, &model)?;
        let start = Instant::now();
        let model: Model = decode_model(ModelKind::Silhouettes, &bytes)?;
        model.repair(unseen.view(), &SearchOptions::default())?;
        let (fit, megabytes) = (start.elapsed(), bytes.len() as f64 / 1e6);
        println!(
            "{count} masks: train {training:.2?}, model {megabytes:.1} MB, load and fit {fit:.1?}"
        );
    }
    print_peak_memory();
    Ok(())
}
