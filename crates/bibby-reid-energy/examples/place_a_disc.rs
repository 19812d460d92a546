//! Slides a disc over a photo, down the gradient of the energy, until it covers a red spot.

use bibby_reid_energy::ndarray::{Array2, Array3};
use bibby_reid_energy::{Error, Evidence, Histograms, Pose};

fn disc(size: usize, [x, y]: [f32; 2]) -> Array2<f32> {
    Array2::from_shape_fn((size, size), |(r, c)| 10.0 - (c as f32 - x).hypot(r as f32 - y))
}

fn main() -> Result<(), Error> {
    let spot = disc(64, [35.0, 30.0]);
    let colour = |r, c| if spot[[r, c]] > 0.0 { [200_u8, 40, 40] } else { [40, 120, 60] };
    let photo = Array3::from_shape_fn((64, 64, 3), |(r, c, channel)| colour(r, c)[channel]);

    let guess = disc(64, [30.0, 33.0]).mapv(|level| f32::from(level > 0.0));
    let histograms = Histograms::new(photo.view(), guess.view(), (1.0 - &guess).view())?;
    let evidence = Evidence::from_log_odds(histograms.log_odds(photo.view())?.view())?;

    let (shape, mut pose) = (disc(32, [15.5, 15.5]), Pose::new(30.0, 33.0, 1.0));
    for _ in 0..40 {
        let evaluation = evidence.evaluate(shape.view(), &pose);
        let gradient = evaluation.derivatives(Array3::zeros((0, 32, 32)).view())?.gradient;
        pose.x -= 0.005 * gradient[0];
        pose.y -= 0.005 * gradient[1];
    }
    println!("the spot is at 35, 30; the disc ends at {:.1}, {:.1}", pose.x, pose.y);
    Ok(())
}
