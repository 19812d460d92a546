//! Finding boxes by correlation.

use ndarray::ArrayView2;

use super::Silhouettes;
use crate::{Correlator, Error, Window};

/// Samples along the longer side of the map, as it is searched.
const SAMPLES: f64 = 64.0;
/// The longer side of each box that is tried is this much less than that of the one before.
const SHRINK: f64 = 0.8;
/// Sizes tried: from the whole map down to an eighth of it.
const SIZES: i32 = 10;
/// The proportions tried, as quantiles of the training masks'.
const QUANTILES: [f32; 3] = [0.1, 0.5, 0.9];
/// Boxes whose intersection over union is above this hold the same object.
const SAME_OBJECT: f64 = 0.3;

impl Silhouettes {
    /// Up to `count` loose boxes, best first, in which the mean shape gathers most log-odds. No two
    /// overlap much. The object should span at least an eighth of the map's longer side.
    ///
    /// # Errors
    /// If the map is empty or not finite.
    pub fn locate(&self, map: ArrayView2<f32>, count: usize) -> Result<Vec<Window>, Error> {
        let whole = Window::whole(map.dim());
        let samples =
            |extent: f64| (extent / whole.width.max(whole.height) * SAMPLES).ceil() as usize;
        let coarse = whole.with_samples((samples(whole.height), samples(whole.width)));
        let correlator =
            Correlator::new(coarse.crop_map(map)?.view(), (SAMPLES as usize, SAMPLES as usize))?;
        let mut aspects = self.aspects.to_vec();
        aspects.sort_by(f32::total_cmp);

        let mut peaks = Vec::new();
        for quantile in QUANTILES {
            let ratio = f64::from(aspects[(quantile * aspects.len() as f32) as usize]).exp();
            for size in 0..SIZES {
                let side =
                    |share: f64| (SAMPLES * SHRINK.powi(size) * share.min(1.0)).ceil() as usize;
                let (rows, columns) = (side(1.0 / ratio), side(ratio));
                let template = Window::whole(self.mean.dim()).with_samples((rows, columns));
                let scores = correlator.scores(template.crop_map(self.mean.view())?.view())?;
                let best = scores.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1));
                peaks.extend(best.map(|((row, column), &score)| {
                    let corner = |at: usize, side: usize| at as f64 - (side / 2) as f64 - 0.5;
                    let (left, top) = (corner(column, columns), corner(row, rows));
                    let region = Window { left, top, ..Window::whole((rows, columns)) };
                    (score, region.within(&whole.within(&coarse)))
                }));
            }
        }
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut found: Vec<Window> = Vec::new();
        for (_, region) in peaks {
            if found.len() < count && found.iter().all(|other| region.overlap(other) < SAME_OBJECT)
            {
                found.push(region);
            }
        }
        Ok(found)
    }
}
