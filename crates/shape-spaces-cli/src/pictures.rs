//! Cutting out, outlining and drawing masks, for pages and the demo.

use std::fmt::Write;
use std::ops::Range;

use levelset_dct::contours;
use shape_spaces::ndarray::{Array3, ArrayView2};

/// The rows and columns that hold all of the masks' objects, and `margin` times their longer side
/// around them. The masks have one size, and if all are empty this is the whole of it.
pub(crate) fn bounds_around(masks: &[ArrayView2<'_, bool>], margin: f64) -> [Range<usize>; 2] {
    let (rows, columns) = masks[0].dim();
    let (mut first, mut last) = ([usize::MAX; 2], [0; 2]);
    for (y, row) in masks.iter().flat_map(|mask| mask.rows().into_iter().enumerate()) {
        if let (Some(left), Some(right)) =
            (row.iter().position(|&inside| inside), row.iter().rposition(|&inside| inside))
        {
            first = [first[0].min(y), first[1].min(left)];
            last = [last[0].max(y), last[1].max(right)];
        }
    }
    if first[0] > last[0] {
        return [0..rows, 0..columns];
    }
    let margin = (margin * (last[0] - first[0]).max(last[1] - first[1]) as f64).ceil() as usize;
    [(0, rows), (1, columns)]
        .map(|(axis, size)| first[axis].saturating_sub(margin)..size.min(last[axis] + 1 + margin))
}

/// A mask as a grey photo.
pub(crate) fn as_photo(mask: ArrayView2<'_, bool>) -> Array3<u8> {
    mask.mapv(|inside| if inside { 255 } else { 0 }).insert_axis(shape_spaces::ndarray::Axis(2))
}

/// The zero level of `level_set` as the data of an SVG path, in quarters of its cells. Whole
/// numbers and relative steps keep pages small.
pub(crate) fn outline(level_set: ArrayView2<'_, f32>) -> String {
    let mut path = String::new();
    for contour in contours(level_set, [1.0; 2]).unwrap_or_default() {
        let mut last = None;
        for [x, y] in contour
            .iter()
            .step_by(if contour.len() > 40 { 2 } else { 1 })
            .map(|point| point.map(|v| (4.0 * v + 2.0).round() as i32))
        {
            _ = match last.replace([x, y]) {
                None => write!(path, "M{x} {y}l"),
                Some([from_x, from_y]) => write!(path, "{} {} ", x - from_x, y - from_y),
            };
        }
        path.push('z');
    }
    path.replace(" -", "-")
}
