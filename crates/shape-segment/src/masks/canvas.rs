//! The part of a mask or probability map around its object, at a size that suits the model.

use levelset_dct::{Border, Frame, Pose};
use ndarray::{Array2, ArrayView2, Zip, s};
use shape_appearance::Window;

use crate::Error;
use crate::placing::{in_window, on_image};

/// A pixel shows the object above this probability. Mid-grey in a file is a little over one half.
pub(super) const SHOWN: f32 = 0.51;

/// The most canvas pixels to a grid cell. Contours are then placed to a fraction of a cell.
const RESOLUTION: f64 = 2.0;

/// The canvas reaches this many times as far as the grid, since the whole object may be larger
/// than what shows, and lie to one side of it.
const ROOM: f64 = 1.4;

pub(super) struct Canvas {
    pub window: Window,
    pub probabilities: Array2<f32>,
    /// The upright pose, on the canvas, of what the input shows of the object.
    pub shown: Pose,
    /// The area of all that the input shows, on the canvas or not, in the canvas's pixels.
    pub area: f64,
    /// Whether some region is unsure, and not only the blur along a contour.
    pub has_unknown: bool,
    /// Whether a part of the object's size is marked as unknown with mid-grey.
    pub is_marked: bool,
}

impl Canvas {
    pub(super) fn new<T: Copy + Into<f32>>(
        input: ArrayView2<'_, T>,
        frame: &Frame,
    ) -> Result<Self, Error> {
        /// Enough pixels of the object to find its place and size.
        const POINTS: usize = 10_000;
        let area = input.fold(0, |area, &pixel| area + usize::from(pixel.into() > SHOWN));
        let points_at = |stride: usize| -> Vec<[f64; 2]> {
            let sparse = input.slice(s![..;stride, ..;stride]);
            let shown = sparse.indexed_iter().filter(|&(_, &pixel)| pixel.into() > SHOWN);
            shown.map(|((row, column), _)| [column, row].map(|at| (at * stride) as f64)).collect()
        };
        let points =
            Some(points_at((area / POINTS).isqrt().max(1))).filter(|points| !points.is_empty());
        let points = points.unwrap_or_else(|| points_at(1));
        let reach = frame.rows.max(frame.columns) as f64 / 2.0;
        let ([x, y], radius) = bulk(points, reach / frame.radius).ok_or(Error::NoObject)?;
        let pose = Pose::new(x, y, radius / frame.radius);

        let step = (pose.scale / RESOLUTION).max(1.0);
        let span = |centre: f64, pixels: usize| {
            let half = ROOM * reach * pose.scale + 1.0;
            let (first, end) =
                ((centre - half).floor().max(0.0), (centre + half).min(pixels as f64));
            (first - 0.5, ((end - first) / step).ceil() as usize)
        };
        let ((left, columns), (top, rows)) = (span(x, input.ncols()), span(y, input.nrows()));
        let window = Window {
            left,
            top,
            width: columns as f64 * step,
            height: rows as f64 * step,
            rows,
            columns,
        };
        let (probabilities, area) = (window.crop_map(input)?, area as f64 / (step * step));
        let unsure = probabilities.mapv(|probability| (probability - 0.5).abs() < 0.25);
        let is_block = |&(row, column): &(usize, usize)| {
            (0..9).all(|k| unsure.get((row + k / 3, column + k % 3)) == Some(&true))
        };
        let marked =
            probabilities.iter().filter(|&&probability| (probability - 0.5).abs() < 0.01).count();
        Ok(Self {
            has_unknown: unsure.indexed_iter().any(|(cell, &unsure)| unsure && is_block(&cell)),
            is_marked: marked as f64 > 0.05 * area,
            shown: in_window(&window, &pose),
            probabilities,
            area,
            window,
        })
    }
}

/// Probabilities as evidence from -1 to 1.
pub(super) fn signed(probabilities: ArrayView2<'_, f32>) -> Array2<f32> {
    probabilities.mapv(|probability| 2.0 * probability - 1.0)
}

/// A level set at the pixels of an image of `size`.
pub(super) fn levels(
    level_set: ArrayView2<'_, f32>,
    pose: &Pose,
    size: (usize, usize),
) -> Result<Array2<f32>, Error> {
    on_image(level_set, pose, Border::Constant(-4.0), size)
}

/// The mask in which a level set decides what is not known. It overturns a pixel only where the
/// probability is less sure than 3 to 1.
pub(super) fn decided(
    known: ArrayView2<'_, f32>,
    level_set: ArrayView2<'_, f32>,
    pose: &Pose,
) -> Result<Array2<bool>, Error> {
    /// Mid-grey in a file, 128 of 255.
    const EVEN: f32 = 0.502;
    let levels = levels(level_set, pose, known.dim())?;
    Ok(Zip::from(known)
        .and(&levels)
        .map_collect(|&known, &level| known + (level / 8.0).clamp(-0.25, 0.25) > EVEN))
}

/// The centroid and RMS radius of points, without those that lie over `reach` radii from the rest.
fn bulk(mut points: Vec<[f64; 2]>, reach: f64) -> Option<([f64; 2], f64)> {
    let median = |mut values: Vec<f64>| {
        let middle = values.len() / 2;
        (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
    };
    let along = |points: &[[f64; 2]], axis: usize| {
        points.iter().map(|point| point[axis]).collect::<Vec<_>>()
    };
    let middle = [median(along(&points, 0))?, median(along(&points, 1))?];
    let squared = |a: &[f64; 2], b: [f64; 2]| (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2);
    let typical = median(points.iter().map(|point| squared(point, middle)).collect())?;
    points.retain(|point| squared(point, middle) <= (2.0 * reach).powi(2).max(1.0) * typical);
    let count = points.len() as f64;
    let centre = [0, 1].map(|axis| along(&points, axis).iter().sum::<f64>() / count);
    let variance = points.iter().map(|point| squared(point, centre)).sum::<f64>() / count;
    // A pixel is a square, with a variance of its own.
    Some((centre, (variance + 1.0 / 6.0).sqrt()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::placing::in_input;

    #[test]
    fn a_far_speck_does_not_move_the_pose() {
        let mut mask = Array2::from_elem((900, 1200), false);
        mask.slice_mut(s![100..160, 200..280]).fill(true);
        let expected = Pose::of_mask(mask.view(), 19.0).unwrap();
        mask.slice_mut(s![880..890, 1100..1120]).fill(true);
        let canvas = Canvas::new(mask.view(), &Frame::new([96, 96], 19.0, [35, 35], None)).unwrap();
        let found = in_input(&canvas.window, &canvas.shown);
        assert!((found.x - expected.x).hypot(found.y - expected.y) < 1e-9);
        assert!((found.scale - expected.scale).abs() < 1e-9);
    }
}
