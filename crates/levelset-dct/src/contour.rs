//! The zero level of a sampled function, between its samples.

use std::collections::BTreeMap;

use ndarray::ArrayView2;

use crate::error::{Error, check_finite, check_positive};
use crate::real::Real;

/// A square's corners in order around it, as steps along its two axes. Side `i` runs from corner `i` to the next.
pub(crate) const CORNERS: [[isize; 2]; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]];

/// What stands for the samples beyond an array's border.
pub(crate) const BEYOND: f64 = f64::NEG_INFINITY;

/// The closed polygons around the positive part of `level_set`, to a fraction of a pixel.
///
/// Points are `[x, y]`, with the first pixel's centre at zero and `spacing` between `[rows, columns]`. The last
/// point joins the first. With y down, outlines run clockwise and holes anticlockwise. A shape that touches
/// the border is closed half a pixel beyond it.
///
/// # Errors
/// A value is not finite, or a spacing is not positive.
pub fn contours<T: Real>(
    level_set: ArrayView2<'_, T>,
    spacing: [f64; 2],
) -> Result<Vec<Vec<[f64; 2]>>, Error> {
    check_finite(level_set)?;
    spacing.iter().try_for_each(|&step| check_positive("a spacing", step))?;
    let value = |[x, y]: [isize; 2]| {
        level_set.get([y as usize, x as usize]).map_or(BEYOND, |value| value.widen())
    };
    // Each crossing, named by the two pixels that it lies between, leads to the next.
    let mut next = BTreeMap::new();
    let width = level_set.ncols() + 2;
    let (mut upper, mut lower) = (vec![false; width], vec![false; width]);
    for y in -1..level_set.nrows() as isize {
        std::mem::swap(&mut upper, &mut lower);
        match level_set.outer_iter().nth((y + 1) as usize) {
            Some(row) => ndarray::aview_mut1(&mut lower[1..width - 1])
                .zip_mut_with(&row, |inside, &value| *inside = value > T::zero()),
            None => lower.fill(false),
        }
        for (x, (above, below)) in (-1..).zip(upper.windows(2).zip(lower.windows(2))) {
            if (above[0] != above[1]) | (below[0] != below[1]) | (above[0] != below[0]) {
                let corners = CORNERS.map(|[right, down]| [x + right, y + down]);
                next.extend(segments(corners, value).map(|(entry, exit)| (exit, entry)));
            }
        }
    }
    let point = |ends: [[isize; 2]; 2]| {
        let [x, y] = crossing(ends, value);
        [x * spacing[1], y * spacing[0]]
    };
    let mut polygons = Vec::new();
    while let Some((&start, _)) = next.first_key_value() {
        let mut at = start;
        polygons.push(
            std::iter::from_fn(|| next.remove(&at).map(|to| point(std::mem::replace(&mut at, to))))
                .collect(),
        );
    }
    Ok(polygons)
}

/// The pieces of the zero level within a square, each from a side on which a walk through `corners` enters the
/// shape to one on which it leaves. A side is given as its inside corner and its outside corner.
pub(crate) fn segments<P: Copy>(
    corners: [P; 4],
    value: impl Fn(P) -> f64,
) -> impl Iterator<Item = ([P; 2], [P; 2])> {
    let values = corners.map(value);
    let inside = move |corner: usize| values[corner % 4] > 0.0;
    (0..4).filter(move |&side| !inside(side) && inside(side + 1)).map(move |entry| {
        // At a saddle, the bilinear interpolant joins the diagonal with the larger product.
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| values[(entry + step) % 4]);
        let joined = !inside(entry + 2) && inside(entry + 3) && b * d > a * c;
        let exit = if joined {
            entry + 3
        } else {
            (entry + 1..entry + 3).find(|&side| !inside(side + 1)).unwrap_or(entry + 3)
        };
        ([corners[(entry + 1) % 4], corners[entry]], [corners[exit % 4], corners[(exit + 1) % 4]])
    })
}

/// Where the zero level passes between a sample inside and one outside.
pub(crate) fn crossing<const N: usize>(
    [inside, outside]: [[isize; N]; 2],
    value: impl Fn([isize; N]) -> f64,
) -> [f64; N] {
    let (from, to) = (value(inside), value(outside));
    // Stopping short of the samples keeps neighbouring crossings apart.
    let share = if to == BEYOND { 0.5 } else { (from / (from - to)).clamp(1e-3, 1.0 - 1e-3) };
    std::array::from_fn(|axis| inside[axis] as f64 + share * (outside[axis] - inside[axis]) as f64)
}
