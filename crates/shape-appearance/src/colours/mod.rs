//! Colour models that vary across the image.

mod palette;

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis};
use shape_numerics::{exp_in_place, ln_in_place};

use crate::error::{Error, check_channels, check_size};
use crate::knob;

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
        let (labels, colours) = palette::quantise(image.as_slice().expect("standard layout"), channels, knob("PAL", 128.0) as usize);
        let width = knob("KW", 0.025);
        let mut kinship = Array2::from_shape_fn((colours.len(), colours.len()), |(a, b)| {
            let squared: f32 = (0..3).map(|k| (colours[a][k] - colours[b][k]).powi(2)).sum();
            (-squared / (2.0 * width * width)).max(-20.0)
        });
        exp_in_place(kinship.as_slice_mut().expect("standard layout"));
        let labels = Array2::from_shape_vec((rows, columns), labels).expect("one label a pixel");
        let cell = (((rows * columns) as f32).sqrt() / knob("CELLS", 5.0)).ceil() as usize;
        Ok(Self { labels, kinship, cell })
    }

    /// Each pixel's log-odds of being object, given how much each counts towards the object and
    /// the background.
    ///
    /// # Errors
    /// If a map of weights is not the image's size, or holds a negative value or one that is not
    /// finite.
    pub fn log_odds(&self, object: ArrayView2<f32>, background: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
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
        let offsets: Vec<_> = (0..columns).map(|column| (column / self.cell + 1) * colours).collect();
        for (row, (labels, weights)) in self.labels.outer_iter().zip(weights.outer_iter()).enumerate() {
            let counts = &mut counts[(row / self.cell + 1) * across * colours..];
            for ((&label, weight), offset) in labels.iter().zip(weights).zip(&offsets) {
                counts[offset + usize::from(label)] += weight;
            }
        }
        if !counts.iter().all(|count| (0.0..f32::INFINITY).contains(count)) {
            return Err(Error::NotFinite("map of weights"));
        }
        let counts = Array2::from_shape_vec((down * across, colours), counts).expect("sized above");
        let total = counts.sum() + 1.0;
        let counts = counts.dot(&self.kinship);
        let overall = counts.sum_axis(Axis(0)) * knob("GLOB", 0.2) + knob("FLOOR", 2e-4) * total;
        let mut counts = counts.into_shape_with_order((down, across, colours)).expect("standard layout");
        let spread = knob("SPREAD", 0.6);
        for axis in [Axis(0), Axis(1)] {
            for _ in 0..2 {
                counts.accumulate_axis_inplace(axis, |before, count| *count += spread * before);
                counts.invert_axis(axis);
            }
        }
        Ok((counts + overall) / total)
    }
}
