//! Drawing simple shapes into a mask.

use std::ops::Range;

use ndarray::Array2;

pub(crate) type Point = [f64; 2];

/// A mask that is drawn on in the shape's own units, with y up.
pub(crate) struct Canvas {
    pub(crate) mask: Array2<bool>,
    /// The point at the middle of the mask.
    centre: Point,
    pixels_per_unit: f64,
}

impl Canvas {
    pub(crate) fn new(shape: (usize, usize), centre: Point, pixels_per_unit: f64) -> Self {
        Self { mask: Array2::from_elem(shape, false), centre, pixels_per_unit }
    }

    /// Sets the pixels that `contains`, among those within `margin` of the box around `points`.
    pub(crate) fn fill(&mut self, points: &[Point], margin: f64, contains: impl Fn(Point) -> bool) {
        let middle =
            [self.mask.ncols(), self.mask.nrows()].map(|length| (length as f64 - 1.0) / 2.0);
        let (centre, scale) = (self.centre, [self.pixels_per_unit, -self.pixels_per_unit]);
        let range = |axis: usize, length: usize| {
            let pixels = points
                .iter()
                .map(|point| middle[axis] + scale[axis] * (point[axis] - centre[axis]));
            covering(pixels, margin * self.pixels_per_unit, length)
        };
        let (columns, rows) = (range(0, self.mask.ncols()), range(1, self.mask.nrows()));
        let unit =
            |axis: usize, pixel: usize| centre[axis] + (pixel as f64 - middle[axis]) / scale[axis];
        for row in rows {
            for column in columns.clone() {
                self.mask[[row, column]] |= contains([unit(0, column), unit(1, row)]);
            }
        }
    }

    /// A rod with round ends, whose radius changes evenly from one end to the other.
    pub(crate) fn rod(&mut self, ends: [Point; 2], radii: [f64; 2]) {
        self.fill(&ends, radii[0].max(radii[1]), |point| {
            let (along, distance) = to_segment(point, ends);
            distance <= radii[0] + along * (radii[1] - radii[0])
        });
    }

    pub(crate) fn triangle(&mut self, corners: [Point; 3]) {
        self.fill(&corners, 0.0, |[x, y]| {
            let sides = [0, 1, 2].map(|corner| {
                let (a, b) = (corners[corner], corners[(corner + 1) % 3]);
                (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0])
            });
            sides.iter().any(|&side| side > 0.0) != sides.iter().any(|&side| side < 0.0)
        });
    }
}

/// The pixels of an axis of `length` from `margin` below the least of `places` to `margin` above the greatest.
pub(crate) fn covering(
    places: impl Iterator<Item = f64>,
    margin: f64,
    length: usize,
) -> Range<usize> {
    let (low, high) = places
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)));
    (low - margin) as usize..((high + margin + 1.0) as usize).min(length)
}

/// How far along a segment its nearest point to `point` lies, from 0 to 1, and the distance to it.
pub(crate) fn to_segment(point: Point, [from, to]: [Point; 2]) -> (f64, f64) {
    let ([x, y], [dx, dy]) =
        ([point[0] - from[0], point[1] - from[1]], [to[0] - from[0], to[1] - from[1]]);
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (along, ((x - along * dx).powi(2) + (y - along * dy).powi(2)).sqrt())
}
