//! The iteration of the paper's section 3.

use ndarray::Axis;

use crate::points::squared_distance;
use crate::{Error, Fundamental, ViewPair};

/// One round settles a pair whose stable points are rigid; others take a few.
const MAX_ROUNDS: usize = 20;

/// A round must at least halve the RMS step. The two fundamental matrices never agree exactly, so
/// what remains after that is a steady drift.
const LEAST_SQUARED_GAIN: f64 = 4.0;

/// Equation 3, until the step stops falling.
///
/// Each view's current points move to the other's epipolar lines. The text moves the mean's points,
/// which erases all deformation along the lines.
pub(crate) fn correspond(
    mut pair: ViewPair,
    stable: &[usize],
    stable_means: &ViewPair,
) -> Result<ViewPair, Error> {
    let mut last_step = f64::INFINITY;
    for _ in 0..MAX_ROUNDS {
        let halfway = |side: usize| {
            let other = &pair[1 - side];
            match Fundamental::estimate(
                other.select(Axis(0), stable).view(),
                stable_means[side].view(),
            ) {
                Ok(lines) => {
                    Ok((lines.move_to_lines(other.view(), pair[side].view())? + &pair[side]) / 2.0)
                }
                // The deformation drowns the baseline, so the lines would be noise.
                Err(Error::NoDepth) => Ok(pair[side].clone()),
                Err(error) => Err(error),
            }
        };
        let next = [halfway(0)?, halfway(1)?];
        let step = squared_distance(&next[0], &pair[0]) + squared_distance(&next[1], &pair[1]);
        if step * LEAST_SQUARED_GAIN >= last_step {
            break;
        }
        (pair, last_step) = (next, step);
    }
    Ok(pair)
}
