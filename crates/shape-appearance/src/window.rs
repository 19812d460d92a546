//! Cropping and rescaling.

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis, s};

use crate::Error;

/// A rectangle of an image, and the grid of samples that covers it.
///
/// Pixel centres lie at whole numbers, so a whole image has its left and top edges at -0.5.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    /// The left edge, in the image's pixels.
    pub left: f64,
    /// The top edge.
    pub top: f64,
    /// The distance from the left edge to the right.
    pub width: f64,
    /// The distance from the top edge to the bottom.
    pub height: f64,
    /// Samples from top to bottom.
    pub rows: usize,
    /// Samples from left to right.
    pub columns: usize,
}

impl Window {
    /// All of an image of these rows and columns, with a sample for each pixel.
    pub fn whole((rows, columns): (usize, usize)) -> Self {
        Self { left: -0.5, top: -0.5, width: columns as f64, height: rows as f64, rows, columns }
    }

    /// The box around a mask's true pixels, with a sample for each pixel, unless there are none.
    pub fn around(mask: ArrayView2<bool>) -> Option<Self> {
        Self::around_points(row_ends(mask))
    }

    /// The box around pixels with these centres.
    pub(crate) fn around_points(points: impl Iterator<Item = [f64; 2]>) -> Option<Self> {
        let [left, top, right, bottom] = points
            .map(|[x, y]| [x, y, x, y])
            .reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])?;
        let (width, height) = (right - left + 1.0, bottom - top + 1.0);
        let (rows, columns) = (height as usize, width as usize);
        Some(Self { left: left - 0.5, top: top - 0.5, width, height, rows, columns })
    }

    /// The same rectangle with another number of samples.
    pub fn with_samples(self, (rows, columns): (usize, usize)) -> Self {
        Self { rows, columns, ..self }
    }

    /// With each side moved out by `share` of the width or height, and as many samples as before.
    pub fn grown(self, share: f64) -> Self {
        self.with_sides_out([share; 4])
    }

    /// With the left, top, right and bottom sides moved out by these shares of its size.
    pub(crate) fn with_sides_out(self, [left, top, right, bottom]: [f64; 4]) -> Self {
        Self {
            left: self.left - left * self.width,
            top: self.top - top * self.height,
            width: self.width * (1.0 + left + right),
            height: self.height * (1.0 + top + bottom),
            ..self
        }
    }

    /// The area that two rectangles share, over the area that they cover.
    pub fn overlap(&self, other: &Self) -> f64 {
        let width =
            (self.left + self.width).min(other.left + other.width) - self.left.max(other.left);
        let height =
            (self.top + self.height).min(other.top + other.height) - self.top.max(other.top);
        let shared = width.max(0.0) * height.max(0.0);
        shared / (self.width * self.height + other.width * other.height - shared)
    }

    /// The part within an image of these rows and columns, with as many samples as before.
    pub fn clipped(self, (rows, columns): (usize, usize)) -> Self {
        let (left, top) = (self.left.max(-0.5), self.top.max(-0.5));
        let width = (self.left + self.width).min(columns as f64 - 0.5) - left;
        let height = (self.top + self.height).min(rows as f64 - 0.5) - top;
        Self { left, top, width, height, ..self }
    }

    /// The distance between samples along x and y, in the image's pixels.
    pub fn step(&self) -> [f64; 2] {
        [self.width / self.columns as f64, self.height / self.rows as f64]
    }

    /// Where a point `[x, y]` of the sample grid lies in the image.
    pub fn sample_to_image(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [step_x, step_y] = self.step();
        [self.left + (x + 0.5) * step_x, self.top + (y + 0.5) * step_y]
    }

    /// Where a point `[x, y]` of the image lies in the sample grid.
    pub fn image_to_sample(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let [step_x, step_y] = self.step();
        [(x - self.left) / step_x - 0.5, (y - self.top) / step_y - 0.5]
    }

    /// This window as a window on the samples of `other`, a window on the same image.
    pub fn within(&self, other: &Self) -> Self {
        let [left, top] = other.image_to_sample([self.left, self.top]);
        let [step_x, step_y] = other.step();
        Self { left, top, width: self.width / step_x, height: self.height / step_y, ..*self }
    }

    /// Samples a `[row, column, channel]` image, keeping its channels and its range of values.
    ///
    /// Shrinking averages over each sample's area and enlarging is bilinear. Beyond the image,
    /// its border pixels repeat. Only the pixels under the window are read.
    ///
    /// # Errors
    /// If the image is empty, or the window has no area or is not finite.
    pub fn crop<T: Copy + Into<f32>>(&self, image: ArrayView3<T>) -> Result<Array3<f32>, Error> {
        let Self { left, top, width, height, rows, columns } = *self;
        if image.is_empty() {
            return Err(Error::Empty("image"));
        }
        let finite = (left + width).is_finite() && (top + height).is_finite();
        if !(finite && width > 0.0 && height > 0.0 && rows > 0 && columns > 0) {
            return Err(Error::Window { left, top, width, height });
        }
        let (image_rows, image_columns, channels) = image.dim();
        let down = Footprints::new(top, height, rows, image_rows);
        let across = Footprints::new(left, width, columns, image_columns);
        let read = across.extent();
        let image = image.slice(s![.., read.clone(), ..]);

        let mut line = vec![0.0; read.len() * channels];
        let mut samples = vec![0.0; rows * columns * channels];
        for (out, (first, weights)) in samples.chunks_mut(columns * channels).zip(down.iter()) {
            line.fill(0.0);
            for (row, &weight) in (first..).zip(weights) {
                add_row(&mut line, image.index_axis(Axis(0), row), weight);
            }
            match channels {
                1 => across.apply(1, &line, out),
                3 => across.apply(3, &line, out),
                _ => across.apply(channels, &line, out),
            }
        }
        Ok(Array3::from_shape_vec((rows, columns, channels), samples).expect("sized above"))
    }

    /// [`crop`](Self::crop) for one value a pixel, such as a mask or log-odds.
    ///
    /// # Errors
    /// As for `crop`.
    pub fn crop_map<T: Copy + Into<f32>>(&self, map: ArrayView2<T>) -> Result<Array2<f32>, Error> {
        Ok(self.crop(map.insert_axis(Axis(2)))?.remove_axis(Axis(2)))
    }

    /// [`crop_map`](Self::crop_map) with the value `outside` everywhere beyond the map.
    ///
    /// # Errors
    /// If the window has no area or is not finite.
    pub fn crop_map_or(&self, map: ArrayView2<f32>, outside: f32) -> Result<Array2<f32>, Error> {
        let mut framed = Array2::from_elem((map.nrows() + 2, map.ncols() + 2), outside);
        framed.slice_mut(s![1..=map.nrows(), 1..=map.ncols()]).assign(&map);
        Self { left: self.left + 1.0, top: self.top + 1.0, ..*self }.crop_map(framed.view())
    }
}

