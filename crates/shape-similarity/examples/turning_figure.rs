//! Prints the views of a turning figure that look most like the view from 40 degrees.

use levelset_dct::{Descriptor, Frame, FrameOptions};
use shape_similarity::ndarray::Array2;
use shape_similarity::{Neighbours, overlaps};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let figure = shape_synth::figures::turning(72, 128);
    let masks: Vec<_> = figure.masks.iter().map(|mask| mask.view()).collect();
    let frame = Frame::for_masks(&masks, &FrameOptions::default())?;
    let descriptor = Descriptor::new(frame)?;
    let mut aligned = Array2::default((0, frame.rows * frame.columns));
    for mask in masks {
        aligned
            .push_row(descriptor.describe(mask)?.level_set.mapv(|l| l > 0.0).flatten().view())?;
    }

    let similarities = overlaps(aligned.view());
    for view in Neighbours::nearest(figure.parameters.view(), 4).peaks(similarities.row(8))? {
        println!("{:3} degrees: overlap {:.2}", 5 * view, similarities[[8, view]]);
    }
    Ok(())
}
