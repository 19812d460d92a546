//! Colour models that vary across the image.

mod palette;

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis};
use shape_numerics::{exp_in_place, ln_in_place};

use crate::error::{Error, check_channels, check_size};

/// The most colours in the palette.
const COLOURS: usize = 128;
/// The distance over which a colour counts towards its neighbours, where red to green is about 1.2.
const COLOUR_WIDTH: f32 = 0.014;
/// Cells along each side of a square image.
const CELLS: f32 = 5.0;
/// The share of a cell's counts that reaches the next cell.
const SPREAD: f32 = 0.6;
/// The weight, in every cell, of the counts over the whole image.
const OVERALL: f32 = 0.2;
/// The density of a colour that was never counted, which makes one in neither model neutral.
const FLOOR: f32 = 2e-4;

/// An image prepared for colour models that vary from place to place.
///
/// One histogram for a whole object cannot say that white is the object at its feet and the sky
/// above its back. These count a palette of the image's colours in each cell of a coarse grid.
#[derive(Debug, Clone)]
pub struct LocalColours {
    labels: Array2<u8>,
    /// How much a pixel of one colour counts towards each other.
    kinship: Array2<f32>,
    /// Pixels along each side of a cell.
    cell: usize,
}

impl LocalColours {
    /// Prepares a grey or RGB image with values from 0 to 255.
    ///
    /// # Errors
    /// If the image is empty, or neither grey nor RGB.
    pub fn new(image: ArrayView3<f32>) -> Result<Self, Error> {
        let (rows, columns, channels) = image.dim();
        check_channels(channels)?;
        if image.is_empty() {
            return Err(Error::Empty("image"));
        }
        let image = image.as_standard_layout();
        let (labels, colours) =
            palette::quantise(image.as_slice().expect("standard layout"), channels, COLOURS);

        let mut kinship = Array2::from_shape_fn((colours.len(), colours.len()), |(a, b)| {
            let squared: f32 = (0..3).map(|k| (colours[a][k] - colours[b][k]).powi(2)).sum();
            (-squared / (2.0 * COLOUR_WIDTH * COLOUR_WIDTH)).max(-20.0)
        });
        exp_in_place(kinship.as_slice_mut().expect("standard layout"));
        let labels = Array2::from_shape_vec((rows, columns), labels).expect("one label a pixel");
        let cell = (((rows * columns) as f32).sqrt() / CELLS).ceil() as usize;
        Ok(Self { labels, kinship, cell })
    }

    /// Each pixel's log-odds of being object, given how much each counts towards the object and
    /// the background. Negative weights count as zero.
    ///
    /// # Errors
    /// If a map of weights is not the image's size, or holds a value that is not finite.
    pub fn log_odds(
        &self,
        object: ArrayView2<f32>,
        background: ArrayView2<f32>,
    ) -> Result<Array2<f32>, Error> {
        let mut table = self.densities(object)? / self.densities(background)?;
        let (_, across, colours) = table.dim();
        let table = table.as_slice_mut().expect("standard layout");
        ln_in_place(table);
        // Cell `i + 1` is centred on pixel `(i + 0.5) * cell`.
        let between = |pixel: usize| {
            let at = (pixel as f32 + 0.5) / self.cell as f32 + 0.5;
            (at as usize, at.fract())
        };
        let columns: Vec<_> = (0..self.labels.ncols()).map(between).collect();
        let mut odds = Vec::with_capacity(self.labels.len());
        for (row, labels) in self.labels.outer_iter().enumerate() {
            let (upper, down) = between(row);
            let cells = &table[upper * across * colours..];
            odds.extend(labels.iter().zip(&columns).map(|(&label, &(left, right))| {
                let at = |cell: usize| cells[(left + cell) * colours + usize::from(label)];
                let mix = |a: f32, b: f32, share: f32| a + share * (b - a);
                mix(mix(at(0), at(1), right), mix(at(across), at(across + 1), right), down)
            }));
        }
        Ok(Array2::from_shape_vec(self.labels.dim(), odds).expect("one value a pixel"))
    }

    /// `[cell row, cell column, colour]`, with a border of one cell around the image.
    fn densities(&self, weights: ArrayView2<f32>) -> Result<Array3<f32>, Error> {
        let ((rows, columns), colours) = (self.labels.dim(), self.kinship.nrows());
        check_size("map of weights", (rows, columns, 1), weights.dim())?;
        let (down, across) = (rows.div_ceil(self.cell) + 2, columns.div_ceil(self.cell) + 2);
        let mut counts = vec![0.0; down * across * colours];
        let offsets: Vec<_> =
            (0..columns).map(|column| (column / self.cell + 1) * colours).collect();
        for (row, (labels, weights)) in
            self.labels.outer_iter().zip(weights.outer_iter()).enumerate()
        {
            let counts = &mut counts[(row / self.cell + 1) * across * colours..];
            for ((&label, weight), offset) in labels.iter().zip(weights).zip(&offsets) {
                counts[offset + usize::from(label)] += if *weight < 0.0 { 0.0 } else { *weight };
            }
        }
        if !counts.iter().all(|count| count.is_finite()) {
            return Err(Error::NotFinite("map of weights"));
        }
        let counts = Array2::from_shape_vec((down * across, colours), counts).expect("sized above");
        let total = counts.sum() + 1.0;
        let counts = counts.dot(&self.kinship);
        let overall = counts.sum_axis(Axis(0)) * OVERALL + FLOOR * total;
        let mut counts =
            counts.into_shape_with_order((down, across, colours)).expect("standard layout");

        for axis in [Axis(0), Axis(1)] {
            for _ in 0..2 {
                counts.accumulate_axis_inplace(axis, |before, count| *count += SPREAD * before);
                counts.invert_axis(axis);
            }
        }
        Ok((counts + overall) / total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bands of red, green and blue, 4 rows each, and an object that is red on the left and green
    /// on the right.
    fn bands() -> (LocalColours, Array2<f32>) {
        let image =
            Array3::from_shape_fn((60, 200, 3), |(row, _, k)| 200.0 * f32::from(row / 4 % 3 == k));
        let object = Array2::from_shape_fn((60, 200), |(row, column)| {
            f32::from(row / 4 % 3 == column / 100)
        });
        (LocalColours::new(image.view()).unwrap(), object)
    }

    #[test]
    fn one_colour_is_the_object_here_and_the_background_there() {
        let (colours, object) = bands();
        let odds = colours.log_odds(object.view(), (1.0 - &object).view()).unwrap();
        let (red, green, blue) = (odds.row(24), odds.row(28), odds.row(32));
        assert!(red[10] > red[190] + 2.0 && green[190] > green[10] + 2.0, "{red} {green}");
        assert!(blue.iter().all(|&odds| odds < -4.0));
    }

    #[test]
    fn what_was_never_counted_is_neutral_and_bad_weights_are_refused() {
        let (colours, object) = bands();
        let odds = colours.log_odds(object.view(), Array2::zeros((60, 200)).view()).unwrap();
        assert!(odds[[32, 50]].abs() < 0.01);
        assert!(colours.log_odds(object.t(), object.view()).is_err());
        assert!(colours.log_odds((&object * f32::NAN).view(), object.view()).is_err());
    }
}