/// The first and last true pixel of each row, as `[x, y]`. They give a mask's box at any angle.
pub(crate) fn row_ends(mask: ArrayView2<bool>) -> impl Iterator<Item = [f64; 2]> {
    (0..mask.nrows()).flat_map(move |y| {
        let row = mask.row(y);
        let first = row.iter().position(|&on| on);
        let last = first.and_then(|_| row.iter().rposition(|&on| on));
        [first, last].into_iter().flatten().map(move |x| [x as f64, y as f64])
    })
}

fn add_row<T: Copy + Into<f32>>(sums: &mut [f32], row: ArrayView2<T>, weight: f32) {
    let row = row.as_standard_layout();
    let row = row.as_slice().expect("standard layout");
    shape_numerics::vectorised(
        #[inline(always)]
        || {
            for (sum, &value) in sums.iter_mut().zip(row) {
                *sum += weight * value.into();
            }
        },
    );
}

/// Along one axis, the run of pixels under each sample and the share of each. All runs have one
/// length, padded with zero weights, so that the loops over them branch predictably.
struct Footprints {
    firsts: Vec<usize>,
    weights: Vec<f32>,
    length: usize,
}

impl Footprints {
    fn new(edge: f64, extent: f64, samples: usize, pixels: usize) -> Self {
        let step = extent / samples as f64;
        // A box one pixel wide over flat pixels is linear interpolation.
        let width = step.max(1.0);
        // From here on, pixel `i` spans `i..i + 1`.
        let starts = (0..samples).map(|i| edge + 0.5 + (i as f64 + 0.5) * step - width / 2.0);
        let spanned = |start: f64| ((start + width).ceil() - start.floor()) as usize;
        let length = starts.clone().map(spanned).max().unwrap_or(1).clamp(1, pixels);
        let mut firsts = Vec::with_capacity(samples);
        let mut weights = Vec::with_capacity(samples * length);
        for start in starts {
            let first = (start as usize).min(pixels - length);
            let share_before = |pixel: usize| match pixel {
                0 => 0.0,
                _ if pixel == pixels => 1.0,
                _ => ((pixel as f64 - start) / width).clamp(0.0, 1.0),
            };
            firsts.push(first);
            weights.extend(
                (first..first + length).map(|i| (share_before(i + 1) - share_before(i)) as f32),
            );
        }
        Self { firsts, weights, length }
    }

