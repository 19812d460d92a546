//! Copies of a factor in the order that the tiles read it.

use std::ops::Range;

use ndarray::{ArrayView2, Axis};

use super::Part;

/// A factor with the summed index along its rows: the left one, or the right one transposed.
#[derive(Clone, Copy)]
pub(super) struct Factor<'a> {
    matrix: ArrayView2<'a, f64>,
    part: Part,
}

impl<'a> Factor<'a> {
    pub(super) fn new<'b: 'a>(matrix: ArrayView2<'b, f64>, part: Part) -> Self {
        Self { matrix: matrix.reborrow(), part }
    }

    pub(super) fn rows(&self) -> usize {
        self.matrix.nrows()
    }

    /// The length of the sums.
    pub(super) fn depth(&self) -> usize {
        self.matrix.ncols()
    }

    /// The terms among `terms` that are not zero throughout `height` rows from `first`.
    #[inline(always)]
    pub(super) fn support(&self, first: usize, height: usize, terms: Range<usize>) -> Range<usize> {
        match self.part {
            Part::Full => terms,
            Part::Lower => terms.start..(first + height).clamp(terms.start, terms.end),
            Part::Upper => first.clamp(terms.start, terms.end)..terms.end,
        }
    }

    /// Copies `HEIGHT` rows from `first` to a panel with an entry for each of `terms`. Entries
    /// outside the rows' support are left as they were.
    #[inline(always)]
    pub(super) fn pack<const HEIGHT: usize>(
        &self,
        first: usize,
        terms: Range<usize>,
        panel: &mut [[f64; HEIGHT]],
    ) {
        let support = self.support(first, HEIGHT, terms.clone());
        let panel = &mut panel[support.start - terms.start..support.end - terms.start];
        if !support.is_empty() {
            self.copy(first, support.clone(), panel);
        }
        if self.part != Part::Full {
            for term in support.start.max(first)..support.end.min(first + HEIGHT) {
                self.clear_beyond(term - first, &mut panel[term - support.start]);
            }
        }
    }

    /// Fills a panel, with zeros past the last row.
    #[inline(always)]
    fn copy<const HEIGHT: usize>(
        &self,
        first: usize,
        terms: Range<usize>,
        panel: &mut [[f64; HEIGHT]],
    ) {
        let whole = first + HEIGHT <= self.rows();
        if whole && self.matrix.strides()[0] == 1 {
            for (entry, term) in panel.iter_mut().zip(terms) {
                let column = self.matrix.index_axis_move(Axis(1), term);
                entry.copy_from_slice(
                    &column.to_slice().expect("the stride is 1")[first..first + HEIGHT],
                );
            }
        } else if whole && self.matrix.strides()[1] == 1 {
            let mut rows: [&[f64]; HEIGHT] = [&[]; HEIGHT];
            for (index, row) in rows.iter_mut().enumerate() {
                let lane = self.matrix.index_axis_move(Axis(0), first + index);
                *row = &lane.to_slice().expect("the stride is 1")[terms.start..][..panel.len()];
            }
            for (term, entry) in panel.iter_mut().enumerate() {
                for (value, row) in entry.iter_mut().zip(rows) {
                    *value = row[term];
                }
            }
        } else {
            panel.fill([0.0; HEIGHT]);
            for row in first..self.rows().min(first + HEIGHT) {
                for (entry, term) in panel.iter_mut().zip(terms.clone()) {
                    entry[row - first] = self.matrix[[row, term]];
                }
            }
        }
    }

    /// Zeroes what lies outside the triangle, in an entry that crosses the diagonal at this row.
    #[inline(always)]
    fn clear_beyond<const HEIGHT: usize>(&self, diagonal: usize, entry: &mut [f64; HEIGHT]) {
        for (row, value) in entry.iter_mut().enumerate() {
            let outside = if self.part == Part::Lower { row < diagonal } else { row > diagonal };
            *value = if outside { 0.0 } else { *value };
        }
    }
}
