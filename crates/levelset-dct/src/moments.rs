//! The place, size and extent of a mask, from its runs of set pixels.

use std::f64::consts::FRAC_PI_4;

use ndarray::{ArrayView2, Zip, s};

use crate::error::{Error, check_has_pixels};
use crate::pose::Pose;

/// Pixels that are skipped with one test while they are all alike.
const STRIDE: usize = 16;

pub(crate) struct Moments {
    pub(crate) area: f64,
    centroid: [f64; 2],
    /// The root mean square distance from the centroid.
    pub(crate) radius: f64,
    /// The first and last set pixel of each row that has one, as `(row, first, last)`.
    spans: Vec<(usize, usize, usize)>,
}

impl Moments {
    pub(crate) fn of(mask: ArrayView2<'_, bool>) -> Result<Self, Error> {
        check_has_pixels(mask.shape())?;
        let mask = mask.as_standard_layout();
        let (mut area, mut sums, mut squares, mut spans) = (0.0, [0.0; 2], 0.0, Vec::new());
        for (y, row) in
            mask.as_slice().expect("standard layout").chunks_exact(mask.ncols()).enumerate()
        {
            let first = run_length(row, false);
            let (mut start, mut end) = (first, first);
            while start < row.len() {
                end = start + run_length(&row[start..], true);
                let (length, x, y) =
                    ((end - start) as f64, (start + end - 1) as f64 / 2.0, y as f64);
                area += length;
                sums = [sums[0] + length * x, sums[1] + length * y];
                // A run is a rectangle, whose own variance is a twelfth of its squared sides.
                squares += length * (x * x + y * y + (length * length + 1.0) / 12.0);
                start = end + run_length(&row[end..], false);
            }
            if end > first {
                spans.push((y, first, end - 1));
            }
        }
        if area == 0.0 || area == mask.len() as f64 {
            return Err(if area == 0.0 { Error::EmptyMask } else { Error::FullMask });
        }
        let [x, y] = sums.map(|sum| sum / area);
        Ok(Self { area, centroid: [x, y], radius: (squares / area - x * x - y * y).sqrt(), spans })
    }

    pub(crate) fn pose(&self, radius: f64) -> Pose {
        Pose::new(self.centroid[0], self.centroid[1], self.radius / radius)
    }

    /// How far the shape reaches from the grid's centre under `pose`, along x and y, in cells.
    pub(crate) fn reach(&self, pose: &Pose) -> [f64; 2] {
        let (sin, cos) = pose.angle.sin_cos();
        let mut reach = [0.0_f64; 2];
        for &(row, first, last) in &self.spans {
            for column in [first, last] {
                let (x, y) = (column as f64 - pose.x, row as f64 - pose.y);
                reach = [
                    reach[0].max((cos * x + sin * y).abs()),
                    reach[1].max((cos * y - sin * x).abs()),
                ];
            }
        }
        let half_pixel = (sin.abs() + cos.abs()) / 2.0;
        reach.map(|pixels| (pixels + half_pixel) / pose.scale)
    }
}

/// The length of the contour. Averaged over directions, a staircase is longer than its line by 4 / pi.
pub(crate) fn perimeter(mask: ArrayView2<'_, bool>) -> f64 {
    let steps = [mask, mask.reversed_axes()].map(|mask| {
        let pairs = Zip::from(mask.slice(s![1.., ..])).and(mask.slice(s![..-1, ..]));
        pairs.fold(0, |steps, a, b| steps + usize::from(a != b))
    });
    FRAC_PI_4 * (steps[0] + steps[1]) as f64
}

/// How many pixels at the start of `row` equal `kind`.
fn run_length(row: &[bool], kind: bool) -> usize {
    let whole = STRIDE
        * row.as_chunks::<STRIDE>().0.iter().take_while(|&&chunk| chunk == [kind; STRIDE]).count();
    whole + row[whole..].iter().take_while(|&&pixel| pixel == kind).count()
}
