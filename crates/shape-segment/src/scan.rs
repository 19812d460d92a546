//! Scoring every training shape against the evidence, over places, sizes and orientations.

use std::f64::consts::TAU;

use levelset_dct::{Border, Frame, Pose};
use ndarray::{Array2, ArrayView2, Axis, concatenate, s};
use rayon::prelude::*;
use shape_numerics::{Keep, Pca, matmul};

use crate::Error;
use crate::basis::Basis;
use crate::placing::on_grid;

/// Grid cells along a side of a template's cell.
const PITCH: usize = 2;

/// Principal components that are kept of the templates.
const COMPONENTS: usize = 63;

/// The training shapes at half resolution, as a low-rank matrix, so that a scan is two products.
#[derive(Debug, Clone)]
pub(crate) struct Templates {
    /// The rows and columns of a template.
    pub size: (usize, usize),
    /// The row and column of each cell that some shape covers.
    pub cells: Vec<[u16; 2]>,
    /// The mean and then the components, a row each over `cells`.
    pub components: Array2<f32>,
    /// For each shape, a row: 1 and then its scores.
    pub weights: Array2<f32>,
}

/// How far a scan looks around its starting pose, and how closely.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reach {
    /// Steps each way along x and y.
    pub steps: usize,
    /// Template cells to a step. A cell is about a tenth of the shape's radius.
    pub stride: usize,
    /// The smallest and largest size, over that of the starting pose.
    pub scales: [f64; 2],
    /// How many sizes to try, from 1.
    pub sizes: usize,
    /// Only the first of the training shapes, which are well spread, and few components.
    pub rough: bool,
}

impl Reach {
    /// Around a pose that is nearly right.
    pub(crate) const NEAR: Self =
        Self { steps: 2, stride: 1, scales: [0.9, 1.11], sizes: 5, rough: false };
}

/// The score of a shape that covers exactly the pixels with positive evidence.
pub(crate) fn ideal_score(evidence: ArrayView2<'_, f32>) -> f32 {
    evidence.fold(0.0, |sum, &value| sum + value.max(0.0))
}

/// The best pose of one training shape.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Match {
    pub example: usize,
    pub pose: Pose,
    /// The evidence summed over the pixels under the shape.
    pub score: f32,
}

impl Match {
    /// How far it is from the [`ideal_score`]. The templates' blur keeps even a perfect one 2% short.
    pub(crate) fn shortfall(&self, ideal: f32) -> f32 {
        (ideal - self.score).max(0.02 * ideal)
    }

    /// The matches of the examples that are allowed, or all if that leaves none.
    pub(crate) fn allowed(mut matches: Vec<Self>, allowed: Option<&[bool]>) -> Vec<Self> {
        if let Some(allowed) =
            allowed.filter(|allowed| matches.iter().any(|found| allowed[found.example]))
        {
            matches.retain(|found| allowed[found.example]);
        }
        matches
    }
}

impl Templates {
    pub(crate) fn size_for(frame: &Frame) -> (usize, usize) {
        (frame.rows / PITCH, frame.columns / PITCH)
    }

    /// From each training shape's scores.
    pub(crate) fn fit(basis: &Basis, scores: ArrayView2<'_, f32>) -> Result<Self, Error> {
        let size = Self::size_for(basis.frame());
        let covered = (0..scores.nrows()).into_par_iter().map(|example| {
            let level_set = basis.level_set(scores.row(example))?;
            let blocks = level_set.exact_chunks((PITCH, PITCH)).into_iter();
            let share =
                |level: f32| f64::from(level + 0.5).clamp(0.0, 1.0) / (PITCH * PITCH) as f64;
            Ok(blocks.map(|block| block.fold(0.0, |sum, &level| sum + share(level))).collect())
        });
        let covered = covered.collect::<Result<Vec<Vec<f64>>, Error>>()?;
        let used =
            (0..size.0 * size.1).filter(|&cell| covered.iter().any(|shape| shape[cell] > 0.0));
        let used: Vec<usize> = used.collect();
        let rows = Array2::from_shape_fn((covered.len(), used.len()), |(i, j)| covered[i][used[j]]);
        let pca = Pca::fit(rows.view(), Keep::Components(COMPONENTS))?;
        let components = concatenate![Axis(0), pca.mean().insert_axis(Axis(0)), pca.components()];
        let weights =
            concatenate![Axis(1), Array2::ones((rows.nrows(), 1)), pca.project(rows.view())];
        let narrow = |matrix: Array2<f64>| matrix.as_standard_layout().mapv(|value| value as f32);
        let cells =
            used.iter().map(|cell| [(cell / size.1) as u16, (cell % size.1) as u16]).collect();
        Ok(Self { size, cells, components: narrow(components), weights: narrow(weights) })
    }

