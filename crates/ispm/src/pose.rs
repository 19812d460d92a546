use affine_multiview::{Camera, Similarity};

use crate::Error;

/// A 2 x 3 camera matrix.
pub(crate) type Matrix = [[f64; 3]; 2];

/// A pose's parameters, in order: three of rotation, log scale, two of offset and two of stretch.
pub(crate) const PARAMETERS: usize = 8;

/// Where the two parameters of stretch start.
pub(crate) const STRETCH: usize = 6;

/// A camera whose image is this much narrower than it is long shows a line.
const LEAST_ASPECT: f64 = 1e-6;

/// A view direction and roll, in radians. They apply in the order listed.
///
/// One view does not tell near from far, so yaw and pitch are known up to one sign for the whole
/// model. Training takes the object to bulge towards the viewer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Angles {
    /// Turns the near side towards +x. It is 0 in the mean training view.
    pub yaw: f64,
    /// Turns the near side towards -y. It is 0 in the mean training view.
    pub pitch: f64,
    /// Turns the picture from +x towards +y.
    pub roll: f64,
}

/// How a sample sees the model: an affine camera, as a rotation, a scale, a stretch and an offset.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Its rows are the picture's x, y and depth axes in the model's frame.
    rotation: [[f64; 3]; 3],
    scale: f64,
    /// `[a, b]` of the matrix `[[1 + a, b], [b, 1 - a]]`, which follows the rotation.
    stretch: [f64; 2],
    offset: [f64; 2],
}

impl Default for Pose {
    /// The mean training view, at size 1 about the origin.
    fn default() -> Self {
        Self::new(Angles::default(), 1.0, [0.0; 2])
    }
}

impl Pose {
    /// An orthographic view in which the model has this [`size`](Self::size) and centre.
    pub fn new(angles: Angles, size: f64, centre: [f64; 2]) -> Self {
        let [(sy, cy), (sp, cp), (sr, cr)] =
            [angles.yaw, angles.pitch, angles.roll].map(f64::sin_cos);
        let (x, y) = ([cy, 0.0, -sy], [sp * sy, cp, sp * cy]);
        let rotation = [mix(cr, x, -sr, y), mix(sr, x, cr, y), [cp * sy, -sp, cp * cy]];
        Self { rotation, scale: size, stretch: [0.0; 2], offset: centre }
    }

    /// The view direction and roll.
    pub fn angles(&self) -> Angles {
        let [x, y, depth] = self.rotation;
        Angles {
            yaw: depth[0].atan2(depth[2]),
            pitch: (-depth[1]).clamp(-1.0, 1.0).asin(),
            roll: (-x[1]).atan2(y[1]),
        }
    }

    /// The RMS radius that the mean shape would have in the mean view, in the sample's units.
    pub fn size(&self) -> f64 {
        self.scale
    }

    /// Whether the sample is a mirror image of the usual ones. In affine views that is the same as
    /// being seen from behind, and the yaw is then beyond a right angle.
    pub fn is_mirrored(&self) -> bool {
        self.rotation[2][2] < 0.0
    }

    /// The camera from the model's 3D frame to the sample.
    pub fn camera(&self) -> Camera {
        Camera { matrix: self.matrix(), offset: self.offset }
    }

    /// The polar decomposition of a camera.
    pub(crate) fn from_camera(camera: &Camera) -> Result<Self, Error> {
        let [x, y] = camera.matrix;
        let normal = cross(x, y);
        let (xx, xy, yy, area) = (dot(x, x), dot(x, y), dot(y, y), dot(normal, normal).sqrt());
        if area.is_nan() || area <= LEAST_ASPECT * (xx + yy) {
            return Err(Error::Collinear);
        }
        let trace = (xx + yy + 2.0 * area).sqrt();
        let [a, b, c] = [xx + area, xy, yy + area].map(|entry| entry / trace);
        let rotation = [
            mix(c / area, x, -b / area, y),
            mix(-b / area, x, a / area, y),
            normal.map(|value| value / area),
        ];
        Ok(Self {
            rotation,
            scale: trace / 2.0,
            stretch: [(a - c) / trace, 2.0 * b / trace],
            offset: camera.offset,
        })
    }

    pub(crate) fn from_similarity(map: &Similarity) -> Result<Self, Error> {
        Ok(Self::from_camera(&Camera {
            matrix: map.matrix.map(|[x, y]| [x, y, 0.0]),
            offset: map.offset,
        })?
        .unstretched())
    }

    pub(crate) fn unstretched(self) -> Self {
        Self { stretch: [0.0; 2], ..self }
    }

