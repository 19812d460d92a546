//! Trains on synthetic walkers, hides the legs of new ones, and prints how well they are recovered.

use shape_segment::ndarray::s;
use shape_segment::{Examples, Model, Parameters, SearchOptions, TrainOptions};
use shape_synth::figures::walkers;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let training = walkers(400, 128, 1);
    let parameters = Parameters::from_array(&training.names, training.parameters.view())?;
    let examples = Examples::new(&training.masks).with_parameters(&parameters);
    let model = Model::fit(&examples, &TrainOptions::default())?;
    println!("{model}");

    for truth in walkers(5, 128, 2).masks {
        let mut probabilities = truth.mapv(f32::from);
        probabilities.slice_mut(s![75..100, ..]).fill(0.5);
        let found = model.complete(probabilities.view(), &SearchOptions::default())?;
        let (best, mask) = (found.best(), found.best().mask());
        let [shared, union] = [&mask & &truth, &mask | &truth].map(|m| m.mapv(f64::from).sum());
        println!("IoU {:.3}, {:.0}% filled in", shared / union, 100.0 * best.filled_share);
    }
    Ok(())
}
