use ndarray::{Array2, ArrayView2};

use crate::Error;
use crate::points::{MIN_POINTS, check_dimensions, check_values, is_present, map_points, rows};

/// A mirror image must leave this many times less squared error to be believed.
const MIRROR_GAIN: f64 = 4.0;

/// Or it must explain this much more of the target's energy, which only a broad shape can.
pub(crate) const MIRROR_MARGIN: f64 = 0.4;

/// A rotation, scaling and shift of the plane, with or without a reflection.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Similarity {
    /// `[x', y'] = matrix [x, y] + offset`.
    pub matrix: [[f64; 2]; 2],
    /// Where the origin goes.
    pub offset: [f64; 2],
}

impl Similarity {
    /// The least-squares similarity without reflection, over the points present in both views.
    ///
    /// # Errors
    /// The views differ in size, share under four points, or have no spread.
    pub fn between(from: ArrayView2<f64>, to: ArrayView2<f64>) -> Result<Self, Error> {
        Ok(Moments::new(from, to)?.similarity(false))
    }

    /// Like [`between`](Self::between), but reflects where that fits clearly better.
    ///
    /// # Errors
    /// As for [`between`](Self::between).
    pub fn allowing_mirror(from: ArrayView2<f64>, to: ArrayView2<f64>) -> Result<Self, Error> {
        let moments = Moments::new(from, to)?;
        let (plain, mirrored) = (moments.unexplained(false), moments.unexplained(true));
        Ok(moments.similarity(
            plain > MIRROR_GAIN * mirrored + f64::EPSILON.sqrt()
                || plain > mirrored + MIRROR_MARGIN,
        ))
    }

    /// Whether it reflects.
    pub fn is_mirrored(&self) -> bool {
        let [[a, b], [c, d]] = self.matrix;
        a * d < b * c
    }

    /// Maps n x 2 points. Missing points stay missing.
    ///
    /// # Panics
    /// If the array has under two columns.
    pub fn apply(&self, view: ArrayView2<f64>) -> Array2<f64> {
        map_points(view, |[x, y]| {
            [0, 1].map(|i| self.matrix[i][0] * x + self.matrix[i][1] * y + self.offset[i])
        })
    }
}

/// First and second moments of the points that two views share.
pub(crate) struct Moments {
    centroids: [[f64; 2]; 2],
    energies: [f64; 2],
    /// Sums of `to[i] * from[j]`, centred.
    cross: [[f64; 2]; 2],
}

impl Moments {
    pub(crate) fn new(from: ArrayView2<f64>, to: ArrayView2<f64>) -> Result<Self, Error> {
        for view in [from.view(), to.view()] {
            check_dimensions(view, [from.nrows(), 2])?;
            check_values(view, f64::is_infinite)?;
        }
        let (from, to) = (rows(from), rows(to));
        let pairs = || from.iter().zip(to.iter()).filter(|(a, b)| is_present(a) && is_present(b));
        let (mut count, mut sums) = (0, [[0.0; 2]; 2]);
        for (a, b) in pairs() {
            count += 1;
            sums = [[sums[0][0] + a[0], sums[0][1] + a[1]], [sums[1][0] + b[0], sums[1][1] + b[1]]];
        }
        if count < MIN_POINTS {
            return Err(Error::TooFewPoints { found: count, needed: MIN_POINTS });
        }
        let centroids = sums.map(|sum| sum.map(|total| total / count as f64));
        let (mut energies, mut cross) = ([0.0; 2], [[0.0; 2]; 2]);
        for (a, b) in pairs() {
            let (a, b) =
                ([0, 1].map(|i| a[i] - centroids[0][i]), [0, 1].map(|i| b[i] - centroids[1][i]));
            energies =
                [energies[0] + a[0] * a[0] + a[1] * a[1], energies[1] + b[0] * b[0] + b[1] * b[1]];
            cross = [0, 1].map(|i| [0, 1].map(|j| cross[i][j] + b[i] * a[j]));
        }
        match energies.into_iter().find(|energy| !energy.is_normal()) {
            Some(energy) => Err(Error::NoSpread { radius: (energy / count as f64).sqrt() }),
            None => Ok(Self { centroids, energies, cross }),
        }
    }

    /// The scaled cosine and sine of the best turn, after negating x if `mirrored`.
    fn turn(&self, mirrored: bool) -> [f64; 2] {
        let sign = if mirrored { -1.0 } else { 1.0 };
        let [[xx, xy], [yx, yy]] = self.cross;
        [sign * xx + yy, sign * yx - xy].map(|sum| sum / self.energies[0])
    }

    /// The share of the target's energy that the best similarity leaves.
    pub(crate) fn unexplained(&self, mirrored: bool) -> f64 {
        let [cos, sin] = self.turn(mirrored);
        1.0 - (cos * cos + sin * sin) * self.energies[0] / self.energies[1]
    }

    pub(crate) fn similarity(&self, mirrored: bool) -> Similarity {
        let [cos, sin] = self.turn(mirrored);
        let matrix = if mirrored { [[-cos, -sin], [-sin, cos]] } else { [[cos, -sin], [sin, cos]] };
        let [from, to] = self.centroids;
        Similarity {
            matrix,
            offset: [0, 1].map(|i| to[i] - matrix[i][0] * from[0] - matrix[i][1] * from[1]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Scene, assert_close};

    #[test]
    fn recovers_a_known_map_with_and_without_reflection() {
        let from = Scene::new(1, 9).view(0.0, 0.0);
        for matrix in [[[1.2, -0.9], [0.9, 1.2]], [[-1.2, 0.9], [0.9, 1.2]]] {
            let truth = Similarity { matrix, offset: [4.0, -7.0] };
            let mut to = truth.apply(from.view());
            to.row_mut(2).fill(f64::NAN);
            let found = Similarity::allowing_mirror(from.view(), to.view()).unwrap();
            assert_eq!(found.is_mirrored(), matrix[0][0] < 0.0);
            assert_close(&found.apply(from.view()), &truth.apply(from.view()), 1e-12);
            assert!(!Similarity::between(from.view(), to.view()).unwrap().is_mirrored());
        }
    }
}
