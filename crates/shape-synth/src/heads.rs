//! Landmarks of a head that changes its expression and turns.
//!
//! A head is about two units wide. x runs right, y down and z away from the viewer.

use ndarray::{Array2, Array3, Axis, array};

use crate::random::Random;

/// A landmark at rest, then how full happiness, sadness and fear move it.
type Landmark = [[f64; 3]; 4];

const STILL: [f64; 3] = [0.0; 3];

#[rustfmt::skip]
const MIDLINE: [Landmark; 6] = [
    [[0.0, -0.42, -0.80], STILL, STILL, STILL],                                         // bridge of the nose
    [[0.0, 0.12, -1.12], STILL, STILL, STILL],                                          // its tip
    [[0.0, 0.26, -0.90], [0.0, -0.01, 0.0], STILL, STILL],                              // its base
    [[0.0, 0.47, -0.90], [0.0, -0.03, 0.02], [0.0, 0.01, -0.02], [0.0, -0.02, 0.0]],    // upper lip
    [[0.0, 0.65, -0.87], [0.0, 0.05, 0.02], [0.0, -0.03, -0.04], [0.0, 0.16, 0.04]],    // lower lip
    [[0.0, 1.10, -0.70], [0.0, 0.02, 0.0], [0.0, -0.03, -0.01], [0.0, 0.13, 0.06]],     // chin
];

/// The right half of the picture; the left half mirrors it.
#[rustfmt::skip]
const SIDE: [Landmark; 14] = [
    [[0.16, -0.62, -0.80], STILL, [-0.03, -0.09, 0.0], [-0.02, -0.12, 0.01]],           // inner brow
    [[0.42, -0.70, -0.74], [0.0, -0.02, 0.0], [-0.02, -0.01, 0.0], [0.0, -0.12, 0.01]], // middle brow
    [[0.68, -0.60, -0.54], [0.0, -0.02, 0.0], [0.0, 0.05, 0.0], [0.0, -0.07, 0.01]],    // outer brow
    [[0.20, -0.38, -0.66], STILL, STILL, STILL],                                        // inner eye corner
    [[0.40, -0.47, -0.68], [0.0, 0.01, 0.0], [0.0, 0.03, 0.0], [0.0, -0.05, 0.0]],      // upper lid
    [[0.60, -0.38, -0.54], STILL, STILL, STILL],                                        // outer eye corner
    [[0.40, -0.31, -0.66], [0.0, -0.03, 0.0], STILL, [0.0, 0.01, 0.0]],                 // lower lid
    [[0.19, 0.18, -0.80], [0.02, -0.02, 0.0], STILL, STILL],                            // wing of the nose
    [[0.18, 0.47, -0.85], [0.04, -0.05, 0.03], [0.0, 0.03, -0.01], [0.01, -0.01, 0.0]], // upper lip
    [[0.35, 0.55, -0.68], [0.11, -0.12, 0.08], [0.01, 0.10, 0.0], [0.05, 0.07, 0.04]],  // mouth corner
    [[0.18, 0.63, -0.82], [0.05, 0.01, 0.03], [0.0, 0.01, -0.02], [0.02, 0.14, 0.04]],  // lower lip
    [[0.98, -0.25, 0.15], STILL, STILL, STILL],                                         // ear
    [[0.86, 0.45, -0.02], [0.03, -0.02, 0.0], STILL, [0.0, 0.03, 0.01]],                // angle of the jaw
    [[0.50, 0.92, -0.40], [0.02, 0.0, 0.0], [0.0, 0.01, 0.0], [0.0, 0.09, 0.04]],       // jaw line
];

/// How many landmarks a head has.
pub const LANDMARKS: usize = MIDLINE.len() + 2 * SIDE.len();

/// Neutral, happy, sad and afraid.
pub const EXPRESSIONS: [[f64; 3]; 4] =
    [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// A head before an orthographic camera. Angles are in degrees, and apply in the order listed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Head {
    /// The strength of happiness, sadness and fear, each from 0 to 1.
    pub expression: [f64; 3],
    /// Turns the nose to the picture's right.
    pub yaw: f64,
    /// Lifts the nose.
    pub pitch: f64,
    /// Turns the picture clockwise.
    pub roll: f64,
}

impl Head {
    /// Each of [`EXPRESSIONS`] at yaws from -25 to 25 degrees in steps of 5: 44 heads.
    pub fn turning() -> Vec<Self> {
        let turn = |expression| {
            (-5..=5).map(move |step| Self {
                expression,
                yaw: f64::from(5 * step),
                ..Self::default()
            })
        };
        EXPRESSIONS.into_iter().flat_map(turn).collect()
    }

    /// Heads of any expression, within 35 degrees of yaw and 15 of pitch and roll.
    pub fn random(count: usize, seed: u64) -> Vec<Self> {
        let mut random = Random::new(seed);
        let mut draw = || Self {
            expression: [(); 3].map(|()| random.between(0.0, 1.0)),
            yaw: random.between(-35.0, 35.0),
            pitch: random.between(-15.0, 15.0),
            roll: random.between(-15.0, 15.0),
        };
        (0..count).map(|_| draw()).collect()
    }

    /// The landmarks in 3D before any turn, a row each.
    pub fn shape(&self) -> Array2<f64> {
        let place = |[rest, moves @ ..]: &Landmark| {
            [0, 1, 2].map(|axis| {
                rest[axis] + (0..3).map(|i| self.expression[i] * moves[i][axis]).sum::<f64>()
            })
        };
        let left = SIDE.iter().map(place).map(|[x, y, z]| [-x, y, z]);
        Array2::from(MIDLINE.iter().chain(&SIDE).map(place).chain(left).collect::<Vec<_>>())
    }

    /// The landmarks in the picture, a row each.
    pub fn landmarks(&self) -> Array2<f64> {
        let [(sy, cy), (sp, cp), (sr, cr)] =
            [self.yaw, self.pitch, self.roll].map(|angle| angle.to_radians().sin_cos());
        let camera =
            array![[cr, -sr], [sr, cr]].dot(&array![[cy, 0.0, -sy], [sp * sy, cp, sp * cy]]);
        self.shape().dot(&camera.t())
    }
}

/// The heads' landmarks as `[head, landmark, xy]`, with Gaussian noise of this standard deviation.
pub fn observe(heads: &[Head], noise: f64, seed: u64) -> Array3<f64> {
    let mut random = Random::new(seed);
    let mut views =
        Array3::from_shape_simple_fn((heads.len(), LANDMARKS, 2), || random.around(0.0, noise));
    for (mut view, head) in views.axis_iter_mut(Axis(0)).zip(heads) {
        view += &head.landmarks();
    }
    views
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOSE_TIP: usize = 1;

    #[test]
    fn the_nose_follows_yaw_and_pitch() {
        let nose = |yaw, pitch| {
            Head { yaw, pitch, ..Head::default() }.landmarks().row(NOSE_TIP).to_owned()
        };
        assert!((nose(90.0, 0.0)[0] - 1.12).abs() < 1e-12);
        assert!((nose(0.0, 90.0)[1] + 1.12).abs() < 1e-12);
    }

    #[test]
    fn observations_repeat_and_have_the_stated_noise() {
        let heads = Head::random(50, 1);
        let noisy = observe(&heads, 0.1, 2);
        assert_eq!(noisy, observe(&Head::random(50, 1), 0.1, 2));
        assert!(((noisy - observe(&heads, 0.0, 2)).std(0.0) - 0.1).abs() < 0.005);
    }
}
