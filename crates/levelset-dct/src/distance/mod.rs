//! The exact Euclidean signed distance, one axis at a time.
//!
//! Between the passes each value is the squared distance to the nearest pixel of the other kind
//! along the axes done so far, negated outside. One array thus serves the inside and the outside,
//! and it is the caller's.

mod line;

use ndarray::{
    Array, ArrayView, ArrayView2, ArrayViewMut, ArrayViewMut2, Axis, Dimension, Slice, Zip,
};

use crate::error::{Error, check_has_pixels, check_range, check_shape};
use crate::real::{Real, vectorised};
use crate::threads;
use line::LineSolver;

/// Lines that are transposed together: whole cache lines of either float.
const TILE: usize = 16;

/// The widest ratio between spacings whose squares, times any array's, stay well within `f32`.
const MAX_ANISOTROPY: f64 = 1e9;

/// The exact Euclidean signed distance of a mask with any number of axes, in pixels.
///
/// It is positive inside: the distance to the nearest pixel centre of the other kind, less a half.
/// The array's border is no contour.
///
/// ```
/// use levelset_dct::{ndarray::array, signed_distance};
///
/// let mask = array![0, 0, 1, 1, 1, 0, 0].mapv(|value| value == 1);
/// let distance = signed_distance::<f32, _>(mask.view())?;
/// assert_eq!(distance, array![-1.5, -0.5, 0.5, 1.5, 0.5, -0.5, -1.5]);
/// # Ok::<(), levelset_dct::Error>(())
/// ```
///
/// # Errors
/// The mask is empty, full, or has no pixels.
pub fn signed_distance<T: Real, D: Dimension>(
    mask: ArrayView<'_, bool, D>,
) -> Result<Array<T, D>, Error> {
    let spacing = vec![1.0; mask.ndim()];
    signed_distance_with_spacing(mask, &spacing)
}

/// [`signed_distance`] for pixels that lie `spacing[axis]` apart. Half the smallest spacing is taken off.
///
/// # Errors
/// As [`signed_distance_into`].
pub fn signed_distance_with_spacing<T: Real, D: Dimension>(
    mask: ArrayView<'_, bool, D>,
    spacing: &[f64],
) -> Result<Array<T, D>, Error> {
    let mut distance = Array::zeros(mask.raw_dim());
    signed_distance_into(mask, spacing, distance.view_mut())?;
    Ok(distance)
}

/// [`signed_distance_with_spacing`] into the caller's array. With both arrays in standard order it
/// allocates only a few lines.
///
/// # Errors
/// The mask is empty, full, or has no pixels; `distance` is of another size; `spacing` does not hold
/// one positive number for each axis.
pub fn signed_distance_into<T: Real, D: Dimension>(
    mask: ArrayView<'_, bool, D>,
    spacing: &[f64],
    mut distance: ArrayViewMut<'_, T, D>,
) -> Result<(), Error> {
    check_has_pixels(mask.shape())?;
    check_shape("distances", mask.shape(), distance.shape())?;
    check_shape("a spacing", &[mask.ndim()], &[spacing.len()])?;
    let unit = spacing.iter().copied().fold(f64::INFINITY, f64::min);
    for &step in spacing {
        let holds = step > 0.0 && step.is_finite() && step <= MAX_ANISOTROPY * unit.abs();
        check_range(
            "a spacing",
            step,
            "positive, finite and at most 1e9 times the smallest",
            holds,
        )?;
    }
    let mask = mask.as_standard_layout();
    let pixels = mask.as_slice().expect("standard layout");
    check_both_kinds(pixels)?;
    if let Some(values) = distance.as_slice_mut() {
        transform(pixels, mask.shape(), spacing, unit, values);
    } else {
        let mut copy = Array::zeros(mask.raw_dim());
        transform(
            pixels,
            mask.shape(),
            spacing,
            unit,
            copy.as_slice_mut().expect("standard layout"),
        );
        distance.assign(&copy);
    }
    Ok(())
}

/// The signed distance on a grid half as fine as `mask`, whose sides must be even, in that grid's cells.
pub(crate) fn halved_distance<D: Dimension>(
    mask: ArrayView<'_, bool, D>,
) -> Result<Array<f32, D>, Error> {
    let mut distance: Array<f32, D> =
        signed_distance_with_spacing(mask.view(), &vec![0.5; mask.ndim()])?;
    for axis in (0..mask.ndim()).map(Axis) {
        let [even, odd] = [0, 1].map(|first| distance.slice_axis(axis, Slice::new(first, None, 2)));
        distance = Zip::from(even).and(odd).map_collect(|even, odd| 0.5 * (even + odd));
    }
    Ok(distance)
}

