//! Restoring what lies behind something else.

use ndarray::Zip;

use super::confidence::overlap;
use super::maps::{CLEAR, chance_of};
use super::sighting::Sighting;
use crate::{Error, Model, SearchOptions};

/// Cells inside the fitted shape from which on a gap in the mask is no mere misfit of the contour.
const DEEP: f32 = 1.5;
/// The area of such gaps, over the mask's, that suggests an occluder.
const SUSPECT: f32 = 0.02;
/// The overlap of mask and evidence below which the gaps are more likely doubt than an occluder.
const PLAIN: f32 = 0.85;

impl Model {
    /// Where the photo clearly shows an object that lacks a thick part, adds what
    /// [`repair`](Self::repair) would add to its mask.
    pub(super) fn with_hidden_parts(&self, mut sighting: Sighting) -> Result<Sighting, Error> {
        let Sighting { view, evidence, level, fit, .. } = &mut sighting;
        let shape = view.shape(fit.level_set.view(), &fit.pose)?;
        let mask = level.mapv(|level| level > 0.0);
        let inside = mask.mapv(f32::from);
        let gaps = Zip::from(&shape)
            .and(&mask)
            .fold(0, |gaps, &depth, &shown| gaps + u32::from(depth > DEEP && !shown));
        if gaps as f32 <= SUSPECT * inside.sum()
            || overlap(&inside, &chance_of(evidence, CLEAR)) < PLAIN
        {
            return Ok(sighting);
        }
        let whole = self
            .repair(mask.view(), &SearchOptions { hypotheses: 1, ..SearchOptions::default() })?
            .best()
            .mask();
        level.zip_mut_with(&whole, |level, &whole| {
            if whole && *level <= 0.0 {
                *level = CLEAR;
            }
        });
        Ok(sighting)
    }
}
