//! Cluttered, noisy and partly hidden pictures of a mask.

use std::f64::consts::TAU;

use ndarray::{Array2, Array3, ArrayView2, Axis};

use crate::canvas::{Point, covering, to_segment};
use crate::random::Random;

type Colour = [f64; 3];

/// Every so many pieces of clutter, one has a colour of the object.
const DECOY_EVERY: usize = 5;

/// How far the object's colours differ between photos, as a deviation in grey levels.
const COLOUR_DRIFT: f64 = 12.0;

/// What [`photo`] draws.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PhotoOptions {
    /// The photo's `(rows, columns)`. Default `(240, 320)`.
    pub shape: (usize, usize),
    /// The share of the photo's height or width that the object takes, whichever it fills first. Default 0.65.
    pub fill: f64,
    /// The `[x, y]` of the middle of the object. By default a random place that shows all of it. The frames
    /// of a video share a seed, and differ here.
    pub centre: Option<[f64; 2]>,
    /// The object's turn in radians, clockwise. Default 0.
    pub angle: f64,
    /// Whether the object is mirrored before it is turned. Default false.
    pub mirrored: bool,
    /// The colours of the object's top and bottom, which vary a little between photos. Default red and ochre.
    pub colours: [[u8; 3]; 2],
    /// The number of blobs and bars behind the object. A fifth have its colours. Default 30.
    pub clutter: usize,
    /// The deviation of each pixel's noise, in grey levels. Default 8.
    pub noise: f64,
    /// The share of the object that a bar across it hides. Default 0.
    pub occlusion: f64,
}

impl Default for PhotoOptions {
    fn default() -> Self {
        Self {
            shape: (240, 320),
            fill: 0.65,
            centre: None,
            angle: 0.0,
            mirrored: false,
            colours: [[195, 65, 55], [190, 140, 60]],
            clutter: 30,
            noise: 8.0,
            occlusion: 0.0,
        }
    }
}

/// A picture with its ground truth.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Photo {
    /// RGB values, as `[row, column, channel]`.
    pub pixels: Array3<u8>,
    /// The whole object, hidden parts included.
    pub mask: Array2<bool>,
    /// The bar in front of the object.
    pub occluder: Array2<bool>,
    /// The tight box around `mask`, as `[x, y, width, height]` in pixels. All zero if the object does not show.
    pub bounds: [usize; 4],
}

impl Photo {
    /// [`bounds`](Self::bounds) with each side `slack` times the box's size too far out, as a person might draw it.
    pub fn loose_bounds(&self, slack: f64) -> [f64; 4] {
        let [x, y, width, height] = self.bounds.map(|pixels| pixels as f64);
        [
            x - slack * width,
            y - slack * height,
            (1.0 + 2.0 * slack) * width,
            (1.0 + 2.0 * slack) * height,
        ]
    }
}

/// A colour photo of the object in `mask`. An empty mask gives a photo without one. The scene depends on the
/// seed and not on the photo's size.
pub fn photo(mask: ArrayView2<'_, bool>, options: &PhotoOptions, seed: u64) -> Photo {
    let mut random = Random::new(seed);
    let mask = place(mask, options, [(); 2].map(|()| random.between(-1.0, 1.0)));
    let bounds = bounds_of(mask.view());
    let colours =
        options.colours.map(|colour| colour.map(|level| random.around(level.into(), COLOUR_DRIFT)));
    let mut pixels = background(options, colours, &mut random);
    let occluder = occluder(&mask, options.occlusion, &mut random);
    let occluder_colour =
        [random.between(40.0, 110.0), random.between(80.0, 160.0), random.between(80.0, 200.0)];
    for ((row, column), pixel) in pixels.indexed_iter_mut() {
        if occluder[[row, column]] {
            *pixel = rounded(occluder_colour);
        } else if mask[[row, column]] {
            let (across, down) = (
                (column - bounds[0]) as f64 / bounds[2] as f64,
                (row - bounds[1]) as f64 / bounds[3] as f64,
            );
            let colour = blend(colours, (8.0 * (down - 0.45)).clamp(0.0, 1.0));
            *pixel = rounded(colour.map(|level| level * (1.1 - 0.2 * across)));
        }
    }
    let noisy = pixels
        .iter()
        .flatten()
        .map(|&level| (random.around(level.into(), options.noise) + 0.5) as u8)
        .collect();
    let pixels = Array3::from_shape_vec((mask.nrows(), mask.ncols(), 3), noisy)
        .expect("three levels a pixel");
    Photo { pixels, mask, occluder, bounds }
}

fn blend([from, to]: [Colour; 2], share: f64) -> Colour {
    [0, 1, 2].map(|channel| from[channel] + share * (to[channel] - from[channel]))
}

fn rounded(colour: Colour) -> [u8; 3] {
    colour.map(|level| (level + 0.5) as u8)
}

fn bounds_of(mask: ArrayView2<'_, bool>) -> [usize; 4] {
    let [(x, width), (y, height)] = [0, 1].map(|axis| {
        let used = mask.fold_axis(Axis(axis), false, |&any, &set| any | set).to_vec();
        let ends = used.iter().position(|&set| set).zip(used.iter().rposition(|&set| set));
        ends.map_or((0, 0), |(first, last)| (first, last + 1 - first))
    });
    [x, y, width, height]
}

