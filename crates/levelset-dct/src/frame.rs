//! The grid on which shapes are compared.

use ndarray::ArrayView2;
use rayon::prelude::*;

use crate::error::{Error, check_positive, check_range, check_shape};
use crate::moments::{Moments, perimeter};
use crate::pose::Pose;
use crate::squash;

/// The longest side of a grid: far above any use, and it bounds what a stored frame can make us allocate.
const MAX_SIDE: usize = 2048;

/// A chosen grid's sides are multiples of this, which fills vectors and lets the cosine basis fold.
const SIDE_MULTIPLE: usize = 8;

/// Masks enough to know the median thickness.
const THICKNESS_SAMPLES: usize = 32;

/// The grid on which shapes are compared, and how much of each is kept. [`Descriptor::new`] checks it.
///
/// [`Descriptor::new`]: crate::Descriptor::new
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Frame {
    /// The grid's height in cells, at most 2048.
    pub rows: usize,
    /// The grid's width in cells, at most 2048.
    pub columns: usize,
    /// The root mean square radius that every shape is scaled to, in cells.
    pub radius: f64,
    /// The harmonics kept down the rows and across the columns.
    pub harmonics: [usize; 2],
    /// The `c` of `c tanh(d / c)`, in cells, which flattens the distance `d` far from the contour so that
    /// the harmonics go to the outline. `None` keeps the plain distance.
    pub squash: Option<f64>,
}

/// How [`Frame::for_masks`] chooses a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FrameOptions {
    /// See [`Frame::radius`]. It is raised for thin shapes, and lowered if the grid would pass
    /// `max_side`. Default 19.
    pub radius: f64,
    /// The cells that a typical shape must be thick for the harmonics to follow it: see
    /// [`radius_for`](Self::radius_for). Default 4.5.
    pub thickness: f64,
    /// Cells left free around the farthest point of any shape. Default 5.
    pub margin: f64,
    /// Harmonics for each cell of an axis, above 0 and at most 1, so that both axes keep equal detail.
    /// Default 35 / 96.
    pub detail: f64,
    /// See [`Frame::squash`]. Default 4.
    pub squash: Option<f64>,
    /// The most cells along a side. Default 256.
    pub max_side: usize,
}

impl Default for FrameOptions {
    fn default() -> Self {
        Self {
            radius: 19.0,
            thickness: 4.5,
            margin: 5.0,
            detail: 35.0 / 96.0,
            squash: Some(4.0),
            max_side: 256,
        }
    }
}

impl Frame {
    /// A frame of `[rows, columns]` cells.
    pub fn new(
        [rows, columns]: [usize; 2],
        radius: f64,
        harmonics: [usize; 2],
        squash: Option<f64>,
    ) -> Self {
        Self { rows, columns, radius, harmonics, squash }
    }

