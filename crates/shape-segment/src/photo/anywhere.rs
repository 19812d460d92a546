//! The search without a box.

use bibby_reid_energy::Histograms;
use ndarray::{Array2, ArrayView3};
use shape_appearance::{Prior, Window};

use super::maps::{MATCHED, bounded, loose_box};
use super::sighting::Sighting;
use super::start::is_usable;
use super::view::View;
use crate::{Error, Model};

/// Samples in the image on which boxes are proposed.
const OVERVIEW_SAMPLES: f64 = 50_000.0;
/// Samples in the image on which a box is drawn in around its object.
const ROUGH_SAMPLES: f64 = 10_000.0;
/// The most boxes that are tried, unless one reaches the confidence `SURE`.
const CANDIDATES: usize = 3;
const SURE: f64 = 0.55;
/// The confidence by which a later box must beat an earlier one, and a part its whole.
const MORE_CONFIDENT: f64 = 0.15;
/// A box has settled when it overlaps the one before by this much, or after this many moves.
const SETTLED: f64 = 0.9;
const MOST_MOVES: usize = 5;
/// The room that each move leaves around what was seen, so that a part which was cut off comes back.
const ROOM: f64 = 0.06;
/// The border that is taken to show background, as a share of each side.
const BORDER: f64 = 0.08;

impl Model {
    /// `colours` are the object's, if it has been seen before.
    pub(super) fn anywhere(
        &self,
        photo: ArrayView3<'_, u8>,
        colours: Option<&Histograms>,
    ) -> Result<Sighting, Error> {
        let whole = Window::whole((photo.dim().0, photo.dim().1));
        let overview = View::new(photo, &whole, OVERVIEW_SAMPLES)?;
        let odds = match colours {
            Some(colours) => colours.log_odds(overview.image.view())?,
            None => self.stands_out(&overview)?,
        };
        let regions = self.looks.silhouettes.locate(bounded(&odds, MATCHED).view(), CANDIDATES)?;
        let mut sightings = regions.iter().map(|region| {
            self.in_box(photo, &self.drawn_in(photo, overview.in_photo(region).grown(0.1))?)
        });
        let mut best = sightings.next().expect("correlation gives at least one box")?;
        while best.confidence < SURE
            && let Some(next) = sightings.next().transpose()?
        {
            if next.confidence > best.confidence + MORE_CONFIDENT {
                best = next;
            }
        }
        // Correlation boxes the bulk of an object, and may leave its limbs or other pieces outside.
        let Some(bounds) = best.bounds() else { return Ok(best) };
        let (wider, favour) = if self.looks.appearance.is_none() {
            (bounds.grown(0.1).clipped(overview.photo_size), 0.0)
        } else if let Some(all) = all_around(&overview, odds, &bounds)? {
            (self.drawn_in(photo, all)?, MORE_CONFIDENT)
        } else {
            return Ok(best);
        };
        let wider = self.in_box(photo, &wider)?;
        Ok(if wider.confidence + favour > best.confidence { wider } else { best })
    }

    /// The log-odds of the object all over an image: by the learned appearance, on the whole and on
    /// overlapping tiles; or else by how much rarer a colour is at the border than within.
    fn stands_out(&self, view: &View) -> Result<Array2<f32>, Error> {
        let (size, whole) = (view.size(), Window::whole(view.size()));
        let Some(appearance) = &self.looks.appearance else {
            let chance =
                whole.within(&whole.grown(-BORDER)).crop_map_or(Array2::ones(size).view(), 0.0)?;
            // Most of the inside is background too, and must not count for the object.
            return Ok(view.histograms(&chance)?.log_odds(view.image.view())? - 0.5);
        };
        let mut odds = appearance.log_odds(view.image.view(), &whole, Prior::Anywhere)?;
        let (width, height) = (whole.width / 2.0, whole.height / 2.0);
        for (row, column) in ndarray::indices((3, 3)) {
            let (left, top) =
                (whole.left + column as f64 * width / 2.0, whole.top + row as f64 * height / 2.0);
            let tile = Window { left, top, width, height, ..whole };
            let tile = appearance.log_odds(view.image.view(), &tile, Prior::Anywhere)?;
            odds.zip_mut_with(&tile, |odds, &tile| *odds = odds.max(tile));
        }
        Ok(odds)
    }

    /// Moves a box until it lies around what is seen in it. Colours alone move it once: they lose
    /// thin parts, and would shrink it further each time.
    pub(super) fn drawn_in(
        &self,
        photo: ArrayView3<'_, u8>,
        region: Window,
    ) -> Result<Window, Error> {
        let size = (photo.dim().0, photo.dim().1);
        let mut region = region.clipped(size);
        let (moves, room) =
            if self.looks.appearance.is_some() { (MOST_MOVES, ROOM) } else { (1, 0.0) };
        for _ in 0..moves {
            let view = View::new(photo, &region, ROUGH_SAMPLES)?;
            let seen = loose_box(&view.cut(&self.guess(&view)?.level)?);
            let Some(seen) =
                seen.map(|seen| view.in_photo(&seen.grown(room)).clipped(size)).filter(is_usable)
            else {
                break;
            };
            if std::mem::replace(&mut region, seen).overlap(&seen) > SETTLED {
                break;
            }
        }
        Ok(region)
    }
}

/// The box around all that the odds favour, even faintly, near `bounds`, if that is another box.
fn all_around(
    overview: &View,
    odds: Array2<f32>,
    bounds: &Window,
) -> Result<Option<Window>, Error> {
    let near = bounds.grown(1.5).within(&overview.window).with_samples(odds.dim());
    let is_near = Window::whole(odds.dim())
        .within(&near)
        .crop_map_or(Array2::ones(odds.dim()).view(), 0.0)?;
    let all = loose_box(&(overview.cut(&(odds + 1.0))? * is_near));
    let all = all.map(|all| overview.in_photo(&all).clipped(overview.photo_size));
    Ok(all.filter(|all| is_usable(all) && all.overlap(bounds) < 0.7))
}