/// Resamples `mask` into the photo. `shift` runs from -1 to 1 over the places that show all of it.
fn place(mask: ArrayView2<'_, bool>, options: &PhotoOptions, shift: Point) -> Array2<bool> {
    let [left, top, width, height] = bounds_of(mask).map(|pixels| pixels as f64);
    let (sin, cos) = options.angle.sin_cos();
    let extent = [cos.abs() * width + sin.abs() * height, sin.abs() * width + cos.abs() * height];
    let room = [options.shape.1 as f64, options.shape.0 as f64];
    let scale = options.fill * (room[0] / extent[0]).min(room[1] / extent[1]);
    let free = |axis: usize| 0.35 * (room[axis] - scale * extent[axis]);
    let centre = options
        .centre
        .unwrap_or([0, 1].map(|axis| (room[axis] - 1.0) / 2.0 + shift[axis] * free(axis)));
    let at = |x: f64, y: f64| {
        f64::from(u8::from(
            x >= 0.0 && y >= 0.0 && mask.get([y as usize, x as usize]) == Some(&true),
        ))
    };
    let near = |axis: usize| {
        covering(
            [centre[axis]].into_iter(),
            scale * (extent[axis] / 2.0 + 1.0),
            room[axis] as usize,
        )
    };
    let mut placed = Array2::from_elem(options.shape, false);
    for row in near(1) {
        for column in near(0) {
            let (dx, dy) = ((column as f64 - centre[0]) / scale, (row as f64 - centre[1]) / scale);
            let x = left
                + (width - 1.0) / 2.0
                + (cos * dx + sin * dy) * if options.mirrored { -1.0 } else { 1.0 };
            let y = top + (height - 1.0) / 2.0 + cos * dy - sin * dx;
            let (x0, y0) = (x.floor(), y.floor());
            let along = |y: f64| at(x0, y) + (x - x0) * (at(x0 + 1.0, y) - at(x0, y));
            placed[[row, column]] = along(y0) + (y - y0) * (along(y0 + 1.0) - along(y0)) > 0.5;
        }
    }
    placed
}

fn background(options: &PhotoOptions, object: [Colour; 2], random: &mut Random) -> Array2<[u8; 3]> {
    let (rows, columns) = options.shape;
    let wall = [(); 2].map(|()| {
        [random.between(60.0, 150.0), random.between(90.0, 190.0), random.between(90.0, 200.0)]
    });
    let mut pixels = Array2::from_shape_fn(options.shape, |(row, _)| {
        rounded(blend(wall, row as f64 / rows as f64))
    });
    let unit = rows.min(columns) as f64;
    for piece in 1..=options.clutter {
        let (colour, size) = match piece % DECOY_EVERY {
            0 => (object[piece % 2].map(|level| random.around(level, COLOUR_DRIFT)), 0.5 * unit),
            _ => ([(); 3].map(|()| random.between(20.0, 235.0)), unit),
        };
        let from = [columns, rows].map(|length| random.between(0.0, length as f64));
        let ends = [from, from.map(|at| at + size * random.around(0.0, 0.12))];
        let radius = size * random.between(0.015, 0.09);
        let near =
            |axis: usize, length: usize| covering(ends.iter().map(|end| end[axis]), radius, length);
        for row in near(1, rows) {
            for column in near(0, columns)
                .filter(|&column| to_segment([column as f64, row as f64], ends).1 < radius)
            {
                pixels[[row, column]] = rounded(colour);
            }
        }
    }
    pixels
}

/// A straight bar in a random direction, as wide as it takes to hide `share` of the object.
fn occluder(mask: &Array2<bool>, share: f64, random: &mut Random) -> Array2<bool> {
    let ((sin, cos), start) =
        (random.between(0.0, TAU).sin_cos(), random.between(0.15, 0.85) * (1.0 - share));
    let depth = |(row, column): (usize, usize)| cos * column as f64 + sin * row as f64;
    let mut band = 0.0..0.0;
    if share > 0.0 {
        let mut depths: Vec<f64> =
            mask.indexed_iter().filter(|(_, set)| **set).map(|(pixel, _)| depth(pixel)).collect();
        if let Some(last) = depths.len().checked_sub(1) {
            let mut quantile = |share: f64| {
                *depths
                    .select_nth_unstable_by(
                        ((share * last as f64) as usize).min(last),
                        f64::total_cmp,
                    )
                    .1
            };
            band = quantile(start)..quantile(start + share);
        }
    }
    Array2::from_shape_fn(mask.dim(), |pixel| band.contains(&depth(pixel)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn area(mask: &Array2<bool>) -> f64 {
        mask.iter().filter(|&&set| set).count() as f64
    }

    #[test]
    fn the_object_has_the_size_place_and_hidden_share_asked_for() {
        let bar = Array2::from_shape_fn((50, 60), |(row, column)| {
            (10..30).contains(&row) && (5..45).contains(&column)
        });
        let options = PhotoOptions {
            fill: 0.5,
            centre: Some([99.5, 119.5]),
            occlusion: 0.3,
            ..PhotoOptions::default()
        };
        let picture = photo(bar.view(), &options, 1);
        assert_eq!(picture.bounds, [20, 80, 160, 80]);
        assert!(
            (area(&(&picture.mask & &picture.occluder)) / area(&picture.mask) - 0.3).abs() < 0.01
        );
        let turned = photo(bar.view(), &PhotoOptions { angle: TAU / 4.0, ..options }, 1);
        assert_eq!(turned.bounds, [70, 60, 60, 120]);
    }

    #[test]
    fn an_empty_mask_gives_a_photo_without_an_object() {
        let options = PhotoOptions { occlusion: 0.2, ..PhotoOptions::default() };
        let picture = photo(Array2::from_elem((4, 4), false).view(), &options, 1);
        assert_eq!(
            (picture.bounds, area(&picture.mask), area(&picture.occluder)),
            ([0; 4], 0.0, 0.0)
        );
    }
}
