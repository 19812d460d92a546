//! Equations 6, 8 and 10: the energy of a placed level set, and its derivatives.

use levelset_dct::Pose;
use ndarray::{Array1, Array2, ArrayView2, ArrayView3};
use shape_numerics::{ln_in_place, matmul};

use crate::error::Error;
use crate::evidence::Evidence;

/// How many pose parameters end each derivative: `x`, `y`, `ln scale` and `angle`.
pub const POSE_PARAMETERS: usize = 4;

/// The smooth Heaviside function rises from 0 to 1 between this level and its negative. Beyond,
/// it is exactly flat, so derivatives need only the band around the contour.
const BAND: f32 = 1.5;

/// The energy of one level set under one pose, with what its derivatives need.
#[derive(Debug, Clone)]
pub struct Evaluation {
    energy: f64,
    pose: Pose,
    grid: (usize, usize),
    band: Vec<BandPixel>,
}

/// The first and approximate second derivatives of the energy, by each basis image's weight and
/// then by the [`POSE_PARAMETERS`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Derivatives {
    /// The gradient.
    pub gradient: Array1<f64>,
    /// The Gauss-Newton matrix: the sum over pixels of the outer product of each one's gradient.
    pub matrix: Array2<f64>,
}

#[derive(Debug, Clone, Copy)]
struct BandPixel {
    place: Place,
    /// The slope of the level set along the grid's x and y.
    slope: [f32; 2],
    /// The derivative of this pixel's energy by its level.
    force: f32,
}

/// A point of the grid: the cell above and to the left of it, and how far past that cell it lies.
#[derive(Debug, Clone, Copy)]
struct Place {
    cell: usize,
    past: [f32; 2],
}

impl Place {
    #[inline(always)]
    fn new([x, y]: [f32; 2], columns: usize) -> Self {
        let (left, top) = (x as u32, y as u32);
        Self {
            cell: top as usize * columns + left as usize,
            past: [x - left as f32, y - top as f32],
        }
    }

    /// The bilinear interpolant and its slope.
    #[inline(always)]
    fn sample(self, image: &[f32], columns: usize) -> (f32, [f32; 2]) {
        let corners = &image[self.cell..self.cell + columns + 2];
        let (top_slope, bottom_slope) =
            (corners[1] - corners[0], corners[columns + 1] - corners[columns]);
        let [x, y] = self.past;
        let top = corners[0] + x * top_slope;
        let down = corners[columns] + x * bottom_slope - top;
        (top + y * down, [top_slope + y * (bottom_slope - top_slope), down])
    }
}

/// The bilinear interpolant of a row-major grid of `(rows, columns)` levels at the point `[x, y]`, and
/// its slope, exactly as the energy sees them. A point beyond the grid is moved to its edge.
///
/// # Panics
/// If the grid is smaller than 2 by 2, or `levels` does not fill it.
#[inline(always)]
pub fn interpolate(
    levels: &[f32],
    (rows, columns): (usize, usize),
    [x, y]: [f32; 2],
) -> (f32, [f32; 2]) {
    let inside = |place: f32, cells: usize| place.max(0.0).min(cells as f32 - 1.001);
    Place::new([inside(x, columns), inside(y, rows)], columns).sample(levels, columns)
}

impl Evidence {
    /// Evaluates `−Σ ln (H(Φ) P_f + (1 − H(Φ)) P_b)` over the pixels, less its value with no
    /// object, so a shape that the evidence supports has a negative energy.
    ///
    /// `level_set` is positive inside and in grid cells, and `pose` places it among the pixels.
    /// All beyond the grid is background.
    pub fn evaluate(&self, level_set: ArrayView2<'_, f32>, pose: &Pose) -> Evaluation {
        let grid @ (rows, columns) = level_set.dim();
        let level_set = level_set.as_standard_layout();
        let levels = level_set.as_slice().expect("standard layout");
        let log_odds = self.log_odds.as_slice().expect("standard layout");
        let (height, width) = self.log_odds.dim();
        let last = [columns as f32 - 1.0, rows as f32 - 1.0];
        let [origin, right, below] =
            [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|p| pose.image_to_grid(p));
        let step = [0, 1].map(|axis| (right[axis] - origin[axis]) as f32);

        let (sides, [lowest, highest]) = sides(levels, columns);

        let (mut inside, mut band, mut likelihoods) = (0.0, Vec::new(), Vec::new());
        for row in 0..height {
            let start = [0, 1].map(|axis| {
                (origin[axis] + row as f64 * (below[axis] - origin[axis])) as f32 + last[axis] / 2.0
            });
            let mut inside_row = 0.0;
            let (mut first, mut end) = (0.0, width as f32);
            for axis in [0, 1] {
                // The columns of this row that lie in the box. Where the row runs along an edge of
                // the box these are infinite or NaN, which `min` and `max` pass over.
                let [a, b] = [lowest, highest].map(|edge| (edge[axis] - start[axis]) / step[axis]);
                (first, end) = (a.min(b).max(first), (a.max(b) + 1.0).min(end));
            }
            for column in first as usize..end as usize {
                let [x, y] = [0, 1].map(|axis| start[axis] + column as f32 * step[axis]);
                if !(x >= 0.0 && y >= 0.0 && x < last[0] && y < last[1]) {
                    continue;
                }
                let place = Place::new([x, y], columns);
                let (level, slope) = match sides[place.cell] {
                    OUTSIDE => continue,
                    INSIDE => (BAND, [0.0; 2]),
                    _ => place.sample(levels, columns),
                };
                let pixel = row * width + column;
                if level >= BAND {
                    inside_row += log_odds[pixel];
                } else if level > -BAND {
                    let (heaviside, delta) = smooth_step(level);
                    let excess = self.odds[pixel] - 1.0;
                    let likelihood = 1.0 + heaviside * excess;
                    likelihoods.push(likelihood);
                    band.push(BandPixel { place, slope, force: -delta * excess / likelihood });
                }
            }
            inside += f64::from(inside_row);
        }
        ln_in_place(&mut likelihoods);
        let energy = -inside - likelihoods.into_iter().map(f64::from).sum::<f64>();
        Evaluation { energy, pose: *pose, grid, band }
    }
}

