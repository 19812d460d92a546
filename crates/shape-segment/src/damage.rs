//! Where a mask is wrong: large, thick regions in which it disagrees with the completed shape.

use levelset_dct::{Border, signed_distance};
use ndarray::{Array2, Zip};

use crate::canvas::Canvas;
use crate::completion::Completion;
use crate::placing::on_grid;
use crate::{Error, tune};

/// The damage to a mask, on the grid of its completion.
pub(crate) struct Damage {
    /// The signed distance to the parts that the mask lacks, positive inside them.
    pub missing: Array2<f32>,
    /// The same for its false parts.
    pub extra: Array2<f32>,
    /// Their area over the shape's, each cell weighted by how thick and how certain the fault is there.
    pub severity: f32,
}

impl Damage {
    pub(crate) fn find(canvas: &Canvas, completion: &Completion) -> Result<Self, Error> {
        let Completion { pose, level_set, spread, .. } = completion;
        let shown = on_grid(canvas.probabilities.view(), pose, Border::Constant(0.5), level_set.dim())?;
        let certain = Zip::from(&shown).and(level_set).and(spread);
        let (km, ke) = (tune("km", 0.0) as f32, tune("ke", 0.5) as f32);
        let faults = certain.map_collect(|&shown, &level, &spread| match shown {
            ..0.4 => (level - km * spread).max(0.0),
            0.6.. => (level + ke * spread).min(0.0),
            _ => 0.0,
        });
        let (mut regions, mut mass) = ([(); 2].map(|()| Array2::from_elem(faults.dim(), false)), 0.0);
        for (sign, thick, least) in [(1.0, tune("tm", 0.9), tune("lm", 20.0)), (-1.0, tune("te", 1.2), tune("le", 20.0))] {
            let Ok(depth) = signed_distance::<f32, _>(faults.mapv(|fault| sign * fault > 0.0).view()) else { continue };
            let Ok(core) = signed_distance::<f32, _>(depth.mapv(|depth| depth > thick as f32).view()) else { continue };
            let grow = if sign > 0.0 { tune("gm", 3.0) } else { tune("ge", 1.0) };
            let opened = Zip::from(&depth).and(&core).map_collect(|&depth, &core| depth > 0.0 && -core < (thick + grow) as f32);
            let weigh = |cells: Vec<(usize, usize)>| (cells.iter().map(|&cell| faults[cell].abs() * (depth[cell] + 0.5).min(3.0)).sum::<f32>(), cells);
            let parts: Vec<_> = components(opened).into_iter().map(weigh).collect();
            let heaviest = parts.iter().map(|part| part.0).fold(0.0, f32::max);
            for (weight, cells) in parts {
                if weight > (least as f32).max(heaviest * if sign > 0.0 { tune("rm", 0.1) } else { tune("re", 0.0) } as f32) {
                    mass += weight;
                    cells.into_iter().for_each(|cell| regions[usize::from(sign < 0.0)][cell] = true);
                }
            }
        }
        // Parts that lie by themselves, well clear of the shape, however thin.
        for cells in components(shown.mapv(|shown| shown > 0.6)) {
            if cells.iter().all(|&cell| level_set[cell] + spread[cell] < -tune("iso", 1.5) as f32) {
                mass += cells.iter().filter(|&&cell| !regions[1][cell]).count() as f32 * 8.0;
                cells.into_iter().for_each(|cell| regions[1][cell] = true);
            }
        }
        let on_grid = shown.iter().filter(|&&shown| shown > 0.51).count() as f32;
        let off_grid = (0.97 * (canvas.area / pose.scale.powi(2)) as f32 - on_grid).max(0.0);
        let area = level_set.iter().filter(|&&level| level > 0.0).count().max(1) as f32;
        let [missing, extra] = regions.map(|regions| signed_distance(regions.view()).unwrap_or_else(|_| Array2::from_elem(regions.dim(), -1e3)));
        Ok(Self { missing, extra, severity: (mass + 8.0 * off_grid) / area })
    }
}

/// The cells of each 4-connected part.
fn components(mut left: Array2<bool>) -> Vec<Vec<(usize, usize)>> {
    let mut parts = Vec::new();
    let columns = left.ncols();
    for seed in (0..left.len()).map(|index| (index / columns, index % columns)) {
        if !std::mem::take(&mut left[seed]) {
            continue;
        }
        let (mut cells, mut visited) = (vec![seed], 0);
        while let Some(&(row, column)) = cells.get(visited) {
            visited += 1;
            let beside = [(row + 1, column), (row.wrapping_sub(1), column), (row, column + 1), (row, column.wrapping_sub(1))];
            cells.extend(beside.into_iter().filter(|&cell| left.get_mut(cell).is_some_and(std::mem::take)));
        }
        parts.push(cells);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_that_touch_at_a_corner_are_apart() {
        let mask = ndarray::array![[1, 1, 0], [1, 0, 1], [0, 1, 1]].mapv(|cell| cell == 1);
        let sizes: Vec<usize> = components(mask).iter().map(Vec::len).collect();
        assert_eq!(sizes, [3, 3]);
    }
}
