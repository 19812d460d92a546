//! Training masks as templates that stretch to fill a box.

mod locate;
#[cfg(feature = "serde")]
mod stored;

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use shape_numerics::matmul;

use crate::{Error, Window};
#[cfg(feature = "serde")]
pub use stored::StoredSilhouettes;

/// Samples along each side of a template.
const SIDE: usize = 32;
/// How far each side of a box is expected to lie from the object, in object sizes.
pub const BOX_SLACK: f64 = 0.05;
/// The moves of a box's left, top, right and bottom sides that are tried, in units of [`NUDGE`].
const MOVES: [[i8; 4]; 9] = [
    [0, 0, 0, 0],
    [1, 0, 1, 0],
    [-1, 0, -1, 0],
    [0, 1, 0, 1],
    [0, -1, 0, -1],
    [1, 0, -1, 0],
    [0, 1, 0, -1],
    [-1, 0, 1, 0],
    [0, -1, 0, 1],
];
/// The best matches that make up a consensus.
const VOTES: usize = 24;
/// In box sizes.
const NUDGE: f64 = 0.04;
/// What a match loses for each squared log-ratio by which it stretches its mask, in log-odds over
/// the whole template.
const STRETCH_COST: f32 = 500.0;

/// Small copies of training masks, each in its own loose box.
///
/// Maps are log-odds, positive on the object. Regions are boxes among the map's pixels.
#[derive(Debug, Clone, PartialEq)]
pub struct Silhouettes {
    /// A row for each mask: the coverage of its samples, in steps of 1/255.
    templates: Array2<f32>,
    /// The logarithm of each box's width over its height.
    aspects: Array1<f32>,
    mean: Array2<f32>,
}

impl Silhouettes {
    /// From one or more masks. A few hundred are enough, and each adds to the cost of a match.
    ///
    /// # Errors
    /// If there is no mask, or one is empty.
    pub fn new(masks: &[ArrayView2<bool>]) -> Result<Self, Error> {
        if masks.is_empty() {
            return Err(Error::Empty("list of masks"));
        }
        let (mut coverage, mut aspects) = (Vec::new(), Vec::new());
        for (index, &mask) in masks.iter().enumerate() {
            let empty = || Error::Example { index, cause: Box::new(Error::Empty("mask")) };
            let region = Window::around(mask).ok_or_else(empty)?.grown(BOX_SLACK);
            let template = region.with_samples((SIDE, SIDE)).crop_map(mask)?;
            coverage.extend(template.iter().map(|share| (255.0 * share).round() as u8));
            aspects.push(aspect(&region));
        }
        Ok(Self::from_parts(&coverage, aspects))
    }

    fn from_parts(coverage: &[u8], aspects: Vec<f32>) -> Self {
        let share = |(mask, sample): (usize, usize)| {
            f32::from(coverage[mask * SIDE * SIDE + sample]) / 255.0
        };
        let templates = Array2::from_shape_fn((aspects.len(), SIDE * SIDE), share);
        let mean = square((templates.sum_axis(Axis(0)) / aspects.len() as f32).view()).to_owned();
        Self { templates, aspects: aspects.into(), mean }
    }

    /// The chance of each pixel's being the object, in an image of `size` rows and columns, given
    /// only its box.
    ///
    /// # Errors
    /// If the region or the image has no area.
    pub fn mean(&self, region: &Window, size: (usize, usize)) -> Result<Array2<f32>, Error> {
        place(self.mean.view(), region, &Window::whole(size))
    }