    /// The smallest frame that clips none of `masks`, each upright under [`Pose::of_mask`].
    ///
    /// # Errors
    /// There is no mask, an option is out of range, or a mask is empty or full ([`Error::InMask`]).
    pub fn for_masks(
        masks: &[ArrayView2<'_, bool>],
        options: &FrameOptions,
    ) -> Result<Self, Error> {
        options.check()?;
        let options = FrameOptions { radius: options.radius_for(masks), ..*options };
        Self::choose(masks, &options, |_, moments| moments.pose(options.radius))
    }

    /// The smallest frame that clips none of `masks`, each under its pose. The poses are for
    /// `options.radius`: if the frame's radius comes out lower, their scales must grow by that ratio.
    ///
    /// # Errors
    /// As [`for_masks`](Self::for_masks), or the poses are not one valid pose for each mask.
    pub fn for_posed_masks(
        masks: &[ArrayView2<'_, bool>],
        poses: &[Pose],
        options: &FrameOptions,
    ) -> Result<Self, Error> {
        options.check()?;
        check_shape("poses", &[masks.len()], &[poses.len()])?;
        poses.iter().try_for_each(Pose::check)?;
        Self::choose(masks, options, |index, _| poses[index])
    }

    /// `(rows, columns)`.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The grid's centre as `[x, y]`, in cells from the first cell. A [`Pose`] measures from here.
    pub fn centre(&self) -> [f64; 2] {
        centre(self.shape())
    }

    fn choose(
        masks: &[ArrayView2<'_, bool>],
        options: &FrameOptions,
        pose: impl Fn(usize, &Moments) -> Pose + Sync,
    ) -> Result<Self, Error> {
        if masks.is_empty() {
            return Err(Error::NoShapes);
        }
        let reach_of =
            |(index, mask): (usize, &ArrayView2<'_, bool>)| match Moments::of(mask.view()) {
                Ok(moments) => Ok(moments.reach(&pose(index, &moments))),
                Err(cause) => Err(Error::InMask { index, cause: Box::new(cause) }),
            };
        let (mut x, mut y) = (0.0_f64, 0.0_f64);
        for reach in masks.par_iter().enumerate().map(reach_of).collect::<Vec<_>>() {
            let reach = reach?;
            (x, y) = (x.max(reach[0]), y.max(reach[1]));
        }
        let shrink = (options.room() / x.max(y)).min(1.0);
        let sides =
            [y, x].map(|reach| side_for(shrink * reach + options.margin).min(options.max_side));
        let harmonics = sides.map(|side| harmonics_for(side, options.detail));
        let frame = Self::new(sides, shrink * options.radius, harmonics, options.squash);
        frame.check().map(|()| frame)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for side in [self.rows, self.columns] {
            check_range(
                "a side of the grid",
                side as f64,
                "2 to 2048 cells",
                (2..=MAX_SIDE).contains(&side),
            )?;
        }
        check_positive("the radius", self.radius)?;
        squash::check(self.squash)
    }
}

impl FrameOptions {
    /// [`radius`](Self::radius), raised until the median mask is [`thickness`](Self::thickness) cells
    /// thick, but not until cells are smaller than its pixels. A shape's thickness is twice its area over
    /// its perimeter. Empty and full masks are passed over.
    pub fn radius_for(&self, masks: &[ArrayView2<'_, bool>]) -> f64 {
        let needed = |mask: &ArrayView2<'_, bool>| {
            let moments = Moments::of(mask.view()).ok()?;
            let pixels_thick = 2.0 * moments.area / perimeter(mask.view());
            Some(moments.radius * (self.thickness / pixels_thick).min(1.0))
        };
        let sample = masks.iter().step_by(masks.len() / THICKNESS_SAMPLES + 1);
        let mut radii: Vec<f64> = sample.filter_map(needed).collect();
        radii.sort_by(f64::total_cmp);
        radii.get(radii.len() / 2).map_or(self.radius, |median| median.max(self.radius))
    }

    /// The farthest that a shape may reach from the centre.
    fn room(&self) -> f64 {
        self.max_side as f64 / 2.0 - self.margin
    }

    fn check(&self) -> Result<(), Error> {
        check_positive("the radius", self.radius)?;
        check_positive("the thickness", self.thickness)?;
        check_range(
            "the longest side",
            self.max_side as f64,
            "at most 2048 cells",
            self.max_side <= MAX_SIDE,
        )?;
        check_range(
            "the margin",
            self.margin,
            "from 0 to under half the longest side",
            self.margin >= 0.0 && self.room() > 0.0,
        )?;
        check_range(
            "the detail",
            self.detail,
            "above 0 and at most 1",
            self.detail > 0.0 && self.detail <= 1.0,
        )
    }
}

/// The centre `[x, y]` of a grid of `(rows, columns)` cells.
pub(crate) fn centre((rows, columns): (usize, usize)) -> [f64; 2] {
    [(columns as f64 - 1.0) / 2.0, (rows as f64 - 1.0) / 2.0]
}

/// The cells along an axis that must reach `reach` cells either side of the centre.
pub(crate) fn side_for(reach: f64) -> usize {
    ((2.0 * reach).ceil() as usize).next_multiple_of(SIDE_MULTIPLE)
}

pub(crate) fn harmonics_for(side: usize, detail: f64) -> usize {
    ((side as f64 * detail).round() as usize).max(1)
}

pub(crate) fn check_detail(detail: f64) -> Result<(), Error> {
    check_range("the detail", detail, "above 0 and at most 1", detail > 0.0 && detail <= 1.0)
}
