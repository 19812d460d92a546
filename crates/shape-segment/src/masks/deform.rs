//! Bending one level set smoothly onto the known part of another.

use bibby_reid_energy::interpolate;
use ndarray::{Array2, ArrayView2, ArrayViewMut2};
use shape_numerics::{DampedOptions, LeastSquaresProblem, damped_least_squares};

/// Level sets are smooth, so every second cell along each axis tells enough.
const STRIDE: usize = 2;

/// A level set, how far each of its cells can be trusted, and the lattice of displacements over it.
pub(super) struct Target {
    samples: Vec<Sample>,
    size: (usize, usize),
    /// The lattice's nodes along x and y.
    nodes: [usize; 2],
    /// The length of the contour that is trusted, roughly, in cells.
    contour: f32,
}

struct Sample {
    at: Lattice,
    level: f32,
    weight: f32,
}

/// A cell, the four lattice nodes around it, and their shares in its displacement.
#[derive(Clone, Copy)]
struct Lattice {
    point: [f32; 2],
    nodes: [u16; 4],
    shares: [f32; 4],
}

/// A level set bent onto a [`Target`].
pub(super) struct Bent {
    pub level_set: Array2<f32>,
    /// The disagreement that is left plus the cost of bending, for each cell of trusted contour.
    pub misfit: f32,
}

impl Target {
    /// `spacing` is the rough distance between nodes, in cells.
    pub(super) fn new(
        level_set: ArrayView2<'_, f32>,
        trust: ArrayView2<'_, f32>,
        spacing: f64,
    ) -> Self {
        let size @ (rows, columns) = level_set.dim();
        let nodes = [columns, rows]
            .map(|cells| ((cells as f64 / spacing).round() as usize).clamp(1, 12) + 1);
        let mut target = Self { samples: Vec::new(), size, nodes, contour: 1.0 };
        for row in (0..rows).step_by(STRIDE) {
            for column in (row / STRIDE % STRIDE..columns).step_by(STRIDE) {
                let (level, trust) = (level_set[[row, column]], trust[[row, column]]);
                if trust > 0.0 {
                    let weight = trust * (STRIDE * STRIDE) as f32;
                    target.samples.push(Sample { at: target.lattice(row, column), level, weight });
                    target.contour += weight * (1.0 - level.abs() / 2.0).max(0.0) / 2.0;
                }
            }
        }
        target
    }

    fn lattice(&self, row: usize, column: usize) -> Lattice {
        let ((left, x), (top, y)) = (
            between_nodes(column, self.size.1, self.nodes[0]),
            between_nodes(row, self.size.0, self.nodes[1]),
        );
        let width = self.nodes[0] as u16;
        let first = top * width + left;
        Lattice {
            point: [column as f32, row as f32],
            nodes: [first, first + 1, first + width, first + width + 1],
            shares: [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y],
        }
    }

    /// Bends a level set of the target's size. `stiffness` weighs the squared gradient of the
    /// displacement against the squared differences of level.
    pub(super) fn bend(&self, level_set: &Array2<f32>, stiffness: f64) -> Bent {
        let levels = level_set.as_slice().expect("standard layout");
        let mut problem = Problem { target: self, levels, stiffness, pulls: Vec::new() };
        let mut options = DampedOptions::default();
        options.iterations = 6;
        options.cost_tolerance = 0.015;
        let start = vec![0.0; 2 * self.nodes[0] * self.nodes[1]];
        let best = damped_least_squares(&mut problem, &start, &options);
        Bent {
            level_set: self.displaced(levels, &narrowed(&best.point)),
            misfit: best.cost as f32 / self.contour,
        }
    }

