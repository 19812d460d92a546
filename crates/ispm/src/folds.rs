//! Splits samples so that none is tested on its own twin.

use affine_multiview::Procrustes;
use ndarray::{Array2, Axis};
use rayon::prelude::*;
use shape_numerics::matmul;

use crate::samples::{members, number_labels};
use crate::{Error, Samples};

/// Two samples are near-duplicates within this share of the RMS distance from the mean.
const DUPLICATE_DISTANCE: f64 = 0.2;

/// Samples compared with all earlier ones in one matrix product.
const BLOCK: usize = 64;

/// The fold of each sample. Each list of labels names groups that stay whole. Near-duplicates join
/// too, the nearest first, unless their group would outgrow a fold, as a whole video would.
pub(crate) fn assign(
    samples: &Samples,
    labels: &[&[usize]],
    folds: usize,
) -> Result<Vec<usize>, Error> {
    let mut sets = Sets::new(samples.len());
    for group in labels.iter().flat_map(|labels| members(labels)) {
        group.iter().for_each(|&sample| sets.join(group[0], sample, usize::MAX));
    }
    for (_, a, b) in near_duplicates(samples)? {
        sets.join(a, b, samples.len().div_ceil(folds.max(1)));
    }
    let mut groups = members(&number_labels(
        &(0..samples.len()).map(|sample| sets.root(sample)).collect::<Vec<_>>(),
    ));
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut sizes = vec![0; folds.min(groups.len())];
    if sizes.len() < 2 {
        return Err(Error::TooFewFolds);
    }
    let mut fold_of = vec![0; samples.len()];
    for group in groups {
        let emptiest = (0..sizes.len()).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[emptiest] += group.len();
        group.iter().for_each(|&sample| fold_of[sample] = emptiest);
    }
    Ok(fold_of)
}

/// Each sample with the nearest earlier one, where that is a near-duplicate, nearest first.
fn near_duplicates(samples: &Samples) -> Result<Vec<(f32, usize, usize)>, Error> {
    let Procrustes { mean, aligned, .. } = Procrustes::align(samples.points)?;
    let offset =
        |(i, j): (usize, usize)| (aligned[[i, j / 2, j % 2]] - mean[[j / 2, j % 2]]) as f32;
    let rows = Array2::from_shape_fn((samples.len(), mean.len()), offset);
    let energies = rows.pow2().sum_axis(Axis(1));
    let limit = DUPLICATE_DISTANCE.powi(2) as f32 * energies.sum() / samples.len() as f32;
    let in_block = |start: usize| {
        let end = (start + BLOCK).min(samples.len());
        let products =
            matmul(rows.slice(ndarray::s![start..end, ..]), rows.slice(ndarray::s![..end, ..]).t());
        let nearest = |a: usize| {
            let distances =
                (0..a).map(|b| (energies[a] + energies[b] - 2.0 * products[[a - start, b]], a, b));
            distances.filter(|pair| pair.0 <= limit).min_by(|x, y| x.0.total_cmp(&y.0))
        };
        (start..end).filter_map(nearest).collect::<Vec<_>>()
    };
    let mut pairs: Vec<_> =
        (0..samples.len()).into_par_iter().step_by(BLOCK).flat_map_iter(in_block).collect();
    pairs.sort_by(|x, y| x.0.total_cmp(&y.0));
    Ok(pairs)
}

/// Disjoint sets, joined by size.
struct Sets {
    parents: Vec<usize>,
    sizes: Vec<usize>,
}

impl Sets {
    fn new(count: usize) -> Self {
        Self { parents: (0..count).collect(), sizes: vec![1; count] }
    }

    fn root(&self, mut item: usize) -> usize {
        while self.parents[item] != item {
            item = self.parents[item];
        }
        item
    }

    fn join(&mut self, a: usize, b: usize, largest: usize) {
        let mut roots = [self.root(a), self.root(b)];
        roots.sort_by_key(|&root| self.sizes[root]);
        let [small, large] = roots;
        if small != large && self.sizes[small] + self.sizes[large] <= largest {
            self.parents[small] = large;
            self.sizes[large] += self.sizes[small];
        }
    }
}
