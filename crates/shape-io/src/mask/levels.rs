//! Which of an image's values are meant, and which of those is the background.

use ndarray::ArrayView2;

use super::plane::Plane;

/// The values that occur, in rising order.
pub(super) fn distinct(plane: &Plane) -> Vec<u16> {
    let mut seen = vec![false; usize::from(plane.white) + 1];
    plane.values.iter().for_each(|&value| seen[usize::from(value)] = true);
    (0..=plane.white).filter(|&value| seen[usize::from(value)]).collect()
}

/// The values that are meant, in rising order: those that fill an area, unlike the ones that
/// smoothing or compression leaves along an outline.
pub(super) fn meant(plane: &Plane, distinct: &[u16]) -> Vec<u16> {
    /// A label image has few values, or small ones. More are shades of one another.
    const MOST_CRISP_VALUES: usize = 24;
    let [lowest, .., highest] = *distinct else { return distinct.to_vec() };
    let numbered = plane.colours.is_empty()
        && usize::from(highest) < 2 * distinct.len()
        && highest < plane.white / 2;
    if distinct.len() == 2 || (numbered && !plane.lossy) {
        return distinct.to_vec();
    }
    let crisp = !plane.lossy && (distinct.len() <= MOST_CRISP_VALUES || !plane.colours.is_empty());
    let (reach, noise) = if crisp { (1, 0) } else { (2, (highest - lowest) / 64) };
    let areas = flat_areas(plane, reach, noise);
    let mut levels: Vec<_> =
        distinct.iter().copied().filter(|&v| areas[usize::from(v)] > 0).collect();
    if !crisp {
        levels = peaks(levels, &areas, (highest - lowest) / 4);
    }
    if levels.len() < 2 { vec![lowest, highest] } else { levels }
}

/// For each value, the pixels that differ by at most `noise` from their neighbours at `reach`.
fn flat_areas(plane: &Plane, reach: usize, noise: u16) -> Vec<usize> {
    let mut areas = vec![0; usize::from(plane.white) + 1];
    let (values, columns) = (plane.values.as_slice().unwrap_or_default(), plane.values.ncols());
    let down = reach * columns;
    for index in down..values.len().saturating_sub(down) {
        let around = [index - down, index - reach, index + reach, index + down];
        let flat = around.iter().all(|&other| values[other].abs_diff(values[index]) <= noise);
        areas[usize::from(values[index])] += usize::from(flat);
    }
    areas
}

/// The levels with the largest areas that are more than `apart` from each other.
fn peaks(mut levels: Vec<u16>, areas: &[usize], apart: u16) -> Vec<u16> {
    /// Beside the two largest areas, one under this share of the second is noise.
    const NOISE_SHARE: usize = 50;
    levels.sort_by_key(|&level| std::cmp::Reverse(areas[usize::from(level)]));
    let mut peaks: Vec<(u16, usize)> = Vec::new();
    for level in levels {
        let area = areas[usize::from(level)];
        match peaks.iter_mut().find(|(peak, _)| peak.abs_diff(level) <= apart) {
            Some((_, total)) => *total += area,
            None => peaks.push((level, area)),
        }
    }
    let least = peaks.get(1).map_or(0, |(_, area)| area / NOISE_SHARE);
    peaks.retain(|&(_, area)| area >= least);
    peaks.sort_unstable();
    peaks.into_iter().map(|(level, _)| level).collect()
}

/// Whether the `true` pixels are the surroundings. An object cut by the border, or cropped tightly,
/// may cover half of the border, but it leaves the corners.
pub(super) fn surrounds<T>(values: ArrayView2<'_, T>, is_light: impl Fn(&T) -> bool) -> bool {
    let (bottom, right) = (values.nrows() - 1, values.ncols() - 1);
    let sides = [values.row(0), values.row(bottom), values.column(0), values.column(right)];
    let light = sides.iter().flatten().filter(|value| is_light(value)).count();
    let share = light as f64 / (2 * (bottom + right + 2)) as f64;
    let corners = [[0, 0], [0, right], [bottom, 0], [bottom, right]];
    match corners.into_iter().filter(|&corner| is_light(&values[corner])).count() {
        3.. => share > 0.5,
        2 => share > 0.6,
        _ => false,
    }
}