    /// The level set at every cell, under the nodes' displacements.
    fn displaced(&self, levels: &[f32], shifts: &[[f32; 2]]) -> Array2<f32> {
        let (rows, columns) = self.size;
        let mix =
            |a: [f32; 2], b: [f32; 2], share: f32| [0, 1].map(|k| a[k] + share * (b[k] - a[k]));
        let across: Vec<_> =
            (0..columns).map(|column| between_nodes(column, columns, self.nodes[0])).collect();
        let mut displaced = Vec::with_capacity(rows * columns);
        for row in 0..rows {
            let (top, share) = between_nodes(row, rows, self.nodes[1]);
            let above = &shifts[usize::from(top) * self.nodes[0]..];
            let line: Vec<_> = (0..self.nodes[0])
                .map(|node| mix(above[node], above[node + self.nodes[0]], share))
                .collect();
            displaced.extend((0_u16..).zip(&across).map(|(column, &(left, share))| {
                let [x, y] = mix(line[usize::from(left)], line[usize::from(left) + 1], share);
                interpolate(levels, self.size, [f32::from(column) + x, row as f32 + y]).0
            }));
        }
        Array2::from_shape_vec(self.size, displaced).expect("one level a cell")
    }
}

/// The node before a cell along one axis, and how far the cell is towards the next.
fn between_nodes(cell: usize, cells: usize, nodes: usize) -> (u16, f32) {
    let place = (cell * (nodes - 1)) as f32 / cells as f32;
    (place as u16, place - f32::from(place as u16))
}

fn narrowed(point: &[f64]) -> Vec<[f32; 2]> {
    point.chunks_exact(2).map(|shift| [shift[0] as f32, shift[1] as f32]).collect()
}

/// The unknowns are each node's displacement along x and y.
struct Problem<'a> {
    target: &'a Target,
    levels: &'a [f32],
    stiffness: f64,
    /// At the latest point: each sample that has a slope, with its residual, weight and that slope.
    pulls: Vec<(usize, f32, f32, [f32; 2])>,
}

/// Squared residuals count in full up to about this, and less and less beyond (a Cauchy loss), so
/// that a part that one shape lacks does not drag the rest.
const TOLERATED: f32 = 2.5;

/// The stiffness of a node against any displacement, over that against its neighbours'.
const TETHER: f64 = 0.01;

impl Problem<'_> {
    /// The displaced level set at a cell, and its slope.
    #[inline(always)]
    fn sample(&self, at: &Lattice, shifts: &[[f32; 2]]) -> (f32, [f32; 2]) {
        let [mut x, mut y] = at.point;
        for (&node, share) in at.nodes.iter().zip(at.shares) {
            let shift = shifts[usize::from(node)];
            (x, y) = (x + share * shift[0], y + share * shift[1]);
        }
        interpolate(self.levels, self.target.size, [x, y])
    }

    /// Each pair of unknowns that a spring joins.
    fn springs(&self) -> impl Iterator<Item = (usize, usize)> {
        let [across, down] = self.target.nodes;
        (0..2 * across * down).flat_map(move |unknown| {
            let left = (unknown / 2 % across > 0).then(|| (unknown, unknown - 2));
            left.into_iter().chain(unknown.checked_sub(2 * across).map(|above| (unknown, above)))
        })
    }
}

