//! Dealing samples into folds, so that no fold is tested on what it has all but seen.

use std::collections::HashMap;

use rayon::prelude::*;

use super::thumbnail::Thumbnail;

/// Two masks are near-duplicates if they are this many times closer than two at random, and
/// overlap by at least 1 - `DUPLICATE_DISTANCE`.
const DUPLICATE_RATIO: f32 = 5.0;
const DUPLICATE_DISTANCE: f32 = 0.08;
/// Two successive masks are neighbouring frames if they are this many times closer than two at
/// random, and most successive masks are.
const FRAME_RATIO: f32 = 1.5;
/// Near-duplicates that are looked for from each mask. Through them it is tied to any others.
const TIES_PER_MASK: usize = 16;

pub(super) struct Folds {
    /// Each sample's fold.
    pub of_sample: Vec<usize>,
    pub count: usize,
    /// The groups that were kept together.
    pub groups: usize,
    /// Near-duplicates in different folds: a chain of them longer than a fold must be cut somewhere.
    cut_ties: Vec<[usize; 2]>,
}

impl Folds {
    /// `named` holds lists of a label for each sample. Samples that share one are never parted.
    pub(super) fn deal(thumbnails: &[Thumbnail], named: &[&[usize]], wanted: usize) -> Self {
        let samples = thumbnails.len();
        let mut groups = Groups { leader: (0..samples).collect(), size: vec![1; samples] };
        for labels in named {
            let mut first = HashMap::new();
            for (sample, label) in labels.iter().enumerate() {
                groups.join([*first.entry(label).or_insert(sample), sample], samples);
            }
        }
        let ties = ties(thumbnails);
        ties.iter().for_each(|&pair| groups.join(pair, samples.div_ceil(wanted)));

        let mut leaders: Vec<_> =
            (0..samples).filter(|&sample| groups.leader[sample] == sample).collect();
        leaders.sort_by_key(|&leader| std::cmp::Reverse(groups.size[leader]));
        let mut loads = vec![0; wanted.min(leaders.len())];
        let mut fold_of_leader = vec![0; samples];
        for &leader in &leaders {
            let lightest = (0..loads.len()).min_by_key(|&fold| loads[fold]).unwrap_or(0);
            loads[lightest] += groups.size[leader];
            fold_of_leader[leader] = lightest;
        }
        let of_sample: Vec<_> =
            (0..samples).map(|sample| fold_of_leader[groups.find(sample)]).collect();
        let cut_ties = ties.into_iter().filter(|&[a, b]| of_sample[a] != of_sample[b]).collect();
        Self { of_sample, count: loads.len(), groups: leaders.len(), cut_ties }
    }

    /// The samples to train on and to test. Near-duplicates of the tested ones are in neither.
    pub(super) fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        let mut barred: Vec<_> = self.of_sample.iter().map(|&own| own == fold).collect();
        let tested = (0..barred.len()).filter(|&sample| barred[sample]).collect();
        for pair in self
            .cut_ties
            .iter()
            .filter(|pair| pair.iter().any(|&sample| self.of_sample[sample] == fold))
        {
            pair.iter().for_each(|&sample| barred[sample] = true);
        }
        ((0..barred.len()).filter(|&sample| !barred[sample]).collect(), tested)
    }
}

/// Pairs of neighbouring frames, in order, then of near-duplicates, the closest first.
fn ties(thumbnails: &[Thumbnail]) -> Vec<[usize; 2]> {
    /// A prime, so that multiples of it scatter over any number of samples.
    const STRIDE: usize = 7919;
    let samples = thumbnails.len();
    let distance = |a: usize, b: usize| thumbnails[a].distance(&thumbnails[b]);
    let median = |mut values: Vec<f32>| {
        values.sort_by(f32::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    };
    let at_random = median(
        (1..samples).map(|a| distance(a, (a + 1 + a * STRIDE % (samples - 1)) % samples)).collect(),
    );
    let steps: Vec<_> = (1..samples).map(|sample| distance(sample - 1, sample)).collect();
    let is_sequence = median(steps.clone()) * FRAME_RATIO < at_random;
    let frames =
        (1..samples).filter(|&sample| is_sequence && steps[sample - 1] * FRAME_RATIO < at_random);

    let near = DUPLICATE_DISTANCE.min(at_random / DUPLICATE_RATIO);
    let duplicates_of = |a: usize| {
        let mut close: Vec<_> = (0..a)
            .map(|b| (distance(a, b), [b, a]))
            .filter(|&(distance, _)| distance <= near)
            .collect();
        close.sort_by(|x, y| x.0.total_cmp(&y.0));
        close.into_iter().take(TIES_PER_MASK)
    };
    let mut duplicates: Vec<_> =
        (0..samples).into_par_iter().flat_map_iter(duplicates_of).collect();
    duplicates.sort_by(|x, y| x.0.total_cmp(&y.0));
    frames
        .map(|sample| [sample - 1, sample])
        .chain(duplicates.into_iter().map(|(_, pair)| pair))
        .collect()
}

/// Disjoint sets.
struct Groups {
    leader: Vec<usize>,
    size: Vec<usize>,
}

impl Groups {
    fn find(&mut self, mut sample: usize) -> usize {
        while self.leader[sample] != sample {
            self.leader[sample] = self.leader[self.leader[sample]];
            sample = self.leader[sample];
        }
        sample
    }

    /// Joins two samples' groups, unless that makes one of more than `most`.
    fn join(&mut self, pair: [usize; 2], most: usize) {
        let [a, b] = pair.map(|sample| self.find(sample));
        if a != b && self.size[a] + self.size[b] <= most {
            self.leader[b] = a;
            self.size[a] += self.size[b];
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    /// A bar through the middle, turned by `degrees`.
    fn bar(degrees: usize) -> Thumbnail {
        let (sin, cos) = (degrees as f64).to_radians().sin_cos();
        let mask = Array2::from_shape_fn((64, 64), |(y, x)| {
            (sin * (x as f64 - 31.5) + cos * (y as f64 - 31.5)).abs() < 4.0
        });
        Thumbnail::of(mask.view(), &Thumbnail::pose())
    }

    #[test]
    fn duplicates_and_named_groups_stay_in_one_fold() {
        let bars = [0, 90, 30, 120, 60, 150, 0, 90, 15, 105].map(bar);
        let folds = Folds::deal(&bars, &[&[0, 1, 2, 3, 4, 2, 6, 7, 8, 9]], 3);
        let fold = &folds.of_sample;
        assert_eq!((fold[0], fold[1], fold[2], folds.groups), (fold[6], fold[7], fold[5], 7));
        assert!((0..3).all(|fold| folds.split(fold).1.len() >= 3));
    }

    #[test]
    fn one_long_video_is_cut_into_stretches_with_gaps_between() {
        let folds = Folds::deal(&Vec::from_iter((0..60).map(|frame| bar(2 * frame))), &[], 3);
        let (trained, tested) = folds.split(folds.of_sample[30]);
        assert_eq!(tested, Vec::from_iter(20..40));
        assert!(trained.len() > 30 && !trained.contains(&19) && !trained.contains(&40));
    }
}
