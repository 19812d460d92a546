//! The regions that labelling tools describe, drawn into a mask.
//!
//! Their coordinates put whole numbers at the corners of pixels. A pixel is inside if its centre is.

use ndarray::{Array2, s};

use crate::{Error, Result, limits};

/// Crossings of an object's outlines with pixel rows. A real object has a few in each row.
const MOST_CROSSINGS: usize = 4_000_000;

#[derive(Clone, Debug)]
pub(crate) enum Region {
    Polygon(Vec<[f64; 2]>),
    /// Lengths of runs down the columns, outside first.
    Runs(Vec<u32>),
    /// The same in COCO's compressed text.
    PackedRuns(String),
    /// A PNG file in Base64, and where its first pixel lies.
    Patch(String, [f64; 2]),
}

pub(super) fn draw(regions: &[Region], rows: usize, columns: usize) -> Result<Array2<bool>> {
    limits::check_pixels(rows, columns)?;
    let mut mask = Array2::from_elem((rows, columns), false);
    let mut crossings = 0;
    for region in regions {
        match region {
            Region::Polygon(points) => fill_polygon(&mut mask, points, &mut crossings)?,
            Region::Runs(runs) => fill_runs(&mut mask, runs)?,
            Region::PackedRuns(text) => fill_runs(&mut mask, &unpack(text)?)?,
            Region::Patch(png, corner) => fill_patch(&mut mask, png, *corner)?,
        }
    }
    Ok(mask)
}

fn fill_polygon(mask: &mut Array2<bool>, points: &[[f64; 2]], total: &mut usize) -> Result<()> {
    let (rows, columns) = mask.dim();
    let first_centre_from =
        |position: f64, count: usize| ((position - 0.5).ceil() as usize).min(count);
    let mut crossings = Vec::new();
    for (&[x0, y0], &[x1, y1]) in points.iter().zip(points.iter().cycle().skip(1)) {
        let crossed = first_centre_from(y0.min(y1), rows)..first_centre_from(y0.max(y1), rows);
        *total += crossed.len();
        limits::check(*total, MOST_CROSSINGS, "crossings of an outline with pixel rows")?;
        let x_at = |row: usize| x0 + (x1 - x0) * (row as f64 + 0.5 - y0) / (y1 - y0);
        crossings.extend(crossed.map(|row| (row, first_centre_from(x_at(row), columns))));
    }
    crossings.sort_unstable();
    for &[(row, start), (_, end)] in crossings.as_chunks().0 {
        mask.slice_mut(s![row, start..end]).fill(true);
    }
    Ok(())
}

fn fill_runs(mask: &mut Array2<bool>, runs: &[u32]) -> Result<()> {
    let (total, rows) = (runs.iter().map(|&run| u64::from(run)).sum::<u64>(), mask.nrows());
    if total != mask.len() as u64 {
        return Err(Error::invalid(format!(
            "the run lengths cover {total} pixels of {}",
            mask.len()
        )));
    }
    let mut start = 0;
    for &[outside, inside] in runs.as_chunks().0 {
        start += outside as usize;
        (start..start + inside as usize)
            .for_each(|index| mask[[index % rows, index / rows]] = true);
        start += inside as usize;
    }
    Ok(())
}

/// Each number is signed, in groups of five bits from the lowest, with a sixth bit that says more
/// follow, and 48 added. From the fourth on, it is the difference from the run two before.
fn unpack(text: &str) -> Result<Vec<u32>> {
    const MOST_BITS: u32 = 40;
    let broken = || Error::invalid("the compressed run lengths are broken");
    let (mut runs, mut value, mut bits) = (Vec::<u32>::new(), 0_i64, 0);
    for byte in text.bytes() {
        let group = byte
            .checked_sub(48)
            .filter(|&group| group < 64 && bits < MOST_BITS)
            .ok_or_else(broken)?;
        value |= i64::from(group & 0x1f) << bits;
        bits += 5;
        if group & 0x20 == 0 {
            value -= i64::from(group & 0x10 != 0) << bits;
            let earlier = if runs.len() > 2 { runs[runs.len() - 2] } else { 0 };
            runs.push(u32::try_from(value + i64::from(earlier)).map_err(|_| broken())?);
            (value, bits) = (0, 0);
        }
    }
    if bits == 0 { Ok(runs) } else { Err(broken()) }
}

fn fill_patch(mask: &mut Array2<bool>, png: &str, [left, top]: [f64; 2]) -> Result<()> {
    use base64::Engine;
    let bytes = base64::engine::general_purpose::STANDARD.decode(png).map_err(Error::invalid)?;
    for (x, y, pixel) in crate::photo::decode_bytes(&bytes)?.image.into_luma8().enumerate_pixels() {
        let (row, column) = (top.floor() + f64::from(y), left.floor() + f64::from(x));
        if row.min(column) >= 0.0
            && let Some(inside) = mask.get_mut([row as usize, column as usize])
        {
            *inside |= pixel[0] > 0;
        }
    }
    Ok(())
}
