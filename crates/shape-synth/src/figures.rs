//! An articulated person, about 175 centimetres tall, seen by a distant camera.
//!
//! The parameters are joint positions in centimetres from the pelvis: x to the picture's right, y up, and z
//! towards the camera. Their names are those of [`JOINTS`] with `_x`, `_y` and `_z`.

use std::f64::consts::TAU;

use ndarray::Array2;

use crate::canvas::Canvas;
use crate::random::Random;
use crate::samples::Samples;

/// The joints, in the order of the parameters.
pub const JOINTS: [&str; 15] = [
    "head",
    "neck",
    "chest",
    "left_shoulder",
    "left_elbow",
    "left_wrist",
    "left_hip",
    "left_knee",
    "left_ankle",
    "right_shoulder",
    "right_elbow",
    "right_wrist",
    "right_hip",
    "right_knee",
    "right_ankle",
];

/// The side of the square that a mask shows, in centimetres: room for raised arms.
const FIELD: f64 = 250.0;

/// Star jumps seen from the front, at random moments and by people of different build, in masks of
/// `size` pixels a side. The parameters leave out z.
pub fn star_jumps(count: usize, size: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    samples(2, size, (0..count).map(|_| Figure::star_jump(&mut random)))
}

/// People of different build at random moments of a stride, walking in random directions.
pub fn walkers(count: usize, size: usize, seed: u64) -> Samples {
    let mut random = Random::new(seed);
    let walker = |_| {
        let (phase, stride, yaw) =
            (random.between(0.0, TAU), random.around(1.0, 0.12), random.between(0.0, TAU));
        Figure {
            girth: random.around(1.0, 0.06),
            lean: random.around(0.0, 0.015),
            ..Figure::walking(phase, stride, yaw)
        }
    };
    samples(3, size, (0..count).map(walker))
}

/// One person in mid-stride, turning once in `count` equal steps, starting face on.
///
/// Views half a turn apart look alike, though the joints differ: the person faces the other way.
pub fn turning(count: usize, size: usize) -> Samples {
    samples(
        3,
        size,
        (0..count).map(|step| Figure::walking(TAU / 4.0, 1.0, TAU * step as f64 / count as f64)),
    )
}

fn samples(axes: usize, size: usize, figures: impl Iterator<Item = Figure>) -> Samples {
    let names = JOINTS.iter().flat_map(|joint| {
        ["x", "y", "z"][..axes].iter().map(move |axis| format!("{joint}_{axis}"))
    });
    let sample = |figure: Figure| {
        let joints = figure.joints();
        (
            silhouette(&joints, figure.girth, size),
            joints.iter().flat_map(|joint| &joint[..axes]).copied().collect(),
        )
    };
    Samples::collect(names.collect(), figures.map(sample))
}

/// The direction of a bone, in radians from straight down.
#[derive(Clone, Copy, Default)]
struct Bone {
    outwards: f64,
    forwards: f64,
}

struct Figure {
    /// Upper arm, forearm, thigh and shin, on the left and on the right.
    bones: [[Bone; 4]; 2],
    /// The trunk's tilt to the left, in radians.
    lean: f64,
    /// The turn about the vertical, from facing the camera.
    yaw: f64,
    /// The thickness of the body, as a multiple of the usual.
    girth: f64,
}

impl Figure {
    fn star_jump(random: &mut Random) -> Self {
        let open = random.between(0.0, 1.0);
        let (spread, bend) = (open * random.around(0.36, 0.05), random.around(0.3, 0.12));
        let bones = [(); 2].map(|()| {
            let (arm, leg) =
                (0.15 + 2.6 * open + random.around(0.0, 0.05), spread + random.around(0.01, 0.015));
            [arm, arm + 2.0 * bend * open, leg, 0.85 * leg]
                .map(|outwards| Bone { outwards, forwards: 0.0 })
        });
        Self { bones, lean: random.around(0.0, 0.02), yaw: 0.0, girth: random.around(1.0, 0.06) }
    }

    fn walking(phase: f64, stride: f64, yaw: f64) -> Self {
        let bones = [phase, phase + TAU / 2.0].map(|phase| {
            let swing = stride * phase.sin();
            // The knee bends while its leg swings forwards, and each arm moves against its own leg.
            let knee = 0.08 + 0.9 * phase.cos().max(0.0).powi(2);
            let angles = [
                (0.12, -0.45 * swing),
                (0.1, 0.15 - 0.6 * swing),
                (0.02, 0.42 * swing + 0.4 * knee),
                (0.0, 0.42 * swing - 0.6 * knee),
            ];
            angles.map(|(outwards, forwards)| Bone { outwards, forwards })
        });
        Self { bones, lean: 0.0, yaw, girth: 1.0 }
    }

