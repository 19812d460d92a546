//! The network's activations.

/// A square image, channels last, inside a border of zeros one pixel wide.
#[derive(Clone)]
pub(crate) struct Tensor {
    pub(super) side: usize,
    pub(super) channels: usize,
    pub(super) values: Vec<f32>,
}

impl Tensor {
    pub(crate) fn zeros(side: usize, channels: usize) -> Self {
        Self { side, channels, values: vec![0.0; (side + 2) * (side + 2) * channels] }
    }

    /// Where a pixel starts, counting the border as row and column 0.
    #[inline(always)]
    pub(super) fn offset(&self, row: usize, column: usize) -> usize {
        (row * (self.side + 2) + column) * self.channels
    }

    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.values[self.offset(row + 1, 1)..][..self.side * self.channels]
    }

    #[inline(always)]
    pub(crate) fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let start = self.offset(row + 1, 1);
        &mut self.values[start..][..self.side * self.channels]
    }

    /// Becomes `weight` times the sum over each 2 x 2 block of `fine`.
    #[inline(always)]
    pub(super) fn pool(&mut self, fine: &Self, weight: f32) {
        let channels = self.channels;
        for row in 0..self.side {
            let upper = fine.row(2 * row).chunks_exact(2 * channels);
            let lower = fine.row(2 * row + 1).chunks_exact(2 * channels);
            for ((out, a), b) in self.row_mut(row).chunks_exact_mut(channels).zip(upper).zip(lower)
            {
                let ((a, c), (b, d)) = (a.split_at(channels), b.split_at(channels));
                for ((((out, a), b), c), d) in out.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *out = weight * (a + b + c + d);
                }
            }
        }
    }

    /// Adds `weight` times each pixel of `coarse` to its 2 x 2 block: the adjoint of `pool`.
    #[inline(always)]
    pub(super) fn spread(&mut self, coarse: &Self, weight: f32) {
        let channels = self.channels;
        for row in 0..self.side {
            let pairs = self.row_mut(row).chunks_exact_mut(2 * channels);
            for (pair, pixel) in pairs.zip(coarse.row(row / 2).chunks_exact(channels)) {
                let (left, right) = pair.split_at_mut(channels);
                for ((left, right), value) in left.iter_mut().zip(right).zip(pixel) {
                    *left += weight * value;
                    *right += weight * value;
                }
            }
        }
    }
}
