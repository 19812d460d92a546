//! Flattening a distance far from the contour.

use crate::error::{Error, check_range};
use crate::real::vectorised;

/// Past this, `tanh` is 1 to single precision.
const SATURATED: f32 = 9.0;

pub(crate) fn check(squash: Option<f64>) -> Result<(), Error> {
    squash.map_or(Ok(()), |limit| {
        check_range("the squash", limit, "0.01 to 1e6", (0.01..=1e6).contains(&limit))
    })
}

/// Replaces each distance `d` by `c tanh(d / c)`.
pub(crate) fn apply(squash: Option<f64>, distances: &mut [f32]) {
    let Some(limit) = squash.map(|limit| limit as f32) else { return };
    vectorised(
        #[inline(always)]
        || {
            for distance in distances {
                *distance = limit * tanh(*distance / limit);
            }
        },
    );
}

/// Lambert's continued fraction at half the argument, then the doubling formula. Unlike `f32::tanh` it vectorises.
#[inline(always)]
fn tanh(x: f32) -> f32 {
    let half = 0.5 * x.clamp(-SATURATED, SATURATED);
    let square = half * half;
    let above = half * (135_135.0 + square * (17_325.0 + square * (378.0 + square)));
    let below = 135_135.0 + square * (62_370.0 + square * (3_150.0 + square * 28.0));
    2.0 * above * below / (above * above + below * below)
}

#[test]
fn agrees_with_the_standard_library() {
    for step in -2000..2000 {
        let x = step as f32 / 100.0;
        assert!((tanh(x) - x.tanh()).abs() < 5e-7, "{x}");
    }
}
