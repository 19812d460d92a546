//! Moving a strip of neighbouring lines, two vectors wide, between an array and packed rows.

use ndarray::{ArrayView2, ArrayViewMut2, Axis};
use pulp::{Simd, bytemuck};

use crate::real::Real;
use crate::real::sealed::Lanes;

/// One row of a strip.
pub(super) type Row<T, S> = [<T as Lanes>::Vector<S>; 2];

#[inline(always)]
pub(super) fn width<T: Real, S: Simd>() -> usize {
    2 * T::lanes::<S>()
}

/// Whether [`read_row`] and [`write_row`] apply: the strip is neither transposed nor the narrow last one.
#[inline(always)]
pub(super) fn has_whole_rows<T: Real, S: Simd>(strip: ArrayView2<'_, T>) -> bool {
    strip.ncols() == width::<T, S>() && strip.stride_of(Axis(1)) == 1
}

#[inline(always)]
pub(super) fn read_row<T: Real, S: Simd>(strip: ArrayView2<'_, T>, row: usize) -> Row<T, S> {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(
        strip.row(row).to_slice().expect("a whole row"),
    ))
}

#[inline(always)]
pub(super) fn write_row<T: Real, S: Simd>(
    strip: &mut ArrayViewMut2<'_, T>,
    row: usize,
    values: Row<T, S>,
) {
    strip
        .row_mut(row)
        .into_slice()
        .expect("a whole row")
        .copy_from_slice(bytemuck::cast_slice(&values));
}

/// Copies `from` to `rows`. Lanes past its last column keep what they held: lanes never mix, and those
/// are not unpacked.
#[inline(always)]
pub(super) fn pack<T: Real, S: Simd>(from: ArrayView2<'_, T>, rows: &mut [Row<T, S>]) {
    if has_whole_rows::<T, S>(from) {
        for (row, packed) in rows[..from.nrows()].iter_mut().enumerate() {
            *packed = read_row::<T, S>(from, row);
        }
    } else {
        for column in 0..from.ncols().min(width::<T, S>()) {
            let values = from.column(column);
            for row in 0..values.len().min(rows.len()) {
                bytemuck::cast_slice_mut(&mut rows[row])[column] = values[row];
            }
        }
    }
}

/// The reverse of [`pack`].
#[inline(always)]
pub(super) fn unpack<T: Real, S: Simd>(rows: &[Row<T, S>], mut to: ArrayViewMut2<'_, T>) {
    if has_whole_rows::<T, S>(to.view()) {
        for (row, packed) in rows[..to.nrows()].iter().enumerate() {
            write_row::<T, S>(&mut to, row, *packed);
        }
    } else {
        for column in 0..to.ncols().min(width::<T, S>()) {
            let mut values = to.column_mut(column);
            for row in 0..values.len().min(rows.len()) {
                values[row] = bytemuck::cast_slice(&rows[row])[column];
            }
        }
    }
}
