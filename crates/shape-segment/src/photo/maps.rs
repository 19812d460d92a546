//! Conversions between the maps of a search.
//!
//! A *level* is a map of log-odds, positive on the object. A *chance* runs from 0 to 1.

use ndarray::Array2;
use shape_appearance::{BOX_SLACK, Window};
use shape_numerics::ln_in_place;

/// Log-odds that leave no real doubt. A fit takes none as larger.
pub(super) const CLEAR: f32 = 3.0;
/// The bound on log-odds when templates are matched, so that no one part decides.
pub(super) const MATCHED: f32 = 2.0;

pub(super) fn bounded(level: &Array2<f32>, most: f32) -> Array2<f32> {
    level.mapv(|level| level.clamp(-most, most))
}

/// A straight ramp in place of the logistic curve, from 0 at `-width` to 1 at `width`.
pub(super) fn chance_of(level: &Array2<f32>, width: f32) -> Array2<f32> {
    level.mapv(|level| (0.5 + level * (0.5 / width)).clamp(0.0, 1.0))
}

/// The log-odds of a shape prior, weak enough for clear evidence to overrule.
pub(super) fn level_of(prior: &Array2<f32>) -> Array2<f32> {
    const DOUBT: f32 = 0.03;
    const WEIGHT: f32 = 0.7;
    let mut odds = prior.mapv(|chance| (chance + DOUBT) / (1.0 - chance + DOUBT));
    ln_in_place(odds.as_slice_memory_order_mut().expect("a new array is contiguous"));
    odds * WEIGHT
}

/// The chance under which colours are counted: mostly the level's, and partly the prior's, so that
/// a part that was missed can come back.
pub(super) fn blend(level: &Array2<f32>, prior: &Array2<f32>) -> Array2<f32> {
    const PRIOR_SHARE: f32 = 0.35;
    let mut chance = chance_of(level, 1.3) * (1.0 - PRIOR_SHARE);
    chance.scaled_add(PRIOR_SHARE, prior);
    chance
}

/// The box that a person would draw around what a level shows.
pub(super) fn loose_box(level: &Array2<f32>) -> Option<Window> {
    Window::around(level.mapv(|level| level > 0.0).view()).map(|bounds| bounds.grown(BOX_SLACK))
}
