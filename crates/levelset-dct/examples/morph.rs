//! Blends a ring into two discs through their coefficients, and prints each step with its number of contours.

use levelset_dct::ndarray::Array2;
use levelset_dct::{Descriptor, Error, Frame, FrameOptions, Pose, contours};

fn drawn(side: usize, contains: impl Fn(f64, f64) -> bool) -> Array2<bool> {
    let unit = |pixel: usize| 2.0 * pixel as f64 / side as f64 - 1.0;
    Array2::from_shape_fn((side, side), |(row, column)| contains(unit(column), unit(row)))
}

fn main() -> Result<(), Error> {
    let ring = drawn(60, |x, y| (0.35..0.8).contains(&x.hypot(y)));
    let discs = drawn(900, |x, y| (x.abs() - 0.4).hypot(y) < 0.3);
    let descriptor =
        Descriptor::new(Frame::for_masks(&[ring.view(), discs.view()], &FrameOptions::default())?)?;
    let (from, to) = (
        descriptor.describe(ring.view())?.coefficients,
        descriptor.describe(discs.view())?.coefficients,
    );
    for share in [0.0, 0.35, 0.65, 1.0] {
        let blend = (1.0 - share) * &from + share * &to;
        let level_set = descriptor.dct().inverse(blend.view())?;
        println!("{share}: {} contours", contours(level_set.view(), [1.0, 1.0])?.len());
        for row in descriptor.mask(blend.view(), &Pose::new(13.5, 10.5, 0.4), (22, 28))?.rows() {
            println!(
                "{}",
                row.iter().map(|&inside| if inside { "##" } else { "  " }).collect::<String>()
            );
        }
    }
    Ok(())
}
