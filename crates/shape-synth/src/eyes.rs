//! The whites of a pair of eyes that look at a screen.
//!
//! The parameters `gaze_x` and `gaze_y` are the point looked at, in millimetres from the screen's centre,
//! rightwards in the picture and up. The screen is [`SCREEN_DISTANCE`] from the eyes.

use ndarray::Array2;

use crate::canvas::{Canvas, Point};
use crate::random::Random;
use crate::samples::Samples;

/// From the eyes to the screen, in millimetres.
pub const SCREEN_DISTANCE: f64 = 600.0;

/// The calibration grid of "Shared Shape Spaces": its dots across and down, and their spacing in millimetres.
const DOTS: [usize; 2] = [16, 10];
const DOT_SPACING: f64 = 32.23;

/// An adult's measures, in millimetres.
const EYE_SEPARATION: f64 = 63.0;
const EYEBALL_RADIUS: f64 = 12.0;
const IRIS_RADIUS: f64 = 5.8;
const OPENING_WIDTH: f64 = 28.0;

/// The width that a mask shows, in millimetres. Its height is a quarter of that.
const FIELD: f64 = 110.0;

/// One look at each dot of a grid of 16 by 10, 32.23 mm apart, in masks `width` pixels wide.
pub fn calibration(width: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    let dots = (0..DOTS[0] * DOTS[1]).map(|dot| [dot % DOTS[0], dot / DOTS[0]]);
    samples(dots.map(|dot| {
        look([0, 1].map(|axis| DOT_SPACING * dot[axis] as f64 - reach(axis)), width, &mut random)
    }))
}

/// Looks at random points within the same grid.
pub fn glances(count: usize, width: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    samples((0..count).map(|_| {
        look([0, 1].map(|axis| random.between(-reach(axis), reach(axis))), width, &mut random)
    }))
}

fn reach(axis: usize) -> f64 {
    DOT_SPACING * (DOTS[axis] - 1) as f64 / 2.0
}

fn samples(looks: impl Iterator<Item = (Array2<bool>, Vec<f64>)>) -> Samples {
    Samples::collect(vec!["gaze_x".into(), "gaze_y".into()], looks)
}

/// Each white is the opening between two lids, less the iris. The lids follow the gaze, and open a
/// little differently at every look.
fn look(gaze: Point, width: usize, random: &mut Random) -> (Array2<bool>, Vec<f64>) {
    let mut canvas = Canvas::new((width.div_ceil(4), width), [0.0, 0.0], width as f64 / FIELD);
    let openness = random.around(1.0, 0.04);
    for centre in [-EYE_SEPARATION / 2.0, EYE_SEPARATION / 2.0] {
        let towards = [gaze[0] - centre, gaze[1]];
        let sines =
            towards.map(|offset| offset / towards[0].hypot(towards[1]).hypot(SCREEN_DISTANCE));
        let iris = sines.map(|sine| EYEBALL_RADIUS * sine);
        let radii = sines.map(|sine| IRIS_RADIUS * (1.0 - sine * sine).sqrt());
        let (upper, lower) = (openness * (5.4 + 0.7 * iris[1]), openness * (-5.2 + 0.2 * iris[1]));
        canvas.fill(&[[centre, 0.0]], OPENING_WIDTH / 2.0, |[x, y]| {
            let x = x - centre;
            let arch = 1.0 - (2.0 * x / OPENING_WIDTH).powi(2);
            // The outer corner sits higher than the inner one.
            let above_corners = y - 0.06 * x * centre.signum();
            let in_iris = ((x - iris[0]) / radii[0]).hypot((y - iris[1]) / radii[1]) < 1.0;
            (lower * arch..upper * arch).contains(&above_corners) && !in_iris
        });
    }
    (canvas.mask, gaze.to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::s;

    #[test]
    fn the_white_moves_against_the_gaze() {
        let eyes = calibration(220, 1);
        assert_eq!(eyes.masks.len(), 160);
        let surplus_on_the_left = |look: usize| {
            let white = |from: usize, to: usize| {
                eyes.masks[look].slice(s![.., from..to]).iter().filter(|&&set| set).count()
            };
            white(0, 47) as f64 - white(47, 110) as f64
        };
        assert!(eyes.parameters[[80, 0]] < -240.0 && surplus_on_the_left(80) < -50.0);
        assert!(eyes.parameters[[95, 0]] > 240.0 && surplus_on_the_left(95) > 50.0);
    }
}