    /// The chance of each pixel's being the object: the mean of the masks that best match the map,
    /// over small changes of the box. It is sharp where they agree and vague where they do not.
    ///
    /// # Errors
    /// If the map is empty or the region has no area.
    pub fn consensus(&self, map: ArrayView2<f32>, region: &Window) -> Result<Array2<f32>, Error> {
        let around = region.grown(0.1).with_samples((2 * SIDE, 2 * SIDE));
        let small = around.crop_map(map)?;
        let boxes = MOVES.map(|sides| nudged(region, sides));
        let mut seen = Array2::zeros((boxes.len(), SIDE * SIDE));
        for (mut row, moved) in seen.outer_iter_mut().zip(&boxes) {
            let area = moved.width * moved.height / (region.width * region.height);
            row.scaled_add(area as f32, &moved.within(&around).crop_map(small.view())?.flatten());
        }
        let scores = matmul(seen.view(), self.templates.t());
        let aspects = boxes.each_ref().map(aspect);
        let mut matches: Vec<_> = scores
            .indexed_iter()
            .map(|((moved, mask), score)| {
                (score - STRETCH_COST * (self.aspects[mask] - aspects[moved]).powi(2), moved, mask)
            })
            .collect();
        let votes = VOTES.min(self.aspects.len());
        matches.select_nth_unstable_by(votes, |a, b| b.0.total_cmp(&a.0));

        let mut sums = Array2::zeros(seen.dim());
        for &(_, moved, mask) in &matches[..votes] {
            sums.row_mut(moved).scaled_add(1.0 / votes as f32, &self.templates.row(mask));
        }
        let mut mean = Array2::zeros(small.dim());
        for (sum, moved) in sums.outer_iter().zip(&boxes) {
            mean += &place(square(sum), moved, &around)?;
        }
        place(mean.view(), &around, &Window::whole(map.dim()))
    }
}

fn aspect(region: &Window) -> f32 {
    (region.width / region.height).ln() as f32
}

fn square(template: ArrayView1<f32>) -> ArrayView2<f32> {
    template.into_shape_with_order((SIDE, SIDE)).expect("a contiguous template")
}

fn nudged(region: &Window, sides: [i8; 4]) -> Window {
    let [left, top, right, bottom] = sides.map(|side| NUDGE * f64::from(side));
    region.with_sides_out([-left, -top, right, bottom]).with_samples((SIDE, SIDE))
}

/// A template that fills `region`, on the samples of `window`, with zeros beyond it.
pub(crate) fn place(
    template: ArrayView2<f32>,
    region: &Window,
    window: &Window,
) -> Result<Array2<f32>, Error> {
    window.within(&region.with_samples(template.dim())).crop_map_or(template, 0.0)
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;

    /// A corner of two bars, 30 x 40, at this place in 100 x 160 and perhaps upside down.
    fn corner([top, left]: [usize; 2], upside_down: bool) -> Array2<bool> {
        let mut mask = Array2::from_elem((100, 160), false);
        let bar = if upside_down { top } else { top + 20 };
        mask.slice_mut(s![top..top + 30, left..left + 10]).fill(true);
        mask.slice_mut(s![bar..bar + 10, left..left + 40]).fill(true);
        mask
    }

    pub(super) fn corners() -> Silhouettes {
        let masks: Vec<_> = (0..60).map(|i| corner([5 + i, 9], i % 2 == 0)).collect();
        Silhouettes::new(&masks.iter().map(|mask| mask.view()).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn the_consensus_takes_the_side_that_the_mean_leaves_open() {
        let truth = corner([50, 100], true);
        let region = Window::around(truth.view()).unwrap().grown(BOX_SLACK);
        let mean = corners().mean(&region, truth.dim()).unwrap();
        assert!(
            (mean[[55, 130]] - 0.5).abs() < 0.01 && mean[[65, 105]] > 0.99 && mean[[5, 5]] == 0.0
        );
        let map = truth.mapv(|inside| if inside { 1.0 } else { -1.0 });
        let consensus = corners().consensus(map.view(), &region).unwrap();
        assert!(consensus[[55, 130]] > 0.99 && consensus[[75, 130]] < 0.01);
    }

    #[test]
    fn the_object_is_located_beside_a_speck() {
        let truth = corner([50, 100], false);
        let mut map = truth.mapv(|inside| if inside { 2.0 } else { -1.0 });
        map.slice_mut(s![10..20, 10..20]).fill(2.0);
        let found = corners().locate(map.view(), 3).unwrap();
        let [x, y] = [found[0].left + found[0].width / 2.0, found[0].top + found[0].height / 2.0];
        assert!(
            (x - 119.5).hypot(y - 64.5) < 8.0 && (30.0..60.0).contains(&found[0].width),
            "{found:?}"
        );
        assert!(found.len() == 3 && found[1..].iter().all(|other| other.overlap(&found[0]) < 0.3));
    }

    #[test]
    fn an_empty_mask_is_named() {
        let error =
            Silhouettes::new(&[corner([0, 0], true).view(), Array2::default((3, 3)).view()]);
        assert_eq!(error.unwrap_err().to_string(), "example 1: the mask is empty");
    }
}