    /// Every shape's best pose, best first. `evidence` is positive on the object, like log-odds, and
    /// counts as `beyond` outside its array.
    pub(crate) fn scan(
        &self,
        evidence: ArrayView2<'_, f32>,
        beyond: f32,
        around: &Pose,
        reach: &Reach,
    ) -> Result<Vec<Match>, Error> {
        const ROUGH: (usize, usize) = (192, 24);
        let (all, rank) = self.weights.dim();
        let (examples, rank) =
            if reach.rough { (all.min(ROUGH.0), rank.min(ROUGH.1)) } else { (all, rank) };
        let (components, weights) =
            (self.components.slice(s![..rank, ..]), self.weights.slice(s![..examples, ..rank]));
        let (margin, side) = (reach.steps * reach.stride, 2 * reach.steps + 1);
        let padded = (self.size.0 + 2 * margin, self.size.1 + 2 * margin);
        let offsets: Vec<usize> = self
            .cells
            .iter()
            .map(|&[row, column]| row as usize * padded.1 + column as usize)
            .collect();

        let unseen = |example| Match { example, pose: *around, score: f32::NEG_INFINITY };
        let mut matches: Vec<Match> = (0..examples).map(unseen).collect();
        let mut windows = Array2::zeros((side * side, offsets.len()));
        for size in 0..reach.sizes {
            let [smallest, largest] = reach.scales;
            let along = size as f64 / (reach.sizes - 1).max(1) as f64;
            let scale = around.scale * smallest * (largest / smallest).powf(along);
            let coarse = Pose { scale: scale * PITCH as f64, ..*around };
            let sampled = on_grid(evidence, &coarse, Border::Constant(beyond), padded)?;
            let sampled = sampled.as_slice().expect("standard layout");
            let corner = |shift: usize| [shift % side * reach.stride, shift / side * reach.stride];
            for (shift, mut window) in windows.outer_iter_mut().enumerate() {
                let [left, top] = corner(shift);
                let shifted = &sampled[top * padded.1 + left..];
                let window = window.as_slice_mut().expect("standard layout");
                window
                    .iter_mut()
                    .zip(&offsets)
                    .for_each(|(value, &offset)| *value = shifted[offset]);
            }
            let projected = matmul(windows.view(), components.t()) * coarse.scale.powi(2) as f32;
            for (shift, scores) in matmul(projected.view(), weights.t()).outer_iter().enumerate() {
                let [x, y] =
                    coarse.grid_to_image(corner(shift).map(|cells| cells as f64 - margin as f64));
                for (best, &score) in matches.iter_mut().zip(scores) {
                    if score > best.score {
                        (best.pose, best.score) = (Pose { x, y, scale, ..*around }, score);
                    }
                }
            }
        }
        matches
            .sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.example.cmp(&b.example)));
        Ok(matches)
    }

    /// The best match at each turn and mirror image that beats the turns beside it, best first.
    pub(crate) fn scan_orientations(
        &self,
        evidence: ArrayView2<'_, f32>,
        beyond: f32,
        around: &Pose,
        reach: &Reach,
        allowed: Option<&[bool]>,
    ) -> Result<Vec<Match>, Error> {
        const TURNS: usize = 24;
        let best = (0..2 * TURNS).into_par_iter().map(|index| {
            let angle = (index % TURNS) as f64 / TURNS as f64 * TAU;
            let turned = Pose { angle, mirrored: index >= TURNS, ..*around };
            Ok(Match::allowed(self.scan(evidence, beyond, &turned, reach)?, allowed)[0])
        });
        let best = best.collect::<Result<Vec<Match>, Error>>()?;
        let mut peaks = Vec::new();
        for circle in best.chunks(TURNS) {
            for (turn, found) in circle.iter().enumerate() {
                let [before, after] =
                    [TURNS - 1, 1].map(|step| circle[(turn + step) % TURNS].score);
                if found.score >= before.max(after) {
                    // The vertex of the parabola through the three scores.
                    let past =
                        0.5 * (after - before) / (2.0 * found.score - before - after).max(1e-6);
                    let angle = found.pose.angle + f64::from(past) * TAU / TURNS as f64;
                    peaks.push(Match { pose: Pose { angle, ..found.pose }, ..*found });
                }
            }
        }
        peaks.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(peaks)
    }
}