    fn joints(&self) -> Vec<[f64; 3]> {
        let (sin, cos) = self.lean.sin_cos();
        let on_trunk = |left: f64, up: f64| [cos * left + sin * up, cos * up - sin * left, 0.0];
        let mut joints = vec![on_trunk(0.0, 70.0), on_trunk(0.0, 55.0), on_trunk(0.0, 36.0)];
        for (side, bones) in [1.0, -1.0].into_iter().zip(self.bones) {
            let limbs = [
                (on_trunk(side * 18.0, 49.0), [30.0, 31.0]),
                ([side * 9.0, 0.0, 0.0], [44.0, 44.0]),
            ];
            for ((mut joint, lengths), bones) in limbs.into_iter().zip(bones.chunks(2)) {
                joints.push(joint);
                for (length, Bone { outwards, forwards }) in lengths.into_iter().zip(bones) {
                    let step = [
                        side * outwards.sin(),
                        -outwards.cos() * forwards.cos(),
                        outwards.cos() * forwards.sin(),
                    ];
                    joint = [0, 1, 2].map(|axis| joint[axis] + length * step[axis]);
                    joints.push(joint);
                }
            }
        }
        let (sin, cos) = self.yaw.sin_cos();
        joints.into_iter().map(|[x, y, z]| [cos * x + sin * z, y, cos * z - sin * x]).collect()
    }
}

fn silhouette(joints: &[[f64; 3]], girth: f64, size: usize) -> Array2<bool> {
    let mut canvas = Canvas::new((size, size), [0.0, 10.0], size as f64 / FIELD);
    let mut rod = |ends: [usize; 2], radii: [f64; 2]| {
        canvas.rod(
            ends.map(|joint| [joints[joint][0], joints[joint][1]]),
            radii.map(|radius| girth * radius),
        );
    };
    let [head, neck, chest] = [0, 1, 2];
    rod([head, head], [11.0 / girth; 2]);
    rod([head, neck], [5.5, 6.0]);
    rod([neck, chest], [6.0, 15.0]);
    for first in [3, 9] {
        let [shoulder, elbow, wrist, hip, knee, ankle] = std::array::from_fn(|joint| first + joint);
        rod([chest, shoulder], [12.0, 6.5]);
        rod([shoulder, elbow], [6.0, 5.0]);
        rod([elbow, wrist], [5.0, 4.0]);
        rod([chest, hip], [14.0, 10.0]);
        rod([hip, knee], [10.0, 6.5]);
        rod([knee, ankle], [6.5, 5.0]);
    }
    canvas.mask
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joints_lie_inside_an_unclipped_silhouette() {
        for (samples, axes) in [(star_jumps(40, 125, 1), 2), (walkers(40, 125, 1), 3)] {
            for (mask, joints) in samples.masks.iter().zip(samples.parameters.rows()) {
                for joint in joints.to_vec().chunks(axes) {
                    assert!(
                        mask[[(67.5 - joint[1] / 2.0) as usize, (62.5 + joint[0] / 2.0) as usize]]
                    );
                }
                assert!(
                    [mask.row(0), mask.row(124), mask.column(0), mask.column(124)]
                        .iter()
                        .flatten()
                        .all(|&set| !set)
                );
            }
        }
    }

    #[test]
    fn opposite_views_look_alike_but_have_other_joints() {
        let turn = turning(36, 128);
        let overlap = |a: usize, b: usize| {
            let count = |mask: Array2<bool>| mask.iter().filter(|&&set| set).count() as f64;
            count(&turn.masks[a] & &turn.masks[b]) / count(&turn.masks[a] | &turn.masks[b])
        };
        assert!(overlap(4, 22) > overlap(4, 9) + 0.05);
        assert!((&turn.parameters.row(4) - &turn.parameters.row(22)).abs().mean().unwrap() > 10.0);
    }

    #[test]
    fn the_seed_decides_the_result() {
        assert_eq!(star_jumps(3, 64, 5), star_jumps(3, 64, 5));
        assert_ne!(star_jumps(3, 64, 5), star_jumps(3, 64, 6));
    }
}