impl LeastSquaresProblem for Problem<'_> {
    fn cost(&mut self, point: &[f64]) -> f64 {
        /// Where the squashed distance is flatter than this, a sample pulls nowhere.
        const FLAT: f32 = 0.02;
        let shifts = narrowed(point);
        let mut cost = 0.0;
        self.pulls.clear();
        for (index, sample) in self.target.samples.iter().enumerate() {
            let (level, slope) = self.sample(&sample.at, &shifts);
            let residual = level - sample.level;
            let excess = residual * residual / TOLERATED;
            cost += sample.weight * if excess < 1e-2 { excess } else { (1.0 + excess).ln() };
            if slope[0] * slope[0] + slope[1] * slope[1] > FLAT {
                self.pulls.push((index, residual, sample.weight / (1.0 + excess), slope));
            }
        }
        let stretch: f64 = self.springs().map(|(a, b)| (point[a] - point[b]).powi(2)).sum();
        let shift: f64 = point.iter().map(|shift| shift * shift).sum();
        0.5 * (f64::from(TOLERATED * cost) + self.stiffness * (stretch + TETHER * shift))
    }

    fn linearise(
        &mut self,
        point: &[f64],
        gradient: &mut [f64],
        mut matrix: ArrayViewMut2<'_, f64>,
    ) {
        // Summed for each square of the lattice first, where the sums are dense and vectorise.
        let mut squares = vec![([[0.0_f32; 8]; 9], None); point.len() / 2];
        for &(index, residual, weight, slope) in &self.pulls {
            let at = &self.target.samples[index].at;
            let by_unknown: [f32; 8] = std::array::from_fn(|k| at.shares[k / 2] * slope[k % 2]);
            let (sums, nodes) = &mut squares[usize::from(at.nodes[0])];
            *nodes = Some(at.nodes);
            for (sums, factor) in sums.iter_mut().zip(by_unknown.into_iter().chain([residual])) {
                *sums = std::array::from_fn(|k| sums[k] + weight * factor * by_unknown[k]);
            }
        }
        for (sums, nodes) in squares {
            let Some(nodes) = nodes else { continue };
            let unknown = |k: usize| 2 * usize::from(nodes[k / 2]) + k % 2;
            for k in 0..8 {
                gradient[unknown(k)] += f64::from(sums[8][k]);
                (0..=k).for_each(|l| matrix[[unknown(k), unknown(l)]] += f64::from(sums[k][l]));
            }
        }
        for (a, b) in self.springs() {
            let force = self.stiffness * (point[a] - point[b]);
            (gradient[a], gradient[b]) = (gradient[a] + force, gradient[b] - force);
            for (entry, sign) in [([a, a], 1.0), ([b, b], 1.0), ([a, b], -1.0)] {
                matrix[entry] += sign * self.stiffness;
            }
        }
        for (unknown, shift) in point.iter().enumerate() {
            gradient[unknown] += self.stiffness * TETHER * shift;
            matrix[[unknown, unknown]] += self.stiffness * TETHER;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ellipse(x: f32, stretch: f32) -> Array2<f32> {
        Array2::from_shape_fn((48, 64), |(row, column)| {
            12.0 - ((column as f32 - x) / stretch).hypot(row as f32 - 23.5)
        })
    }

    #[test]
    fn a_disc_bends_onto_an_ellipse() {
        let wanted = ellipse(33.0, 1.25);
        let target = Target::new(wanted.view(), Array2::ones((48, 64)).view(), 14.0);
        let bent = target.bend(&ellipse(31.0, 1.0), 0.1).level_set;
        let on_contour = bent.iter().zip(&wanted).filter(|(_, wanted)| wanted.abs() < 1.0);
        assert!(on_contour.map(|(bent, wanted)| (bent - wanted).abs()).fold(0.0, f32::max) < 0.3);
    }

    #[test]
    fn the_gradient_matches_finite_differences() {
        let (wanted, disc) = (ellipse(33.0, 1.25), ellipse(31.0, 1.0));
        let trust = wanted.mapv(|level| f32::from(level.abs() < 6.0));
        let target = Target::new(wanted.view(), trust.view(), 20.0);
        let levels = disc.as_slice().unwrap();
        let mut problem = Problem { target: &target, levels, stiffness: 3.0, pulls: Vec::new() };
        let point: Vec<f64> = (0..24).map(|k| 0.8 * f64::from(k).sin()).collect();
        let mut gradient = vec![0.0; 24];
        problem.cost(&point);
        problem.linearise(&point, &mut gradient, Array2::zeros((24, 24)).view_mut());
        for (index, found) in gradient.into_iter().enumerate() {
            let [below, above] = [-0.02, 0.02].map(|change| {
                let mut moved = point.clone();
                moved[index] += change;
                problem.cost(&moved)
            });
            approx::assert_relative_eq!(
                found,
                (above - below) / 0.04,
                max_relative = 0.01,
                epsilon = 0.1
            );
        }
    }
}
