//! The demo's picture: the first test photos, and under each the silhouette that was found.

use shape_spaces::ndarray::{Array2, Array3, s};

use super::files::Case;

const SHOWN: usize = 6;
const GAP: usize = 4;
const FOUND: [u8; 3] = [255, 212, 0];

pub(super) fn draw(cases: &[Case], masks: &[Array2<bool>]) -> Array3<u8> {
    let (rows, columns) = masks[0].dim();
    let mut picture = Array3::from_elem((2 * rows + GAP, SHOWN * (columns + GAP) - GAP, 3), 255);
    for (index, (case, mask)) in cases.iter().zip(masks).take(SHOWN).enumerate() {
        let (photo, left) = (&case.photo.pixels, index * (columns + GAP));
        picture.slice_mut(s![..rows, left..left + columns, ..]).assign(photo);
        let mut below = picture.slice_mut(s![rows + GAP.., left..left + columns, ..]);
        for ((y, x, channel), value) in below.indexed_iter_mut() {
            // The photo stays faintly visible, without its finest grain.
            *value = photo[[y, x, channel]] / 32 * 8
                + if mask[[y, x]] { FOUND[channel] / 4 * 3 } else { 0 };
        }
    }
    picture
}
