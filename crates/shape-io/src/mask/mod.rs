//! Masks and probability maps, however they were saved.

mod levels;
mod plane;
mod source;

use std::path::Path;

use image::codecs::png::{CompressionType, FilterType};
use ndarray::{Array2, ArrayView2, Axis};

use self::plane::Plane;
pub use self::source::{MaskSource, list_masks, list_photos};
use crate::error::with_path;
use crate::photo::{decode, write_png};
use crate::{Error, ErrorKind, Result, list_some};

/// A mask read from a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mask {
    /// `true` on the object, as `[row, column]`.
    pub pixels: Array2<bool>,
    /// Whether the file shows a dark object on a light background.
    pub was_dark_on_light: bool,
}

/// What another segmenter gave.
#[derive(Clone, Debug, PartialEq)]
pub enum Segmentation {
    /// `true` on the object.
    Mask(Array2<bool>),
    /// The probability of the object, where 0.5 means unknown.
    Probabilities(Array2<f32>),
}

/// Reads a mask in any pixel format.
///
/// The object is what is opaque if anything is transparent. Otherwise it is the lighter of two
/// values, or the darker where the lighter surrounds it. Smoothed or compressed outlines are cut
/// half-way. An image with more values than two needs `labels`: the grey levels, or colours as
/// `#rrggbb`, that make up the object.
pub fn read_mask(path: impl AsRef<Path>, labels: &[String]) -> Result<Mask> {
    with_path(path.as_ref(), || {
        let plane = Plane::of(decode(path.as_ref())?)?;
        to_mask(&plane, &levels::distinct(&plane), labels)
    })
}

/// Reads a file of two values as [`read_mask`] does, and any other grey file as probabilities, in
/// which mid-grey means unknown.
///
/// A compressed mask, a file of colours or of small label numbers, and any file for which `labels`
/// are given, are read as masks.
pub fn read_segmentation(path: impl AsRef<Path>, labels: &[String]) -> Result<Segmentation> {
    with_path(path.as_ref(), || {
        let plane = Plane::of(decode(path.as_ref())?)?;
        let distinct = levels::distinct(&plane);
        let too_dark = distinct.last().is_some_and(|&highest| highest < plane.white / 4);
        let is_mask = distinct.len() <= 2 || too_dark || !plane.colours.is_empty();
        if is_mask || !labels.is_empty() || (plane.lossy && has_hard_outline(&plane)) {
            return Ok(Segmentation::Mask(to_mask(&plane, &distinct, labels)?.pixels));
        }
        let white = f32::from(plane.white);
        let is_light = |&value: &u16| value > plane.white / 4 * 3;
        let invert = !plane.is_opacity && levels::surrounds(plane.values.view(), is_light);
        let probability = |value| {
            let value = if invert { plane.white - value } else { value };
            let probability = f32::from(value) / white;
            // Eight bits have no middle: 127 and 128 both stand for it.
            if (probability - 0.5).abs() < 1.0 / 255.0 { 0.5 } else { probability }
        };
        let of_value: Vec<_> = (0..=plane.white).map(probability).collect();
        Ok(Segmentation::Probabilities(plane.values.mapv(|value| of_value[usize::from(value)])))
    })
}

/// Whether fewer pixels lie between the extremes than a smooth outline would put there.
fn has_hard_outline(plane: &Plane) -> bool {
    let values = plane.values.as_slice().unwrap_or_default();
    let highest = values.iter().copied().max().unwrap_or(0);
    let between = values.iter().filter(|&&value| value.abs_diff(highest / 2) < highest / 6).count();
    let crossings =
        values.windows(2).filter(|pair| (pair[0] > highest / 2) != (pair[1] > highest / 2));
    4 * between < crossings.count()
}

fn to_mask(plane: &Plane, distinct: &[u16], labels: &[String]) -> Result<Mask> {
    let is_chosen = |value| {
        let own = plane.label(value);
        labels.iter().any(|label| {
            label.trim_start_matches('#').eq_ignore_ascii_case(own.trim_start_matches('#'))
        })
    };
    let mut levels = levels::meant(plane, distinct);
    let mut was_dark_on_light = false;
    let object: Vec<u16> = match levels[..] {
        _ if !labels.is_empty() => {
            levels.extend(distinct.iter().filter(|&&value| is_chosen(value)));
            let chosen: Vec<_> = levels.iter().copied().filter(|&level| is_chosen(level)).collect();
            if chosen.is_empty() {
                let held = list_some(levels.iter().map(|&level| plane.label(level)));
                return Err(Error::invalid(format!(
                    "has no label {}, only {held}",
                    labels.join(" or ")
                )));
            }
            chosen
        }
        [only] => Vec::from_iter((only > 0).then_some(only)),
        [dark, light] => {
            let is_light =
                |&value: &u16| plane.distance(value, light) < plane.distance(value, dark);
            was_dark_on_light =
                !plane.is_opacity && levels::surrounds(plane.values.view(), is_light);
            vec![if was_dark_on_light { dark } else { light }]
        }
        _ if plane.is_opacity => {
            levels.iter().copied().filter(|&level| level > plane.white / 2).collect()
        }
        _ => {
            let labels = levels.iter().map(|&level| plane.label(level)).collect();
            return Err(ErrorKind::SeveralLabels(labels).into());
        }
    };
    let mut inside = vec![false; usize::from(plane.white) + 1];
    for &value in distinct {
        // Of two levels equally near, the lighter takes the value: 128 is nearer 255 than 0.
        let nearest = levels.iter().rev().min_by_key(|&&level| plane.distance(value, level));
        inside[usize::from(value)] = nearest.is_some_and(|level| object.contains(level));
    }
    Ok(Mask { pixels: plane.values.mapv(|value| inside[usize::from(value)]), was_dark_on_light })
}

/// Writes a mask as an 8-bit grey PNG file of 0 and 255, atomically.
pub fn write_mask(path: impl AsRef<Path>, mask: ArrayView2<'_, bool>) -> Result<()> {
    let grey = mask.mapv(|inside| if inside { 255 } else { 0 }).insert_axis(Axis(2));
    // Differences from the row above are nearly all zero, and the fast coder is built for zeros.
    write_png(path.as_ref(), grey.view(), CompressionType::Fast, FilterType::Up)
}
