//! Where a mask is wrong: large, thick regions in which it disagrees with the completed shape.

use levelset_dct::{Border, Pose};
use ndarray::{Array2, ArrayView2, Zip};

use super::canvas::{Canvas, SHOWN};
use super::cells::{Cell, Hull, NOWHERE, components, distances};
use super::completion::Completion;
use crate::Error;
use crate::placing::{on_grid, on_image};

/// The damage to a mask, on the grid of its completion.
pub(super) struct Damage {
    /// The signed distance to the parts that the mask lacks, positive inside them.
    missing: Array2<f32>,
    /// The same for its false parts.
    extra: Array2<f32>,
    /// Their area over the shape's, each cell weighted by how thick and how certain the fault is there.
    pub severity: f32,
    /// The area that shows between the missing parts, over the shape's. It is near 0 where one
    /// compact thing hides the object, and large where the shape is merely an unusual one.
    pub scatter: f32,
    /// How many separate pieces the mask has, specks apart.
    pub pieces: usize,
}

/// Which disagreements of one kind count as damage. Lengths are in cells.
struct Rule {
    /// The half-width that a region must have somewhere. Thinner ones are the model's own error.
    thickness: f32,
    /// How far it extends beyond its thick core.
    fringe: f32,
    /// The least weight of a region over that of the heaviest.
    least_share: f32,
}

const MISSING: Rule = Rule { thickness: 0.9, fringe: 3.0, least_share: 0.1 };
/// Stricter, since a limb in an unusual place looks like a false part.
const EXTRA: Rule = Rule { thickness: 1.2, fringe: 1.0, least_share: 0.0 };

/// The least weight of any region, and the weight of a cell that is false beyond doubt.
const LEAST_WEIGHT: f32 = 20.0;
const CERTAIN: f32 = 8.0;

/// A piece with less than this share of the area is a speck.
const SPECK: f32 = 0.015;

impl Damage {
    /// How far around a missing part the background is unknown, in cells. While the shape is being
    /// sought it is wide, or the first guess at the part would confirm itself.
    pub(super) const WIDE: f32 = 4.0;
    pub(super) const CLOSE: f32 = 1.3;

    pub(super) fn find(
        canvas: &Canvas,
        completion: &Completion,
        usual_misfit: f32,
    ) -> Result<Self, Error> {
        let Completion { pose, level_set, spread, .. } = completion;
        let shown =
            on_grid(canvas.probabilities.view(), pose, Border::Constant(0.5), level_set.dim())?;
        let (object, background) = (shown.mapv(|p| p > 0.6), shown.mapv(|p| p < 0.4));
        let lacking =
            Zip::from(&background).and(level_set).map_collect(|&is, &level| f32::from(is) * level);
        let excess = Zip::from(&object)
            .and(level_set)
            .and(spread)
            .map_collect(|&is, &level, &spread| f32::from(is) * -(level + spread));
        let (missing, missing_weight) = MISSING.regions(lacking.view());
        // The more the class varies, the thicker a part must be to count as false.
        let thickness = (1.1 * usual_misfit.sqrt()).clamp(EXTRA.thickness, 1.6);
        let (mut extra, extra_weight) = Rule { thickness, ..EXTRA }.regions(excess.view());

        let scattered = Hull::around(&missing).count(&object);
        let parts = components(object);
        let speck = (SPECK * parts.iter().map(Vec::len).sum::<usize>() as f32) as usize;
        let pieces = parts.iter().filter(|cells| cells.len() > speck).count();

        // Parts that lie by themselves, well clear of the shape, are false however thin.
        let mut stray = 0.0;
        for cells in parts {
            if cells.iter().all(|&cell| level_set[cell] + spread[cell] < -1.5) {
                stray += cells
                    .into_iter()
                    .filter(|&cell| !std::mem::replace(&mut extra[cell], true))
                    .count() as f32;
            }
        }
        // So is all beyond the grid, but for the 3% by which resampling may change an area.
        let on_grid = shown.iter().filter(|&&shown| shown > SHOWN).count() as f32;
        stray += (0.97 * (canvas.area / pose.scale.powi(2)) as f32 - on_grid).max(0.0);

        let area = level_set.iter().filter(|&&level| level > 0.0).count().max(1) as f32;
        let severity = (missing_weight + extra_weight + CERTAIN * stray) / area;
        Ok(Self {
            missing: distances(&missing),
            extra: distances(&extra),
            severity,
            scatter: scattered as f32 / area,
            pieces,
        })
    }

    /// An image's probabilities with the damage made unknown, and the background up to `reach` cells
    /// from a missing part. `pose` places the completion in the image.
    pub(super) fn erased(
        &self,
        image: ArrayView2<'_, f32>,
        pose: &Pose,
        reach: f32,
    ) -> Result<Array2<f32>, Error> {
        let missing = on_image(self.missing.view(), pose, Border::Constant(NOWHERE), image.dim())?;
        let extra = on_image(self.extra.view(), pose, Border::Constant(1.0), image.dim())?;
        Ok(Zip::from(image).and(&missing).and(&extra).map_collect(|&shown, &missing, &extra| {
            let is_damage = match shown > 0.5 {
                true => extra > -1.0 || missing > -1.0,
                false => missing > -reach || (-1.0..0.9).contains(&extra),
            };
            if is_damage { 0.5 } else { shown }
        }))
    }
}

impl Rule {
    /// The damaged cells and their weight. `faults` is positive where mask and shape disagree, by
    /// how deep in the shape or its background that is.
    fn regions(&self, faults: ArrayView2<'_, f32>) -> (Array2<bool>, f32) {
        let depth = distances(&faults.mapv(|fault| fault > 0.0));
        let core = distances(&depth.mapv(|depth| depth > self.thickness));
        let opened = Zip::from(&depth)
            .and(&core)
            .map_collect(|&depth, &core| depth > 0.0 && -core < self.thickness + self.fringe);
        let weigh = |cells: &[Cell]| {
            cells.iter().map(|&cell| faults[cell] * (depth[cell] + 0.5).min(3.0)).sum::<f32>()
        };
        let parts: Vec<_> =
            components(opened).into_iter().map(|cells| (weigh(&cells), cells)).collect();
        let least =
            parts.iter().map(|(weight, _)| weight * self.least_share).fold(LEAST_WEIGHT, f32::max);
        let (mut regions, mut total) = (Array2::default(faults.dim()), 0.0);
        for (weight, cells) in parts.into_iter().filter(|(weight, _)| *weight > least) {
            total += weight;
            cells.into_iter().for_each(|cell| regions[cell] = true);
        }
        (regions, total)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;

    #[test]
    fn a_block_is_damage_and_a_long_sliver_is_not() {
        let mut faults = Array2::zeros((30, 60));
        faults.slice_mut(s![3..5, 2..58]).fill(2.0);
        faults.slice_mut(s![15..22, 10..17]).fill(2.0);
        let (regions, _) = MISSING.regions(faults.view());
        assert_eq!(
            regions,
            Array2::from_shape_fn((30, 60), |cell| cell.0 > 10 && faults[cell] > 0.0)
        );
    }
}
