//! An image reduced to its main colours.

use std::ops::Range;

/// Levels of each channel in the bins that the palette is built from.
const LEVELS: usize = 32;
/// The weight of brightness beside hue. Shading changes it within one surface.
const BRIGHTNESS: f32 = 0.25;

/// The pixels of one bin.
struct Bin {
    index: usize,
    count: f32,
    colour: [f32; 3],
}

/// A run of bins that share a colour of the palette.
struct Cluster {
    bins: Range<usize>,
    mean: [f32; 3],
    /// The sum of squared differences from the mean, along each axis.
    scatter: [f32; 3],
}

/// Each pixel's place in the palette, and at most `size` colours, in a space where distance
/// discounts shading. The most scattered cluster is halved until there are enough.
pub(super) fn quantise(pixels: &[f32], channels: usize, size: usize) -> (Vec<u8>, Vec<[f32; 3]>) {
    let level = |value: f32| usize::from(value as u8) / (256 / LEVELS);
    let index = |pixel: &[f32]| {
        let [red, green, blue] = [pixel[0], pixel[channels / 2], pixel[channels - 1]].map(level);
        ((red * LEVELS + green) * LEVELS + blue) as u16
    };
    let indices: Vec<u16> = pixels.chunks_exact(channels).map(index).collect();
    let mut counts = vec![0_u32; LEVELS.pow(3)];
    indices.iter().for_each(|&index| counts[usize::from(index)] += 1);
    let occupied = counts.iter().enumerate().filter(|(_, count)| **count > 0);

    let mut bins: Vec<Bin> = occupied
        .map(|(index, &count)| Bin { index, count: count as f32, colour: colour_of(index) })
        .collect();

    let mut clusters = vec![Cluster::new(&bins, 0..bins.len())];
    while clusters.len() < size {
        let divisible = (0..clusters.len()).filter(|&i| clusters[i].bins.len() > 1);
        let scatter = |&i: &usize| clusters[i].scatter.iter().sum::<f32>();
        let Some(widest) = divisible.max_by(|a, b| scatter(a).total_cmp(&scatter(b))) else {
            break;
        };
        let halves = clusters.swap_remove(widest).halves(&mut bins);
        clusters.extend(halves);
    }
    let mut places = vec![0; counts.len()];
    for (place, cluster) in clusters.iter().enumerate() {
        bins[cluster.bins.clone()].iter().for_each(|bin| places[bin.index] = place as u8);
    }
    let labels = indices.iter().map(|&index| places[usize::from(index)]).collect();
    (labels, clusters.iter().map(|cluster| cluster.mean).collect())
}

/// Brightness and two colour differences, after a curve that opens up the shadows.
fn colour_of(index: usize) -> [f32; 3] {
    let [r, g, b] = [index / LEVELS / LEVELS, index / LEVELS % LEVELS, index % LEVELS]
        .map(|level| ((level as f32 + 0.75) / LEVELS as f32).sqrt());
    [BRIGHTNESS * (r + g + b) / 1.732, (r - g) / 1.414, (r + g - 2.0 * b) / 2.449]
}

impl Cluster {
    fn new(all: &[Bin], bins: Range<usize>) -> Self {
        let own = &all[bins.clone()];
        let count: f32 = own.iter().map(|bin| bin.count).sum();
        let sums = |term: &dyn Fn(usize, f32) -> f32| {
            own.iter().fold([0.0; 3], |sums, bin| {
                [0, 1, 2].map(|k| sums[k] + bin.count * term(k, bin.colour[k]))
            })
        };
        let mean = sums(&|_, value| value).map(|sum| sum / count);
        Self { bins, mean, scatter: sums(&|k, value| (value - mean[k]).powi(2)) }
    }

    /// Split at the mean of the most scattered axis.
    fn halves(self, all: &mut [Bin]) -> [Self; 2] {
        let axis = (0..3).max_by(|&a, &b| self.scatter[a].total_cmp(&self.scatter[b])).unwrap_or(0);
        let Range { start, end } = self.bins;
        let mut middle = start;
        for i in start..end {
            let below = all[i].colour[axis] < self.mean[axis];
            all.swap(i, middle);
            middle += usize::from(below);
        }
        let middle = middle.clamp(start + 1, end - 1);
        [Self::new(all, start..middle), Self::new(all, middle..end)]
    }
}
