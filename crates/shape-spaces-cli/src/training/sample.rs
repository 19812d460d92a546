//! Reading one training mask and its photo, at no more pixels than training can use.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;

use shape_spaces::Crop;
use shape_spaces::io::{self, MaskSource};
use shape_spaces::ndarray::{Array2, Array3, s};

use crate::pictures::bounds_around;
use crate::{Result, explain};

/// Larger images are cut down to their object. Hundreds of camera frames would not fit in memory.
const MOST_PIXELS_KEPT_WHOLE: usize = 700_000;
/// The longest side of such a cut: the object has half of it, several times the model's grid.
const LONGEST_SIDE: usize = 800;

pub(super) struct Sample {
    pub mask: Array2<bool>,
    pub photo: Option<Array3<u8>>,
    pub crop: Crop,
    pub was_dark_on_light: bool,
}

pub(super) fn read(source: &MaskSource, photo: Option<&Path>) -> Result<Sample> {
    let io::Mask { pixels: mask, was_dark_on_light, .. } = source.read_mask().map_err(explain)?;
    if !mask.iter().any(|&inside| inside) {
        return Err(format!("{source}: the mask is empty").into());
    }
    let photo = photo.map(|path| read_photo_for(path, source, mask.dim())).transpose()?;
    let (mut window, mut step) = ([0..mask.nrows(), 0..mask.ncols()], 1);
    if mask.len() > MOST_PIXELS_KEPT_WHOLE {
        window = bounds_around(&[mask.view()], 0.5);
        let (height, width) = (window[0].len(), window[1].len());
        step = height.max(width).div_ceil(LONGEST_SIDE).min(height.min(width));
        window.iter_mut().for_each(|range| range.end -= range.len() % step);
    }
    let photo = photo.map(|photo| cut_photo(photo, mask.dim(), &window, step)).transpose()?;
    let [rows, columns] = window;
    let crop = Crop { left: columns.start, top: rows.start, step: NonZeroUsize::try_from(step)? };
    let mask = if (rows.len(), columns.len(), 1) == (mask.nrows(), mask.ncols(), step) {
        mask
    } else {
        let (middle, size) = (step / 2, (rows.len() / step, columns.len() / step));
        Array2::from_shape_fn(size, |(y, x)| {
            mask[[crop.top + y * step + middle, crop.left + x * step + middle]]
        })
    };
    Ok(Sample { mask, photo, crop, was_dark_on_light })
}

/// Reads a photo, which must have its mask's proportions, give or take rounding.
fn read_photo_for(
    path: &Path,
    source: &MaskSource,
    (rows, columns): (usize, usize),
) -> Result<Array3<u8>> {
    let photo = io::read_photo(path)?;
    let (height, width, _) = photo.dim();
    let shortest = rows.min(columns).min(height).min(width) as f64;
    let stretch = (width * rows) as f64 / (height * columns) as f64;
    if stretch.ln().abs() > 0.01 + 1.0 / shortest {
        let path = path.display();
        return Err(format!(
            "{path} is {width} x {height}, but its mask {source} is {columns} x {rows}"
        )
        .into());
    }
    Ok(photo)
}

/// The part of a photo under a window of its mask, with a pixel for each `step` of the mask's.
fn cut_photo(
    photo: Array3<u8>,
    mask: (usize, usize),
    [rows, columns]: &[Range<usize>; 2],
    step: usize,
) -> Result<Array3<u8>> {
    let (height, width, channels) = photo.dim();
    let size = (rows.len() / step, columns.len() / step, channels);
    if size == photo.dim() && mask == (height, width) {
        return Ok(photo);
    }
    let scaled = |range: &Range<usize>, from: usize, to: usize| {
        range.start * to / from..(range.end * to).div_ceil(from)
    };
    let part = photo.slice(s![scaled(rows, mask.0, height), scaled(columns, mask.1, width), ..]);
    Ok(io::resize_photo(part, size.0, size.1)?)
}
