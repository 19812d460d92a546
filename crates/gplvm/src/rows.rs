//! Statistics of a set of rows.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};

/// The column means, and the rows less those. A constant column becomes exactly zero.
pub(crate) fn centre(rows: ArrayView2<'_, f64>) -> (Array1<f64>, Array2<f64>) {
    let mut centred = rows.as_standard_layout().into_owned();
    centred -= &rows.row(0);
    let shift = centred.sum_axis(Axis(0)) / rows.nrows() as f64;
    centred -= &shift;
    (shift + rows.row(0), centred)
}

/// The variance of each column.
pub(crate) fn variances(rows: ArrayView2<'_, f64>) -> Array1<f64> {
    centre(rows).1.pow2().sum_axis(Axis(0)) / rows.nrows() as f64
}

pub(crate) fn sum_of_squares(values: &Array2<f64>) -> f64 {
    let flat =
        ArrayView1::from(values.as_slice_memory_order().expect("owned arrays are contiguous"));
    flat.dot(&flat)
}

pub(crate) fn squared_distance(a: ArrayView1<'_, f64>, b: ArrayView1<'_, f64>) -> f64 {
    Zip::from(a).and(b).fold(0.0, |sum, a, b| sum + (a - b) * (a - b))
}

/// The indices of up to `count` rows that cover the rest: the first, and then each time the row
/// farthest from those chosen. A repeated row is chosen once.
pub fn well_spread_rows(rows: ArrayView2<'_, f64>, count: usize) -> Vec<usize> {
    let mut gaps = vec![f64::INFINITY; rows.nrows()];
    let mut chosen = Vec::new();
    let mut next = (rows.nrows() > 0).then_some(0);
    while let Some(newest) = next.take().filter(|_| chosen.len() < count) {
        chosen.push(newest);
        gaps[newest] = 0.0;
        let mut widest = 0.0;
        for (index, (gap, row)) in gaps.iter_mut().zip(rows.rows()).enumerate() {
            *gap = gap.min(squared_distance(row, rows.row(newest)));
            if *gap > widest {
                (widest, next) = (*gap, Some(index));
            }
        }
    }
    chosen
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn spread_rows_skip_neighbours_and_repeats() {
        let rows = array![[0.0], [0.1], [10.0], [10.0], [4.0]];
        assert_eq!(well_spread_rows(rows.view(), 3), [0, 2, 4]);
        assert_eq!(well_spread_rows(rows.view(), 9), [0, 2, 4, 1]);
    }
}
