//! Masks at one place and size, as bits: what near-duplicates and the baselines are found with.

use levelset_dct::Pose;
use ndarray::{Array2, ArrayView2};

const SIDE: usize = 64;
/// The RMS radius in cells. A thumbnail reaches three radii from the centroid.
pub(super) const RADIUS: f64 = 10.5;
const MIDDLE: f64 = (SIDE - 1) as f64 / 2.0;

/// A row of the picture in each word.
#[derive(Clone)]
pub(super) struct Thumbnail([u64; SIDE]);

impl Thumbnail {
    pub(super) fn of(mask: ArrayView2<'_, bool>, pose: &Pose) -> Self {
        Self::from_fn(|row, column| {
            is_inside(mask, pose.grid_to_image([column as f64 - MIDDLE, row as f64 - MIDDLE]))
        })
    }

    /// The cells that most of `thumbnails` have.
    pub(super) fn mean<'a>(thumbnails: impl ExactSizeIterator<Item = &'a Self> + Clone) -> Self {
        Self::from_fn(|row, column| {
            2 * thumbnails.clone().filter(|one| one.has(row, column)).count() > thumbnails.len()
        })
    }

    fn from_fn(is_set: impl Fn(usize, usize) -> bool) -> Self {
        Self(std::array::from_fn(|row| {
            (0..SIDE).fold(0, |bits, column| bits | u64::from(is_set(row, column)) << column)
        }))
    }

    fn has(&self, row: usize, column: usize) -> bool {
        self.0[row] >> column & 1 == 1
    }

    pub(super) fn to_mask(&self) -> Array2<bool> {
        Array2::from_shape_fn((SIDE, SIDE), |(row, column)| self.has(row, column))
    }

    /// The pose of [`to_mask`](Self::to_mask)'s object.
    pub(super) fn pose() -> Pose {
        Pose::new(MIDDLE, MIDDLE, 1.0)
    }

    /// One less the overlap.
    pub(super) fn distance(&self, other: &Self) -> f32 {
        let count = |bits: fn(u64, u64) -> u64| {
            self.0.iter().zip(&other.0).map(|(&a, &b)| bits(a, b).count_ones()).sum::<u32>()
        };
        count(|a, b| a ^ b) as f32 / count(|a, b| a | b).max(1) as f32
    }

    /// How many cells differ, among those of `known`.
    pub(super) fn mismatch(&self, other: &Self, known: &Self) -> u32 {
        (0..SIDE).map(|row| ((self.0[row] ^ other.0[row]) & known.0[row]).count_ones()).sum()
    }
}

/// `mask`, whose object is at `from`, drawn at `to` in an image of `size`.
pub(super) fn moved(
    mask: ArrayView2<'_, bool>,
    from: &Pose,
    to: &Pose,
    size: (usize, usize),
) -> Array2<bool> {
    let ratio = from.scale / to.scale;
    Array2::from_shape_fn(size, |(y, x)| {
        is_inside(mask, [from.x + ratio * (x as f64 - to.x), from.y + ratio * (y as f64 - to.y)])
    })
}

fn is_inside(mask: ArrayView2<'_, bool>, [x, y]: [f64; 2]) -> bool {
    x.min(y) >= -0.5 && mask.get([(y + 0.5) as usize, (x + 0.5) as usize]) == Some(&true)
}

/// Intersection over union.
pub(super) fn overlap(a: &Array2<bool>, b: &Array2<bool>) -> f64 {
    let (both, either) = ndarray::Zip::from(a).and(b).fold((0, 0), |(both, either), &a, &b| {
        (both + u32::from(a & b), either + u32::from(a | b))
    });
    f64::from(both) / f64::from(either.max(1))
}
