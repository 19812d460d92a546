//! Joining a completed shape to the known contour.
//!
//! Where the contour is known, the bent examples still miss it a little. A Gaussian process carries
//! that residual into the unknown part. Its covariance is that of the examples, faded with distance
//! since there are few of them, plus a term that only asks for continuity.

use ndarray::{Array1, Array2};
use shape_numerics::{Cholesky, matmul};

use super::cells::Cell;
use super::completion::Completion;
use crate::Error;

/// The most known cells that the process is conditioned on: those nearest the unknown ones.
const OBSERVATIONS: usize = 240;

/// The length over which the examples' covariance fades, in cells.
const FADE: f32 = 18.0;

/// The variance of the term for continuity, its length, and the variance of an observed level.
const CONTINUITY: f32 = 0.4;
const REACH: f32 = 8.0;
const NOISE: f64 = 0.1;

impl Completion {
    /// The level set, shifted where it is not known so that it meets the known contour without a step.
    pub(super) fn joined(&self) -> Result<Array2<f32>, Error> {
        let mut level_set = self.level_set.clone();
        let Some((observed, trust)) = &self.observed else { return Ok(level_set) };
        let near_contour = |cell: Cell| self.level_set[cell].abs() < 2.5 + self.spread[cell];
        let is_open =
            Array2::from_shape_fn(trust.dim(), |cell| trust[cell] < 0.99 && near_contour(cell));
        let Ok(distances) = levelset_dct::signed_distance::<f32, _>(is_open.view()) else {
            return Ok(level_set);
        };
        let open: Vec<Cell> =
            is_open.indexed_iter().filter(|(_, open)| **open).map(|(cell, _)| cell).collect();
        let tells = |&cell: &Cell| {
            let sparse = if distances[cell] > -2.0 {
                (cell.0 + cell.1) % 2 == 0
            } else {
                cell.0 % 2 == 0 && cell.1 % 2 == 0
            };
            sparse
                && trust[cell] >= 0.99
                && observed[cell].abs().min(self.level_set[cell].abs()) < 2.0
        };
        let mut known: Vec<Cell> =
            ndarray::indices(trust.dim()).into_iter().filter(tells).collect();
        known.sort_by(|&a, &b| distances[b].total_cmp(&distances[a]));
        known.truncate(OBSERVATIONS);
        if known.is_empty() {
            return Ok(level_set);
        }
        let mut covariance = self.covariance(&known, &known).mapv(f64::from);
        covariance.diag_mut().mapv_inplace(|variance| variance + NOISE);
        let residuals: Array1<f64> =
            known.iter().map(|&cell| f64::from(observed[cell] - level_set[cell])).collect();
        let weights = Cholesky::new(covariance.view())?
            .solve_vector(residuals.view())
            .mapv(|weight| weight as f32);
        for (&cell, shift) in open.iter().zip(self.covariance(&open, &known).dot(&weights)) {
            level_set[cell] += shift;
        }
        Ok(level_set)
    }

    fn covariance(&self, from: &[Cell], to: &[Cell]) -> Array2<f32> {
        let total: f32 = self.members.iter().map(|(_, weight)| weight).sum();
        let deviations = |cells: &[Cell]| {
            Array2::from_shape_fn((self.members.len(), cells.len()), |(member, index)| {
                let (level_set, weight) = &self.members[member];
                (level_set[cells[index]] - self.level_set[cells[index]]) * (weight / total).sqrt()
            })
        };
        let by_offset = Array2::from_shape_fn(self.level_set.dim(), |(down, across)| {
            let squared = (down * down + across * across) as f32;
            [(-squared / (2.0 * FADE * FADE)).exp(), CONTINUITY * (-squared.sqrt() / REACH).exp()]
        });
        let mut covariance = matmul(deviations(from).t(), deviations(to).view());
        for (mut row, a) in covariance.outer_iter_mut().zip(from) {
            for (entry, b) in row.iter_mut().zip(to) {
                let [fade, continuity] = by_offset[(a.0.abs_diff(b.0), a.1.abs_diff(b.1))];
                *entry = *entry * fade + continuity;
            }
        }
        covariance
    }
}
