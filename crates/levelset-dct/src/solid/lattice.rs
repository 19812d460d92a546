use crate::error::{Error, check_has_pixels, check_positive, check_range};

/// The most voxels of a lattice. A signed distance takes 50 bytes for each while it is computed.
const MAX_VOXELS: f64 = (1u64 << 30) as f64;

/// Where the voxels of a volume lie in space. Slices run along z, rows along y and columns along x.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    shape: [usize; 3],
    origin: [f64; 3],
    spacing: f64,
}

impl Lattice {
    /// Cubic voxels of side `spacing`, in `[slices, rows, columns]`, around the point `centre`.
    ///
    /// # Errors
    /// There are no voxels or over 2³⁰, the centre is not finite, or the spacing is not positive.
    pub fn new(shape: [usize; 3], centre: [f64; 3], spacing: f64) -> Result<Self, Error> {
        check_has_pixels(&shape)?;
        let voxels = shape.iter().map(|&side| side as f64).product();
        check_range("the number of voxels", voxels, "at most 2^30", voxels <= MAX_VOXELS)?;
        check_positive("the spacing", spacing)?;
        centre
            .iter()
            .try_for_each(|&at| check_range("the centre", at, "finite", at.is_finite()))?;
        let origin =
            [0, 1, 2].map(|axis| centre[axis] - spacing * (shape[2 - axis] as f64 - 1.0) / 2.0);
        Ok(Self { shape, origin, spacing })
    }

    /// `[slices, rows, columns]`.
    pub fn shape(&self) -> [usize; 3] {
        self.shape
    }

    /// The side of a voxel.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// The `[x, y, z]` in space of the place `[column, row, slice]` in the volume.
    pub fn to_space(&self, place: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.origin[axis] + self.spacing * place[axis])
    }

    /// The reverse of [`to_space`](Self::to_space).
    pub fn to_volume(&self, point: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| (point[axis] - self.origin[axis]) / self.spacing)
    }

    /// The lattice that splits each voxel in eight.
    pub(super) fn doubled(&self) -> Self {
        Self {
            shape: self.shape.map(|side| 2 * side),
            origin: self.to_space([-0.25; 3]),
            spacing: self.spacing / 2.0,
        }
    }
}