const OUTSIDE: u8 = 0;
const INSIDE: u8 = 2;

/// For each square of four cells, whether it lies wholly [`OUTSIDE`] or [`INSIDE`] the band or, with
/// a value between, may cross it. Also the least and greatest `[x, y]` of those not outside.
fn sides(levels: &[f32], columns: usize) -> (Vec<u8>, [[f32; 2]; 2]) {
    let from = |offset: usize| levels.get(offset..).unwrap_or_default();
    let corners = levels.iter().zip(from(1)).zip(from(columns).iter().zip(from(columns + 1)));
    let side = |((&a, &b), (&c, &d)): ((&f32, &f32), (&f32, &f32))| {
        let reaches = (a > -BAND) | (b > -BAND) | (c > -BAND) | (d > -BAND);
        u8::from(reaches) + u8::from((a >= BAND) & (b >= BAND) & (c >= BAND) & (d >= BAND))
    };
    let sides: Vec<u8> = corners.map(side).collect();
    let (mut lowest, mut highest) = ([f32::MAX; 2], [-1.0_f32; 2]);
    for (row, line) in sides.chunks(columns.max(1)).enumerate() {
        let Some(first) = line.iter().position(|&side| side != OUTSIDE) else { continue };
        let last = line.iter().rposition(|&side| side != OUTSIDE).unwrap_or(first);
        lowest = [lowest[0].min(first as f32), lowest[1].min(row as f32)];
        highest = [highest[0].max(last as f32 + 1.0), row as f32 + 1.0];
    }
    (sides, [lowest, highest])
}

/// The Heaviside function and its derivative, inside the band.
fn smooth_step(level: f32) -> (f32, f32) {
    let t = level / BAND;
    (0.5 + t * (0.75 - 0.25 * t * t), 0.75 / BAND * (1.0 - t * t))
}

impl Evaluation {
    /// The energy.
    pub fn energy(&self) -> f64 {
        self.energy
    }

    /// The derivatives of the energy. `basis` is `[image, row, column]`: the derivative of the
    /// level set by each shape parameter. It may hold no image, for the pose alone.
    ///
    /// # Errors
    /// The basis images are not of the level set's size.
    pub fn derivatives(&self, basis: ArrayView3<'_, f32>) -> Result<Derivatives, Error> {
        let (images, rows, columns) = basis.dim();
        if (rows, columns) != self.grid {
            let (expected, found) = (self.grid, (rows, columns));
            return Err(Error::Shape { what: "a basis image", expected, found });
        }
        let basis = basis.as_standard_layout();
        let mut forces = Vec::with_capacity((images + POSE_PARAMETERS) * self.band.len());
        for image in basis.outer_iter() {
            let image = image.to_slice().expect("standard layout");
            forces.extend(self.band.iter().map(|p| p.force * p.place.sample(image, columns).0));
        }
        let by_pose = self.pose_forces();
        for parameter in 0..POSE_PARAMETERS {
            forces.extend(by_pose.iter().map(|pixel| pixel[parameter]));
        }
        let forces = Array2::from_shape_vec((images + POSE_PARAMETERS, self.band.len()), forces)
            .expect("one row a parameter");
        Ok(Derivatives {
            gradient: forces.outer_iter().map(|row| f64::from(row.sum())).collect(),
            matrix: matmul(forces.view(), forces.t()).mapv(f64::from),
        })
    }

