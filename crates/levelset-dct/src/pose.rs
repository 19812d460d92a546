//! Where a shape lies in an image.

use ndarray::ArrayView2;

use crate::error::{Error, check_positive, check_range};
use crate::moments::Moments;

/// The similarity transform that places a model's grid in an image.
///
/// Grid points are `[x, y]` in cells **from the grid's centre**, which for `rows` by `columns` cells is
/// at `[(columns - 1) / 2, (rows - 1) / 2]`. Such a point is mirrored, scaled, turned and moved, in that order.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Pose {
    /// The image column of the grid's centre.
    pub x: f64,
    /// The image row of the grid's centre.
    pub y: f64,
    /// Image pixels to a grid cell.
    pub scale: f64,
    /// The turn in radians from the x axis towards the y axis: clockwise on a screen.
    pub angle: f64,
    /// Whether the grid's x is negated first.
    pub mirrored: bool,
}

impl Pose {
    /// An upright, unmirrored pose.
    pub fn new(x: f64, y: f64, scale: f64) -> Self {
        Self { x, y, scale, angle: 0.0, mirrored: false }
    }

    /// The upright pose that puts a mask's centroid at the grid's centre, and gives it a root mean
    /// square radius of `radius` cells. Pixels count as squares, so enlarging a mask changes only the pose.
    ///
    /// # Errors
    /// The mask is empty, full or has no pixels, or `radius` is not positive.
    pub fn of_mask(mask: ArrayView2<'_, bool>, radius: f64) -> Result<Self, Error> {
        check_positive("the radius", radius)?;
        Ok(Moments::of(mask)?.pose(radius))
    }

    /// The image point of a grid point.
    pub fn grid_to_image(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.angle.sin_cos();
        let x = if self.mirrored { -x } else { x };
        [self.x + self.scale * (cos * x - sin * y), self.y + self.scale * (sin * x + cos * y)]
    }

    /// The grid point of an image point.
    pub fn image_to_grid(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let (sin, cos) = self.angle.sin_cos();
        let (x, y) = ((x - self.x) / self.scale, (y - self.y) / self.scale);
        let along = cos * x + sin * y;
        [if self.mirrored { -along } else { along }, cos * y - sin * x]
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for (name, value) in
            [("the pose's x", self.x), ("the pose's y", self.y), ("the pose's angle", self.angle)]
        {
            check_range(name, value, "finite", value.is_finite())?;
        }
        check_positive("the pose's scale", self.scale)
    }
}
