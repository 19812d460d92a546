//! Tables of boxes around objects.

use std::path::Path;

use crate::{Error, Result, Table};

/// A box in the photo of this name, in pixels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedBox {
    /// The photo's name, as the table gives it.
    pub name: String,
    /// The first column, the first row, the width and the height. `None` if the row leaves all blank.
    pub bounds: Option<[f64; 4]>,
}

/// Reads a table with a column of names, and `x, y, width, height` or `xmin, ymin, xmax, ymax`.
///
/// `left`, `top`, `right`, `bottom`, `w`, `h`, `x1`, `y1`, `x2` and `y2` are understood too. Where a
/// table has both, the corners count, since `width` is then the photo's.
pub fn read_boxes(path: impl AsRef<Path>) -> Result<Vec<NamedBox>> {
    let table = Table::read(&path)?;
    let pair = |x, y| table.find(x).zip(table.find(y));
    let from_zero = table.find(&["x0"]).is_some();
    let (last_x, last_y) = if from_zero { ("x1", "y1") } else { ("x2", "y2") };
    let start = pair(
        &["xmin", "x_min", "left", "x0", "x1", "x", "bbox_x"],
        &["ymin", "y_min", "top", "y0", "y1", "y", "bbox_y"],
    );
    let (ends_x, ends_y) =
        (["xmax", "x_max", "right", last_x], ["ymax", "y_max", "bottom", last_y]);
    let end = pair(&ends_x, &ends_y);
    let size = pair(&["bbox_width", "width", "w"], &["bbox_height", "height", "h"]);
    let Some(((x, y), (third, fourth))) = start.zip(end.or(size)) else {
        let header = crate::list_some(table.header());
        let message = format!(
            "boxes need the columns name, x, y, width, height (or xmin, ymin, xmax, ymax), not {header}"
        );
        return Err(Error::invalid(message).in_file(path.as_ref()));
    };
    let names = table.name_column();
    let read = |row| {
        let number = |column| table.number(row, column);
        let bounds = match [number(x)?, number(y)?, number(third)?, number(fourth)?] {
            [Some(x), Some(y), Some(right), Some(bottom)] if end.is_some() => {
                Some([x, y, right - x, bottom - y])
            }
            [Some(x), Some(y), Some(width), Some(height)] => Some([x, y, width, height]),
            [None, None, None, None] => None,
            _ => return Err(table.error(row, "a box needs all four numbers")),
        };
        Ok(NamedBox { name: table.text(row, names).to_owned(), bounds })
    };
    (0..table.len()).map(read).collect()
}
