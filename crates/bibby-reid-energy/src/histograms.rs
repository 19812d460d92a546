//! Colour models of the object and its surroundings.

use ndarray::{Array2, ArrayView2, ArrayView3};
use shape_numerics::ln_in_place;

use crate::error::{Error, check_values};

/// Bins along each channel, as in the paper.
const BINS: usize = 32;

/// The weight of a uniform density added to both histograms. A colour in neither is then neutral,
/// and one seen a few times is not certain.
const FLOOR: f32 = 0.05;

/// The colour models `M_f` and `M_b` of equation 7: smoothed histograms with 32 bins a channel.
///
/// Photos are `[row, column, channel]`, with 1 or 3 channels and values from 0 to 255.
#[derive(Debug, Clone, PartialEq)]
pub struct Histograms {
    channels: usize,
    /// For each bin, the object's density and the background's.
    densities: Vec<[f32; 2]>,
}

impl Histograms {
    /// Counts each pixel towards the object and the background with the given weights.
    ///
    /// # Errors
    /// The sizes differ, the photo has neither 1 nor 3 channels, a weight is negative or not
    /// finite, or all weights of one region are zero.
    pub fn new<T: Copy + Into<f32>>(
        photo: ArrayView3<'_, T>,
        object: ArrayView2<'_, f32>,
        background: ArrayView2<'_, f32>,
    ) -> Result<Self, Error> {
        let (rows, columns, channels) = photo.dim();
        if !matches!(channels, 1 | 3) {
            return Err(Error::Channels(channels));
        }
        let object_total = total("object", object, (rows, columns))?;
        let background_total = total("background", background, (rows, columns))?;
        let mut densities = vec![[0.0; 2]; BINS.pow(channels as u32)];
        for ((bin, object), background) in bins(photo).into_iter().zip(object).zip(background) {
            densities[bin][0] += object / object_total;
            densities[bin][1] += background / background_total;
        }
        for channel in 0..channels {
            smooth(densities.as_flattened_mut(), 2 * BINS.pow(channel as u32));
        }
        Ok(Self { channels, densities })
    }

    /// `ln (P_f / P_b)` for each pixel. The denominator of equation 7 is the same in both, and cancels.
    ///
    /// # Errors
    /// The photo has other channels than the one that the histograms were counted on.
    pub fn log_odds<T: Copy + Into<f32>>(
        &self,
        photo: ArrayView3<'_, T>,
    ) -> Result<Array2<f32>, Error> {
        let (rows, columns, channels) = photo.dim();
        if channels != self.channels {
            return Err(Error::Channels(channels));
        }
        let floor = FLOOR / self.densities.len() as f32;
        let densities = bins(photo).into_iter().map(|bin| self.densities[bin]);
        let mut odds: Vec<f32> =
            densities.map(|[object, background]| (object + floor) / (background + floor)).collect();
        ln_in_place(&mut odds);
        Ok(Array2::from_shape_vec((rows, columns), odds).expect("one value a pixel"))
    }
}

fn total(
    region: &'static str,
    weights: ArrayView2<'_, f32>,
    expected: (usize, usize),
) -> Result<f32, Error> {
    if weights.dim() != expected {
        return Err(Error::Shape { what: "a weight map", expected, found: weights.dim() });
    }
    check_values("the weight", weights, |weight| (0.0..f32::INFINITY).contains(&weight))?;
    Some(weights.sum()).filter(|&total| total > 0.0).ok_or(Error::EmptyRegion(region))
}

/// Each pixel's bin, row by row.
fn bins<T: Copy + Into<f32>>(photo: ArrayView3<'_, T>) -> Vec<usize> {
    let level = |value: T| usize::from(value.into() as u8) / (256 / BINS);
    let photo = photo.as_standard_layout();
    let pixels = photo.as_slice().expect("standard layout").chunks_exact(photo.dim().2);
    pixels.map(|pixel| pixel.iter().fold(0, |bin, &value| bin * BINS + level(value))).collect()
}

/// Filters with `[1 2 1] / 4` along the axis whose bins lie `stride` values apart. The end bins
/// keep what would spill over.
fn smooth(values: &mut [f32], stride: usize) {
    let mut padded = vec![0.0; (BINS + 2) * stride];
    for line in values.chunks_exact_mut(BINS * stride) {
        padded[..stride].copy_from_slice(&line[..stride]);
        padded[stride..][..line.len()].copy_from_slice(line);
        padded[(BINS + 1) * stride..].copy_from_slice(&line[(BINS - 1) * stride..]);
        for ((value, before), after) in line.iter_mut().zip(&padded).zip(&padded[2 * stride..]) {
            *value = 0.5 * *value + 0.25 * (before + after);
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::{Array3, array};

    use super::*;

    #[test]
    fn grey_odds_follow_the_counts() {
        let photo = array![[[100_u8], [100], [100], [200]]];
        let (object, background) = (array![[1.0, 1.0, 0.0, 0.0]], array![[0.0, 0.0, 1.0, 3.0]]);
        let histograms = Histograms::new(photo.view(), object.view(), background.view()).unwrap();
        let floor = FLOOR / 32.0;
        // Smoothing leaves half of each count in its own bin.
        let expected = ((0.5 + floor) / (0.125 + floor)).ln();
        let found = histograms.log_odds(photo.view()).unwrap();
        assert_abs_diff_eq!(found[[0, 0]], expected, epsilon = 1e-5);
        assert!(found[[0, 3]] < -4.0);
    }

    #[test]
    fn a_colour_in_neither_histogram_is_neutral() {
        let photo = array![[[255_u8, 0, 0], [0, 0, 255], [0, 255, 0]]];
        let (object, background) = (array![[1.0, 0.0, 0.0]], array![[0.0, 1.0, 0.0]]);
        let histograms = Histograms::new(photo.view(), object.view(), background.view()).unwrap();
        let found = histograms.log_odds(photo.view()).unwrap();
        assert!(found[[0, 0]] > 4.0 && found[[0, 1]] < -4.0);
        assert_eq!(found[[0, 2]], 0.0);
        for region in 0..2 {
            let total: f32 = histograms.densities.iter().map(|bin| bin[region]).sum();
            assert_abs_diff_eq!(total, 1.0, epsilon = 1e-5);
        }
    }

    #[test]
    fn bad_input_is_refused() {
        let (ones, zeros) = (Array2::ones((2, 2)), Array2::zeros((2, 2)));
        let count = |shape: (usize, usize, usize), object: &Array2<f32>| {
            Histograms::new(Array3::<u8>::zeros(shape).view(), object.view(), ones.view())
        };
        assert_eq!(count((2, 2, 4), &ones), Err(Error::Channels(4)));
        assert_eq!(count((2, 2, 3), &zeros), Err(Error::EmptyRegion("object")));
        assert!(matches!(count((2, 3, 1), &ones), Err(Error::Shape { .. })));
        assert!(matches!(count((2, 2, 1), &(-&ones)), Err(Error::Value { .. })));
    }
}
