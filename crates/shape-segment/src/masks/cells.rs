//! Sets of grid cells: their parts, hulls and distances.

use levelset_dct::signed_distance;
use ndarray::Array2;

/// A row and a column.
pub(super) type Cell = (usize, usize);

/// A distance beyond any grid.
pub(super) const NOWHERE: f32 = -1e3;

/// The convex hull of cells, to within an octagon: their range along four directions.
pub(super) struct Hull([[isize; 2]; 4]);

impl Hull {
    fn along((row, column): Cell) -> [isize; 4] {
        let (y, x) = (row as isize, column as isize);
        [x, y, x + y, x - y]
    }

    pub(super) fn around(cells: &Array2<bool>) -> Self {
        let mut ranges = [[isize::MAX, isize::MIN]; 4];
        for (cell, _) in cells.indexed_iter().filter(|(_, set)| **set) {
            for (range, at) in ranges.iter_mut().zip(Self::along(cell)) {
                *range = [range[0].min(at), range[1].max(at)];
            }
        }
        Self(ranges)
    }

    /// How many of a set of cells lie in it.
    pub(super) fn count(&self, cells: &Array2<bool>) -> usize {
        let holds = |cell| {
            self.0
                .iter()
                .zip(Self::along(cell))
                .all(|([low, high], at)| (*low..=*high).contains(&at))
        };
        cells.indexed_iter().filter(|&(cell, &set)| set && holds(cell)).count()
    }
}

/// The signed distance to a set of cells, which may be empty.
pub(super) fn distances(cells: &Array2<bool>) -> Array2<f32> {
    signed_distance(cells.view()).unwrap_or_else(|_| Array2::from_elem(cells.dim(), NOWHERE))
}

/// The cells of each 4-connected part.
pub(super) fn components(mut left: Array2<bool>) -> Vec<Vec<Cell>> {
    let mut parts = Vec::new();
    for seed in ndarray::indices(left.dim()) {
        if !std::mem::take(&mut left[seed]) {
            continue;
        }
        let (mut cells, mut visited) = (vec![seed], 0);
        while let Some(&(row, column)) = cells.get(visited) {
            visited += 1;
            let beside = [
                (row + 1, column),
                (row.wrapping_sub(1), column),
                (row, column + 1),
                (row, column.wrapping_sub(1)),
            ];
            cells.extend(
                beside.into_iter().filter(|&cell| left.get_mut(cell).is_some_and(std::mem::take)),
            );
        }
        parts.push(cells);
    }
    parts
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn parts_that_touch_at_a_corner_are_apart() {
        let mask = array![[1, 1, 0], [1, 0, 1], [0, 1, 1]].mapv(|cell| cell == 1);
        let sizes: Vec<usize> = components(mask).iter().map(Vec::len).collect();
        assert_eq!(sizes, [3, 3]);
    }

    #[test]
    fn a_hull_holds_what_lies_between_its_cells() {
        let all = Array2::from_elem((5, 5), true);
        let corners =
            Array2::from_shape_fn((5, 5), |cell| [(0, 0), (0, 4), (4, 0)].contains(&cell));
        assert_eq!(Hull::around(&corners).count(&all), 15);
        assert_eq!(Hull::around(&Array2::default((5, 5))).count(&all), 0);
    }
}