    fn extent(&self) -> std::ops::Range<usize> {
        self.firsts[0]..self.firsts[self.firsts.len() - 1] + self.length
    }

    fn iter(&self) -> impl Iterator<Item = (usize, &[f32])> {
        self.firsts.iter().copied().zip(self.weights.chunks_exact(self.length))
    }

    /// Resamples a line that starts at the first pixel of [`extent`](Self::extent). Inlined so
    /// that a constant number of channels unrolls.
    #[inline(always)]
    fn apply(&self, channels: usize, line: &[f32], out: &mut [f32]) {
        for (sample, (first, weights)) in out.chunks_exact_mut(channels).zip(self.iter()) {
            let pixels = line[(first - self.firsts[0]) * channels..].chunks_exact(channels);
            for (pixel, weight) in pixels.zip(weights) {
                for (sum, value) in sample.iter_mut().zip(pixel) {
                    *sum += weight * value;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn photo() -> Array3<u8> {
        Array3::from_shape_fn((12, 18, 3), |(r, c, k)| (r * 37 + c * c * 11 + k * 90) as u8)
    }

    #[test]
    fn shrinking_averages_blocks() {
        let photo = photo();
        let small = Window::whole((12, 18)).with_samples((4, 9)).crop(photo.view()).unwrap();
        for ((r, c, k), value) in small.indexed_iter() {
            let block = photo.slice(s![3 * r..3 * r + 3, 2 * c..2 * c + 2, k]).mapv(f32::from);
            assert!((value - block.sum() / 6.0).abs() < 1e-3);
        }
    }

    #[test]
    fn enlarging_is_linear_and_repeats_the_border() {
        let window = Window { left: -1.5, top: -9.0, width: 4.0, height: 1.0, rows: 1, columns: 8 };
        let large = window.crop_map(array![[0_u8, 8]].view()).unwrap();
        assert_eq!(large, array![[0.0, 0.0, 0.0, 2.0, 6.0, 8.0, 8.0, 8.0]]);
    }

    #[test]
    fn strides_do_not_matter() {
        let photo = photo();
        let view = photo.slice(s![..;-1, ..;2, ..;-1]).permuted_axes([1, 0, 2]);
        let window = Window { left: 1.2, top: -2.0, width: 12.5, height: 9.1, rows: 5, columns: 7 };
        assert_eq!(window.crop(view), window.crop(view.as_standard_layout().view()));
    }

    #[test]
    fn a_window_within_another_names_the_same_points() {
        let outer = Window { left: 3.0, top: 1.0, width: 40.0, height: 9.0, rows: 3, columns: 20 };
        let inner = Window { left: 7.5, top: 2.0, width: 10.0, height: 4.0, rows: 8, columns: 5 };
        let through = outer.sample_to_image(inner.within(&outer).sample_to_image([2.0, 3.0]));
        assert!((through[0] - 12.5).abs() < 1e-12 && (through[1] - 3.75).abs() < 1e-12);
    }

    #[test]
    fn bad_input_is_refused() {
        let whole = Window::whole((12, 18));
        assert!(whole.crop(Array3::<u8>::zeros((0, 4, 3)).view()).is_err());
        assert!(Window { width: f64::NAN, ..whole }.crop(photo().view()).is_err());
        assert!(whole.with_samples((0, 3)).crop(photo().view()).is_err());
    }
}