fn check_both_kinds(pixels: &[bool]) -> Result<(), Error> {
    let first = pixels[0];
    // Whole chunks are tested without a branch, which lets the test vectorise.
    if pixels
        .chunks(1024)
        .any(|chunk| chunk.iter().fold(false, |differs, &pixel| differs | (pixel != first)))
    {
        return Ok(());
    }
    Err(if first { Error::FullMask } else { Error::EmptyMask })
}

/// Works in multiples of `unit`, the smallest spacing, so that equal spacings give whole squares.
fn transform<T: Real>(
    mask: &[bool],
    shape: &[usize],
    spacing: &[f64],
    unit: f64,
    values: &mut [T],
) {
    let last = shape.len() - 1;
    first_axis(mask, shape[0], T::of(spacing[0] / unit), values);
    for axis in 1..last {
        middle_axis(values, shape[axis], shape[axis + 1..].iter().product(), spacing[axis] / unit);
    }
    let length = shape[last];
    let piece = length * threads::piece_length(values.len() / length, values.len());
    threads::for_each(values.chunks_mut(piece), |lines| {
        let mut solver = (last > 0).then(|| LineSolver::new(length, spacing[last] / unit));
        for line in lines.chunks_exact_mut(length) {
            if let Some(solver) = &mut solver {
                solver.solve(line);
            }
            take_roots(line, T::of(unit));
        }
    });
}

fn take_roots<T: Real>(line: &mut [T], unit: T) {
    vectorised(
        #[inline(always)]
        || {
            for value in line {
                *value = ((value.abs().sqrt() - T::of(0.5)) * unit).copysign(*value);
            }
        },
    );
}

fn first_axis<T: Real>(mask: &[bool], length: usize, step: T, values: &mut [T]) {
    let shape = (length, mask.len() / length);
    let piece = threads::piece_length(shape.1, mask.len()).next_multiple_of(TILE);
    let mask = ArrayView2::from_shape(shape, mask).expect("the mask's size");
    let mut values = ArrayViewMut2::from_shape(shape, values).expect("the mask's size");
    let pieces =
        mask.axis_chunks_iter(Axis(1), piece).zip(values.axis_chunks_iter_mut(Axis(1), piece));
    threads::for_each(pieces, |(mask, values)| {
        vectorised(
            #[inline(always)]
            || sweep_columns(mask, step, values),
        );
    });
}

/// Counts the pixels since each column last changed kind, downwards and then upwards.
#[inline(always)]
fn sweep_columns<T: Real>(mask: ArrayView2<'_, bool>, step: T, mut values: ArrayViewMut2<'_, T>) {
    let (rows, columns) = mask.dim();
    let kinds = |row: usize| &mask.row(row).to_slice().expect("contiguous rows")[..columns];
    let mut run = vec![T::infinity(); columns];
    for row in 0..rows {
        let (here, above) = (kinds(row), kinds(row.saturating_sub(1)));
        let out = &mut values.row_mut(row).into_slice().expect("contiguous rows")[..columns];
        for column in 0..columns {
            run[column] =
                T::one() + if here[column] == above[column] { run[column] } else { T::zero() };
            out[column] = run[column];
        }
    }
    run.fill(T::infinity());
    for row in (0..rows).rev() {
        let (here, below) = (kinds(row), kinds((row + 1).min(rows - 1)));
        let out = &mut values.row_mut(row).into_slice().expect("contiguous rows")[..columns];
        for column in 0..columns {
            run[column] =
                T::one() + if here[column] == below[column] { run[column] } else { T::zero() };
            let nearest = step * if run[column] < out[column] { run[column] } else { out[column] };
            out[column] = nearest * if here[column] { nearest } else { -nearest };
        }
    }
}

/// Solves the lines of `length` values that lie `stride` apart, through a transposed tile.
fn middle_axis<T: Real>(values: &mut [T], length: usize, stride: usize, step: f64) {
    let slab = length * stride;
    let piece = slab * threads::piece_length(values.len() / slab, values.len());
    threads::for_each(values.chunks_mut(piece), |slabs| {
        let mut solver = LineSolver::new(length, step);
        let mut tile = vec![T::zero(); TILE * length];
        for slab in slabs.chunks_exact_mut(slab) {
            for start in (0..stride).step_by(TILE) {
                let columns = start..stride.min(start + TILE);
                for (column, line) in columns.clone().zip(tile.chunks_exact_mut(length)) {
                    for (value, row) in line.iter_mut().zip(slab.chunks_exact(stride)) {
                        *value = row[column];
                    }
                    solver.solve(line);
                }
                for (column, line) in columns.zip(tile.chunks_exact(length)) {
                    for (value, row) in line.iter().zip(slab.chunks_exact_mut(stride)) {
                        row[column] = *value;
                    }
                }
            }
        }
    });
}
