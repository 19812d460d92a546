//! A shape with holes and with two parts.

use crate::canvas::{Canvas, to_segment};
use crate::random::Random;
use crate::samples::Samples;

/// Rounded plates, 100 units long, with a hole near each end and a loose disc above, in masks of `size`
/// pixels a side. The parameters are the radii `left_hole` and `right_hole`, from 7 to 16, and
/// `disc_angle`, from -40 to 40 degrees clockwise from the top.
pub fn plates(count: usize, size: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    let plate = |_| {
        let (holes, angle) =
            ([(); 2].map(|()| random.between(7.0, 16.0)), random.between(-40.0, 40.0));
        let mut canvas = Canvas::new((size, size), [0.0, 20.0], size as f64 / 130.0);
        let ends = [[-25.0, 0.0], [25.0, 0.0]];
        canvas.fill(&ends, 25.0, |[x, y]| {
            let in_hole =
                ends.iter().zip(holes).any(|(end, radius)| (x - end[0]).hypot(y) < radius);
            to_segment([x, y], ends).1 < 25.0 && !in_hole
        });
        let (sin, cos) = angle.to_radians().sin_cos();
        canvas.rod([[58.0 * sin, 58.0 * cos]; 2], [11.0; 2]);
        (canvas.mask, vec![holes[0], holes[1], angle])
    };
    Samples::collect(
        ["left_hole", "right_hole", "disc_angle"].map(String::from).into(),
        (0..count).map(plate),
    )
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    #[test]
    fn the_area_is_that_of_the_plate_and_disc_less_the_holes() {
        let plates = super::plates(10, 260, 3);
        for (mask, row) in plates.masks.iter().zip(plates.parameters.rows()) {
            let exact =
                50.0 * 50.0 + PI * (25.0 * 25.0 + 11.0 * 11.0 - row[0] * row[0] - row[1] * row[1]);
            let drawn = mask.iter().filter(|&&set| set).count() as f64 / 4.0;
            assert!((drawn / exact - 1.0).abs() < 0.01);
        }
    }
}
