//! The most that the readers accept. Each limit is checked before memory is taken for it.

use crate::{ErrorKind, Result};

/// Pixels in one image: above the 108 megapixels of phone cameras.
pub const PIXELS: usize = 128_000_000;
/// Files in one listing, rows in one table, samples in one file.
pub const SAMPLES: usize = 2_000_000;
/// Landmarks in one sample.
pub const LANDMARKS: usize = 10_000;
/// Columns in one table: room for three numbers for each of the most landmarks.
pub const COLUMNS: usize = 40_000;
/// Cells in one table.
pub const CELLS: usize = 50_000_000;
/// Triangles in one mesh.
pub const TRIANGLES: usize = 5_000_000;
/// Bytes in one file of any kind: above the 470 MB of COCO's own training annotations.
pub const FILE_BYTES: usize = 512 << 20;

/// Refuses a count above its limit.
pub(crate) fn check(count: usize, limit: usize, unit: &'static str) -> Result<()> {
    if count > limit { Err(ErrorKind::TooLarge { limit, unit }.into()) } else { Ok(()) }
}

/// Refuses an image size above [`PIXELS`].
pub(crate) fn check_pixels(rows: usize, columns: usize) -> Result<()> {
    check(rows.max(1).saturating_mul(columns.max(1)), PIXELS, "pixels")
}
