//! Where a search in a photo starts.

use shape_appearance::Window;

use crate::{Error, Found};

/// The fewest pixels along each side of a box that can show a shape.
const SMALLEST_SIDE: f64 = 4.0;

/// A box in an image, in pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    /// The first column inside it.
    pub x: f64,
    /// The first row inside it.
    pub y: f64,
    /// How many columns it covers.
    pub width: f64,
    /// How many rows it covers.
    pub height: f64,
}

/// Where to look for the object in a photo.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Start<'a> {
    /// In a box that holds it. Each side is best within a tenth of the object's size of it; a
    /// looser box takes longer.
    Box(Rect),
    /// Near where it was in the previous frame of a video, and anywhere if it is not there. Pass on
    /// every frame's result, however low its confidence: it remembers the object's colours. A frame
    /// that is followed this way gets one hypothesis.
    Previous(&'a Found),
    /// Anywhere. It should span at least an eighth of the photo's longer side.
    Anywhere,
}

impl Rect {
    pub(super) fn whole((rows, columns): (usize, usize)) -> Self {
        Self { x: 0.0, y: 0.0, width: columns as f64, height: rows as f64 }
    }

    /// The part of it within a photo of these rows and columns.
    pub(super) fn region(self, photo: (usize, usize)) -> Result<Window, Error> {
        let Self { x, y, width, height } = self;
        let region = Window { left: x - 0.5, top: y - 0.5, width, height, rows: 1, columns: 1 }
            .clipped(photo);
        let valid = (x + y + width + height).is_finite() && is_usable(&region);
        valid.then_some(region).ok_or(Error::Box { rect: self, photo })
    }
}

pub(super) fn is_usable(region: &Window) -> bool {
    region.width >= SMALLEST_SIDE && region.height >= SMALLEST_SIDE
}
