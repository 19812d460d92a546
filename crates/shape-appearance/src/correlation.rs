//! Correlation of templates with a map, by FFT.

use std::sync::Arc;

use ndarray::{Array2, ArrayView2, s};
use rustfft::{Fft, FftDirection, FftPlanner, num_complex::Complex32};

use crate::Error;

/// A map's spectrum, ready to score any number of templates at every position.
///
/// With log-odds as the map and a silhouette as the template, a score is the log-likelihood
/// ratio of the object standing there against its being absent.
pub struct Correlator {
    size: (usize, usize),
    largest_template: (usize, usize),
    /// Transposed, and divided by its length.
    spectrum: Array2<Complex32>,
    forward: [Arc<dyn Fft<f32>>; 2],
    inverse: [Arc<dyn Fft<f32>>; 2],
}

impl Correlator {
    /// Plans for templates of up to `largest_template` rows and columns. The map counts as zero
    /// beyond its border.
    ///
    /// # Errors
    /// If the map is empty or not finite.
    pub fn new(map: ArrayView2<f32>, largest_template: (usize, usize)) -> Result<Self, Error> {
        check(map, "map")?;
        let padded = |map: usize, template: usize| fast_length((map + template / 2).max(template));
        let rows = padded(map.nrows(), largest_template.0);
        let columns = padded(map.ncols(), largest_template.1);
        let mut planner = FftPlanner::new();
        let forward = [columns, rows].map(|n| planner.plan_fft(n, FftDirection::Forward));
        let inverse = [rows, columns].map(|n| planner.plan_fft(n, FftDirection::Inverse));
        let mut values = Array2::zeros((rows, columns));
        values
            .slice_mut(s![..map.nrows(), ..map.ncols()])
            .zip_mut_with(&map, |to, &from| *to = Complex32::from(from / (rows * columns) as f32));
        let spectrum = transform(values, &forward);
        Ok(Self { size: map.dim(), largest_template, spectrum, forward, inverse })
    }

    /// For each pixel of the map, the sum of template times map when the template's pixel
    /// `[rows / 2, columns / 2]` lies on it.
    ///
    /// # Errors
    /// If the template is empty, not finite, or larger than planned.
    pub fn scores(&self, template: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        check(template, "template")?;
        let ((height, width), planned) = (template.dim(), self.largest_template);
        if height > planned.0 || width > planned.1 {
            return Err(Error::TemplateTooLarge { template: template.dim(), planned });
        }
        let (columns, rows) = self.spectrum.dim();
        // Reflected about its centre, which turns the convolution into a correlation.
        let mut reflected = Array2::zeros((rows, columns));
        for ((r, c), &value) in template.indexed_iter() {
            let at = [(rows + height / 2 - r) % rows, (columns + width / 2 - c) % columns];
            reflected[at] = Complex32::from(value);
        }
        let scores = transform(transform(reflected, &self.forward) * &self.spectrum, &self.inverse);
        Ok(scores.slice(s![..self.size.0, ..self.size.1]).mapv(|score| score.re))
    }
}

fn check(values: ArrayView2<f32>, name: &'static str) -> Result<(), Error> {
    if values.is_empty() {
        return Err(Error::Empty(name));
    }
    if values.sum().is_finite() { Ok(()) } else { Err(Error::NotFinite(name)) }
}

/// The 2D transform, transposed.
fn transform(mut values: Array2<Complex32>, plans: &[Arc<dyn Fft<f32>>; 2]) -> Array2<Complex32> {
    plans[0].process(values.as_slice_mut().expect("standard layout"));
    let mut values = values.t().as_standard_layout().into_owned();
    plans[1].process(values.as_slice_mut().expect("standard layout"));
    values
}

/// The first length from `least` on that is a power of two, or three times one.
fn fast_length(least: usize) -> usize {
    least.next_power_of_two().min(3 * least.div_ceil(3).next_power_of_two())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_equal_the_direct_sum() {
        let map = Array2::from_shape_fn((9, 14), |(r, c)| ((r * 7 + c * c) % 11) as f32 - 5.0);
        let correlator = Correlator::new(map.view(), (20, 6)).unwrap();
        for (height, width) in [(1, 1), (4, 5), (20, 6)] {
            let template =
                Array2::from_shape_fn((height, width), |(r, c)| ((r + 3 * c) % 4) as f32);
            for ((y, x), score) in correlator.scores(template.view()).unwrap().indexed_iter() {
                let products = template.indexed_iter().filter_map(|((r, c), weight)| {
                    let at = [(y + r).checked_sub(height / 2)?, (x + c).checked_sub(width / 2)?];
                    Some(weight * map.get(at)?)
                });
                assert!((score - products.sum::<f32>()).abs() < 1e-3);
            }
        }
        assert!(correlator.scores(Array2::zeros((3, 7)).view()).is_err());
    }
}
