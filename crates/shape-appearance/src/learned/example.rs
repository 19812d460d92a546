//! A training photo, shrunk to what the network can use.

use ndarray::{Array2, ArrayView2, ArrayView3};

use super::features::SIDE;
use crate::error::{Error, check_channels, check_size};
use crate::window::{Window, row_ends};

/// Samples across the object's box in a patch: a little more than a crop takes.
const BOX_SAMPLES: f64 = 1.1 * SIDE as f64;
/// How far a patch reaches beyond each side of the box, in box sizes.
const PATCH_MARGIN: f64 = 1.5;
/// Samples along each side of a thumbnail.
pub(super) const THUMBNAIL: usize = 32;

/// Points are `[x, y]` in the photo's pixels.
pub(super) struct Example {
    /// Red, green, blue and the mask's coverage.
    patch: Array2<[u8; 4]>,
    pub(super) window: Window,
    /// The mask within its box.
    pub(super) thumbnail: Array2<f32>,
    /// The two ends of each row of the mask.
    pub(super) outline: Vec<[f64; 2]>,
}

impl Example {
    pub(super) fn new(photo: ArrayView3<u8>, mask: ArrayView2<bool>) -> Result<Self, Error> {
        let (rows, columns, channels) = photo.dim();
        check_size("mask", photo.dim(), mask.dim())?;
        check_channels(channels)?;
        let outline: Vec<_> = row_ends(mask).collect();
        let bounds = Window::around_points(outline.iter().copied()).ok_or(Error::Empty("mask"))?;
        let thumbnail = bounds.with_samples((THUMBNAIL, THUMBNAIL)).crop_map(mask)?;
        let around = bounds.grown(PATCH_MARGIN).clipped((rows, columns));
        let samples =
            |extent: f64, own: f64| extent.min(extent / own * BOX_SAMPLES).round() as usize;
        let size = (samples(around.height, bounds.height), samples(around.width, bounds.width));
        let window = around.with_samples(size);
        let (colours, coverage) = (window.crop(photo)?, window.crop_map(mask)?);
        let patch = Array2::from_shape_fn(size, |(r, c)| {
            let [red, green, blue] = [0, 1, 2].map(|k| colours[[r, c, k % channels]]);
            [red, green, blue, 255.0 * coverage[[r, c]]].map(|value| (value + 0.5) as u8)
        });
        Ok(Self { patch, window, thumbnail, outline })
    }

    /// Colour and coverage, from 0 to 255, at a point of the patch's own grid.
    #[inline(always)]
    pub(super) fn sample(&self, [x, y]: [f32; 2]) -> [f32; 4] {
        let (rows, columns) = self.patch.dim();
        let (x, y) = (x.clamp(0.0, (columns - 1) as f32), y.clamp(0.0, (rows - 1) as f32));
        let (left, top) = (x as u32 as usize, y as u32 as usize);
        let (right, bottom) = ((left + 1).min(columns - 1), (top + 1).min(rows - 1));
        let at = |row: usize, column: usize| self.patch[[row, column]].map(f32::from);
        let mix =
            |a: [f32; 4], b: [f32; 4], t: f32| std::array::from_fn(|k| a[k] + t * (b[k] - a[k]));
        let (across, down) = (x - left as u32 as f32, y - top as u32 as f32);
        let upper = mix(at(top, left), at(top, right), across);
        mix(upper, mix(at(bottom, left), at(bottom, right), across), down)
    }
}