    /// Equation 10 for each pixel of the band.
    fn pose_forces(&self) -> Vec<[f32; POSE_PARAMETERS]> {
        let Pose { x, y, mirrored, .. } = self.pose;
        let [right, below] =
            [[x + 1.0, y], [x, y + 1.0]].map(|p| self.pose.image_to_grid(p).map(|v| v as f32));
        let turn = if mirrored { -1.0 } else { 1.0 };
        let (rows, columns) = (self.grid.0 as u32, self.grid.1 as u32);
        let forces = self.band.iter().map(|&BandPixel { place, slope: [along, down], force }| {
            let cell = place.cell as u32;
            let u = (cell % columns) as f32 + place.past[0] - (columns - 1) as f32 / 2.0;
            let v = (cell / columns) as f32 + place.past[1] - (rows - 1) as f32 / 2.0;
            // Moving the shape one way moves each pixel's grid point the other way.
            [right, below, [u, v], [-turn * v, turn * u]]
                .map(|[x, y]| -force * (along * x + down * y))
        });
        forces.collect()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use ndarray::{Array3, Axis};

    use super::*;

    fn evidence() -> Evidence {
        let log_odds = Array2::from_shape_fn((60, 70), |(row, column)| {
            let (x, y) = (column as f32 - 36.0, row as f32 - 27.0);
            3.0 * (0.2 * (14.0 - (0.6 * x * x + y * y + 0.4 * x * y).sqrt())).tanh()
        });
        Evidence::from_log_odds(log_odds.view()).unwrap()
    }

    fn basis() -> Array3<f32> {
        Array3::from_shape_fn((2, 40, 48), |(k, row, column)| {
            (0.2 * (k + 1) as f32 * column as f32 + 0.13 * row as f32).sin()
        })
    }

    /// At two basis weights and the four pose parameters.
    fn evaluate(point: [f64; 6], mirrored: bool) -> Evaluation {
        let mut level_set = Array2::from_shape_fn((40, 48), |(row, column)| {
            9.0 - (0.7 * (column as f32 - 21.0)).hypot(row as f32 - 20.0)
        });
        for (image, weight) in basis().axis_iter(Axis(0)).zip(point) {
            level_set.scaled_add(weight as f32, &image);
        }
        let pose =
            Pose { x: point[2], y: point[3], scale: point[4].exp(), angle: point[5], mirrored };
        evidence().evaluate(level_set.view(), &pose)
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let point = [0.4, -0.7, 33.2, 29.1, 0.15, 0.3];
        for mirrored in [false, true] {
            // The interpolant has kinks and the sums are `f32`, which limits the differences.
            let gradient = evaluate(point, mirrored).derivatives(basis().view()).unwrap().gradient;
            for (index, step) in [0.02, 0.02, 0.02, 0.02, 0.002, 0.002].into_iter().enumerate() {
                let [below, above] = [-step, step].map(|change| {
                    let mut moved = point;
                    moved[index] += change;
                    evaluate(moved, mirrored).energy()
                });
                let expected = (above - below) / (2.0 * step);
                assert_relative_eq!(gradient[index], expected, max_relative = 1e-2, epsilon = 0.02);
            }
        }
    }

    #[test]
    fn the_energy_is_equation_6_less_a_constant() {
        let evidence = evidence();
        let level_set = Array2::from_shape_fn((60, 70), |(row, column)| {
            12.3 - (column as f32 - 30.0).hypot(row as f32 - 25.0)
        });
        let textbook = |heaviside: &dyn Fn(f32) -> f64| -> f64 {
            let pixels = level_set.iter().zip(evidence.log_odds());
            pixels
                .map(|(&level, &log_odds)| {
                    let object = 1.0 / (1.0 + f64::from(-log_odds).exp());
                    -(heaviside(level) * object + (1.0 - heaviside(level)) * (1.0 - object)).ln()
                })
                .sum()
        };
        let expected =
            textbook(&|level| smooth_step(level.clamp(-BAND, BAND)).0.into()) - textbook(&|_| 0.0);
        let found = evidence.evaluate(level_set.view(), &Pose::new(34.5, 29.5, 1.0));
        assert_relative_eq!(found.energy(), expected, max_relative = 1e-5);
    }

    #[test]
    fn a_shape_off_the_picture_costs_nothing() {
        let found = evaluate([0.0, 0.0, 500.0, 0.0, 0.0, 0.0], false);
        assert_eq!(found.energy(), 0.0);
        assert!(found.derivatives(basis().view()).unwrap().matrix.iter().all(|&x| x == 0.0));
        assert!(found.derivatives(Array3::zeros((1, 3, 3)).view()).is_err());
    }
}
