//! How far a final mask can be trusted.

use ndarray::{Array2, Array3, Zip, s};

use super::maps::{CLEAR, chance_of};

/// The overlap with the fitted shape that a sound mask reaches. Ten dimensions allow no more.
const USUAL_FIT: f32 = 0.72;
/// Below this overlap, the mask is probably of something else.
const POOR_FIT: f32 = 0.62;
/// A contour with this many times the image's mean contrast is a real edge.
const REAL_EDGE: f32 = 3.3;

/// From 0 to 1: the product of how clearly the evidence shows the mask, how like the fitted shape
/// the mask is, and how much of an edge its contour follows.
pub(super) fn confidence(
    image: &Array3<f32>,
    evidence: &Array2<f32>,
    level: &Array2<f32>,
    shape: &Array2<f32>,
) -> f64 {
    let [mask, shape] = [level, shape].map(|level| level.mapv(|level| f32::from(level > 0.0)));
    let shown = overlap(&mask, &chance_of(evidence, CLEAR)).powi(2);
    let fit = overlap(&mask, &shape);
    let likely = (fit / USUAL_FIT).min(1.0).powi(2) * (fit / POOR_FIT).min(1.0).powi(3);
    let share = |contrast: f32| contrast / (1.0 + contrast);
    let edged = (share(contrast(image, &mask)) / share(REAL_EDGE)).min(1.0).powi(2);
    f64::from(shown * likely * edged)
}

/// Intersection over union, for chances.
fn overlap(a: &Array2<f32>, b: &Array2<f32>) -> f32 {
    let shared = (a * b).sum();
    shared / (a.sum() + b.sum() - shared + 1.0)
}

/// The mean difference of colour across a mask's contour, over that between any neighbours.
fn contrast(image: &Array3<f32>, mask: &Array2<f32>) -> f32 {
    let (_, columns, channels) = image.dim();
    let (image, mask) = (image.flatten(), mask.flatten());
    let (mut across, mut length, mut anywhere) = (0.0, 1.0, 0.0);
    for offset in [1, columns] {
        let pairs = mask.len() - offset;
        let (here, there) =
            (image.slice(s![..pairs * channels]), image.slice(s![offset * channels..]));
        let differences = Zip::from(here).and(there).map_collect(|a, b| (a - b).abs());
        anywhere += differences.sum();
        let differences = differences.as_slice().expect("standard layout").chunks_exact(channels);
        let mask = mask.as_slice().expect("standard layout");
        for ((a, b), difference) in mask.iter().zip(&mask[offset..]).zip(differences) {
            if a != b {
                across += difference.iter().sum::<f32>();
                length += 1.0;
            }
        }
    }
    (across / length + 1.0) / (anywhere / (2 * mask.len()) as f32 + 1.0)
}
