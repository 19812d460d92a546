//! From a mask to coefficients that do not depend on its place or size, and back.

use ndarray::{Array2, ArrayView2};

use crate::dct::Dct2;
use crate::distance::halved_distance;
use crate::error::{Error, check_has_pixels};
use crate::frame::Frame;
use crate::pose::Pose;
use crate::squash;
use crate::warp::{Border, grid_to_mask, resample_smoothly};

/// Turns masks into the cosine coefficients of their level sets on one [`Frame`], and back.
///
/// With the `serde` feature it is stored as its frame, which is checked on loading.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Frame", into = "Frame")
)]
pub struct Descriptor {
    frame: Frame,
    dct: Dct2<f32>,
}

/// A mask as a [`Descriptor`] sees it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Described {
    /// Where the grid lies in the mask.
    pub pose: Pose,
    /// The squashed signed distance on the grid, in cells, before any harmonic is dropped.
    pub level_set: Array2<f32>,
    /// The lowest harmonics of the level set.
    pub coefficients: Array2<f32>,
}

impl Descriptor {
    /// # Errors
    /// A field of `frame` is out of range, or it has more harmonics than cells.
    pub fn new(frame: Frame) -> Result<Self, Error> {
        frame.check()?;
        Ok(Self { frame, dct: Dct2::new(frame.shape(), frame.harmonics)? })
    }

    /// The grid and what is kept of it.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }

    /// The transform between level sets on the grid and coefficients.
    pub fn dct(&self) -> &Dct2<f32> {
        &self.dct
    }

    /// Describes a mask upright, centred on its centroid and scaled to the frame's radius.
    ///
    /// # Errors
    /// The mask is empty, full, has no pixels, or is everywhere thinner than about a quarter of a cell.
    pub fn describe(&self, mask: ArrayView2<'_, bool>) -> Result<Described, Error> {
        self.describe_at(mask, &Pose::of_mask(mask, self.frame.radius)?)
    }

    /// Describes a mask under a given pose. All beyond the mask's border is background.
    ///
    /// # Errors
    /// The mask has no pixels, the pose is not finite, or the outline misses the grid.
    pub fn describe_at(&self, mask: ArrayView2<'_, bool>, pose: &Pose) -> Result<Described, Error> {
        let level_set = self.level_set(mask, pose)?;
        let coefficients = self.dct.forward(level_set.view())?;
        Ok(Described { pose: *pose, level_set, coefficients })
    }

    /// The mask of `(rows, columns)` pixels that `coefficients` give under `pose`.
    ///
    /// # Errors
    /// The coefficients are of another size, or they or the pose are not finite.
    pub fn mask(
        &self,
        coefficients: ArrayView2<'_, f32>,
        pose: &Pose,
        shape: (usize, usize),
    ) -> Result<Array2<bool>, Error> {
        grid_to_mask(self.dct.inverse(coefficients)?.view(), pose, shape)
    }

    /// Measures distances on a grid twice as fine and averages them, which places the contour to about
    /// a tenth of a cell whatever the mask's own size.
    fn level_set(&self, mask: ArrayView2<'_, bool>, pose: &Pose) -> Result<Array2<f32>, Error> {
        check_has_pixels(mask.shape())?;
        pose.check()?;
        let mut coverage = Array2::zeros((2 * self.frame.rows, 2 * self.frame.columns));
        let fine_pose = Pose { scale: pose.scale / 2.0, ..*pose };
        resample_smoothly(mask, &fine_pose, Border::Constant(0.0), coverage.view_mut());
        let fine = coverage.mapv(|share| share >= 0.5);
        let mut level_set = halved_distance(fine.view()).map_err(|_| Error::OffGrid)?;
        squash::apply(self.frame.squash, level_set.as_slice_mut().expect("standard layout"));
        Ok(level_set)
    }
}

impl TryFrom<Frame> for Descriptor {
    type Error = Error;

    fn try_from(frame: Frame) -> Result<Self, Error> {
        Self::new(frame)
    }
}

impl From<Descriptor> for Frame {
    fn from(descriptor: Descriptor) -> Self {
        descriptor.frame
    }
}
