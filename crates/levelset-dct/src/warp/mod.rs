//! Resampling between an image and a model's grid.

mod bilinear;

use std::ops::Range;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use crate::error::{Error, check_has_pixels};
use crate::frame::centre;
use crate::pose::Pose;
use crate::threads;
use bilinear::{Affine, Sampler};

/// What lies beyond the edge of the array that is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Border {
    /// This value, from one pixel out.
    Constant(f32),
    /// The nearest pixel's value.
    Nearest,
}

/// Samples `image` at every cell of `grid`, bilinearly. Where a cell spans two pixels or more, blocks of
/// pixels are averaged first, so that fine detail does not alias.
///
/// # Errors
/// The image has no pixels, or the pose is not finite.
pub fn image_to_grid(
    image: ArrayView2<'_, f32>,
    pose: &Pose,
    border: Border,
    grid: ArrayViewMut2<'_, f32>,
) -> Result<(), Error> {
    check_has_pixels(image.shape())?;
    pose.check()?;
    resample_smoothly(image, pose, border, grid);
    Ok(())
}

/// Samples `grid` at every pixel of `image`, bilinearly. Values are not scaled: a distance stays in cells.
///
/// # Errors
/// The grid has no cells, or the pose is not finite.
pub fn grid_to_image(
    grid: ArrayView2<'_, f32>,
    pose: &Pose,
    border: Border,
    image: ArrayViewMut2<'_, f32>,
) -> Result<(), Error> {
    check_has_pixels(grid.shape())?;
    pose.check()?;
    resample(grid, pixels_to_cells(pose, grid.dim()), border, image, |value| value);
    Ok(())
}

/// The mask of `(rows, columns)` pixels where a level set on the grid is positive. Only pixels near the
/// shape are sampled, and all beyond the grid is background.
///
/// # Errors
/// The grid has no cells, or the pose is not finite.
pub fn grid_to_mask(
    level_set: ArrayView2<'_, f32>,
    pose: &Pose,
    shape: (usize, usize),
) -> Result<Array2<bool>, Error> {
    check_has_pixels(level_set.shape())?;
    pose.check()?;
    let mut mask = Array2::from_elem(shape, false);
    let inside_along = |axis: usize| {
        let has_inside = |line: ndarray::ArrayView1<'_, f32>| {
            line.fold(false, |any, &value| any | (value > 0.0))
        };
        let lines = || level_set.axis_iter(Axis(axis));
        Some([
            lines().position(has_inside)? as f64 - 1.0,
            lines().rposition(has_inside)? as f64 + 1.0,
        ])
    };
    if let (Some(ys), Some(xs)) = (inside_along(0), inside_along(1)) {
        let (rows, columns) = cells_to_pixels(pose, level_set.dim()).footprint(xs, ys, 0.0, shape);
        let map = pixels_to_cells(pose, level_set.dim()).starting_at(columns.start, rows.start);
        resample(
            level_set,
            map,
            Border::Constant(-1.0),
            mask.slice_mut(s![rows, columns]),
            |value| value > 0.0,
        );
    }
    Ok(mask)
}

fn cells_to_pixels(pose: &Pose, grid: (usize, usize)) -> Affine {
    let centre = centre(grid);
    Affine::of(|[x, y]| pose.grid_to_image([x - centre[0], y - centre[1]]))
}

fn pixels_to_cells(pose: &Pose, grid: (usize, usize)) -> Affine {
    let centre = centre(grid);
    Affine::of(|pixel| {
        let [x, y] = pose.image_to_grid(pixel);
        [x + centre[0], y + centre[1]]
    })
}

/// [`image_to_grid`] for masks too, with checked arguments. Reads only the pixels under the grid.
pub(crate) fn resample_smoothly<P: Copy + Into<f32>>(
    image: ArrayView2<'_, P>,
    pose: &Pose,
    border: Border,
    grid: ArrayViewMut2<'_, f32>,
) {
    let map = cells_to_pixels(pose, grid.dim());
    let block = (pose.scale as usize).clamp(1, image.nrows().max(image.ncols()));
    let edges = |cells: usize| [0.0, cells as f64 - 1.0];
    let (rows, columns) =
        map.footprint(edges(grid.ncols()), edges(grid.nrows()), 2.0 * block as f64, image.dim());
    // A grid wholly outside the image still needs the nearest pixels.
    let at_least_one =
        |range: Range<usize>, length: usize| range.start.min(length - 1)..range.end.max(1);
    let (rows, columns) = (at_least_one(rows, image.nrows()), at_least_one(columns, image.ncols()));
    let first_centre =
        [columns.start, rows.start].map(|start| start as f64 + (block as f64 - 1.0) / 2.0);
    let means = block_means(image.slice(s![rows, columns]), block, border);
    let to_means = Affine::of(|cell| {
        let [x, y] = map.apply(cell);
        [(x - first_centre[0]) / block as f64, (y - first_centre[1]) / block as f64]
    });
    resample(means.view(), to_means, border, grid, |value| value);
}

/// The mean of each square of `block` pixels a side. Squares that overhang are completed by `border`.
fn block_means<P: Copy + Into<f32>>(
    image: ArrayView2<'_, P>,
    block: usize,
    border: Border,
) -> Array2<f32> {
    if block == 1 {
        return image.mapv(Into::into);
    }
    let mut means = Array2::zeros((image.nrows().div_ceil(block), image.ncols().div_ceil(block)));
    let mut sums = ndarray::Array1::<f32>::zeros(image.ncols());
    let whole = (block * block) as f32;
    for (band, means) in image.axis_chunks_iter(Axis(0), block).zip(means.rows_mut()) {
        sums.fill(0.0);
        for row in band.rows() {
            sums.zip_mut_with(&row, |sum, &pixel| *sum += pixel.into());
        }
        for (mean, sums) in
            means.into_iter().zip(sums.as_slice().expect("standard layout").chunks(block))
        {
            let (sum, count) = (sums.iter().sum::<f32>(), (sums.len() * band.nrows()) as f32);
            *mean = match border {
                Border::Constant(value) if count < whole => (sum + (whole - count) * value) / whole,
                _ => sum / count,
            };
        }
    }
    means
}

/// Sets each pixel of `target` to `convert` of `source` at the point that `map` gives for it.
fn resample<O: Send>(
    source: ArrayView2<'_, f32>,
    map: Affine,
    border: Border,
    mut target: ArrayViewMut2<'_, O>,
    convert: impl Fn(f32) -> O + Sync,
) {
    if target.is_empty() {
        return;
    }
    let sampler = Sampler::new(source, border);
    let (piece, width) = (threads::piece_length(target.nrows(), target.len()), target.ncols());
    threads::for_each(
        target.axis_chunks_iter_mut(Axis(0), piece).enumerate(),
        |(index, mut band)| {
            let mut samples = vec![0.0; width];
            for (row, mut pixels) in band.outer_iter_mut().enumerate() {
                sampler.sample_row(&map, index * piece + row, &mut samples);
                pixels.zip_mut_with(&ndarray::aview1(&samples), |pixel, &sample| {
                    *pixel = convert(sample)
                });
            }
        },
    );
}