    /// The pose after the picture is scaled and then shifted.
    pub(crate) fn placed(self, scale: f64, shift: [f64; 2]) -> Self {
        Self {
            scale: self.scale * scale,
            offset: [0, 1].map(|axis| self.offset[axis] * scale + shift[axis]),
            ..self
        }
    }

    pub(crate) fn rotation(&self) -> [[f64; 3]; 3] {
        self.rotation
    }

    pub(crate) fn stretch(&self) -> [f64; 2] {
        self.stretch
    }

    pub(crate) fn matrix(&self) -> Matrix {
        self.in_picture(self.rotation[0], self.rotation[1])
    }

    /// The transposed pseudo-inverse of the matrix: it takes a step in the picture to the shortest
    /// step in 3D that shows as it.
    pub(crate) fn lifting(&self) -> Matrix {
        let [a, b] = self.stretch;
        Self { scale: 1.0 / (self.scale * (1.0 - a * a - b * b)), stretch: [-a, -b], ..*self }
            .matrix()
    }

    /// The derivative of the matrix by each parameter.
    pub(crate) fn matrix_slopes(&self) -> [Matrix; PARAMETERS] {
        let ([x, y, depth], zero, scale) = (self.rotation, [0.0; 3], self.scale);
        let times = |factor: f64, row: [f64; 3]| row.map(|value| factor * value);
        [
            self.in_picture(zero, times(-1.0, depth)),
            self.in_picture(depth, zero),
            self.in_picture(times(-1.0, y), x),
            self.matrix(),
            [zero; 2],
            [zero; 2],
            [times(scale, x), times(-scale, y)],
            [times(scale, y), times(scale, x)],
        ]
    }

    /// The derivative of the depth axis by the first two parameters. The others leave it alone.
    pub(crate) fn direction_slopes(&self) -> [[f64; 3]; 2] {
        [self.rotation[1], self.rotation[0].map(|value| -value)]
    }

    /// The pose after a step in its parameters. The turn is by Cayley's formula.
    pub(crate) fn stepped(&self, step: &[f64; PARAMETERS]) -> Self {
        let half = [step[0] / 2.0, step[1] / 2.0, step[2] / 2.0];
        let factor = 2.0 / (1.0 + dot(half, half));
        let columns = [0, 1, 2].map(|column| {
            let axis = self.rotation.map(|row| row[column]);
            let turn = cross(half, axis);
            mix(1.0, axis, factor, mix(1.0, turn, 1.0, cross(half, turn)))
        });
        Self {
            rotation: [0, 1, 2].map(|row| columns.map(|column| column[row])),
            scale: self.scale * step[3].exp(),
            offset: [self.offset[0] + step[4], self.offset[1] + step[5]],
            stretch: [self.stretch[0] + step[STRETCH], self.stretch[1] + step[STRETCH + 1]],
        }
    }

    fn in_picture(&self, x: [f64; 3], y: [f64; 3]) -> Matrix {
        let ([a, b], scale) = (self.stretch, self.scale);
        [mix(scale * (1.0 + a), x, scale * b, y), mix(scale * b, x, scale * (1.0 - a), y)]
    }
}

fn mix(a: f64, x: [f64; 3], b: f64, y: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|i| a * x[i] + b * y[i])
}

fn dot(x: [f64; 3], y: [f64; 3]) -> f64 {
    x[0] * y[0] + x[1] * y[1] + x[2] * y[2]
}

fn cross(x: [f64; 3], y: [f64; 3]) -> [f64; 3] {
    [x[1] * y[2] - x[2] * y[1], x[2] * y[0] - x[0] * y[2], x[0] * y[1] - x[1] * y[0]]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_camera_gives_back_its_angles_size_and_stretch() {
        let truth = Pose {
            stretch: [0.1, -0.2],
            ..Pose::new(Angles { yaw: 2.0, pitch: -0.4, roll: 1.0 }, 3.0, [1.0, 2.0])
        };
        let found = Pose::from_camera(&truth.camera()).unwrap();
        let Angles { yaw, pitch, roll } = found.angles();
        let errors = [
            yaw - 2.0,
            pitch + 0.4,
            roll - 1.0,
            found.size() - 3.0,
            found.stretch[0] - 0.1,
            found.stretch[1] + 0.2,
        ];
        assert!(errors.iter().all(|error| error.abs() < 1e-12), "{errors:?}");
        assert!(found.is_mirrored());
        for (i, j) in [(0, 0), (0, 1), (1, 1)] {
            assert!((dot(found.matrix()[i], found.lifting()[j]) - f64::from(i == j)).abs() < 1e-12);
        }
    }
}
