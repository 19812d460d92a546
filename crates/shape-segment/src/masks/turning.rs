//! Reading a mask as one that is turned or mirrored.

use levelset_dct::Pose;

use super::canvas::signed;
use super::search::{BEYOND, Explanation, Search};
use crate::scan::{Reach, ideal_score};
use crate::{Error, Model};

/// As [`FAR`](super::search::FAR), more coarsely.
const TURNED: Reach = Reach { steps: 2, stride: 2, scales: [0.9, 1.3], sizes: 4, rough: true };

/// An orientation whose misfit is within this factor of the least may still be the true one.
const RIVAL: f32 = 1.25;

impl Search<'_> {
    pub(super) fn turned_if_better(&self, upright: Explanation) -> Result<Explanation, Error> {
        let Model { aligned, calibration, readout, .. } = self.model;
        let (orientations, shortfall) = self.orientations(&self.canvas.shown)?;
        // A false turn changes what parameters mean, so with them it needs clearer evidence.
        let (most_shortfall, most_misfit) = match (aligned, readout) {
            (true, _) => (f32::INFINITY, upright.misfit),
            (false, Some(_)) => (0.9 * calibration.turn, 0.85 * upright.misfit),
            (false, None) => (1.1 * calibration.turn, 0.85 * upright.misfit),
        };
        if shortfall >= most_shortfall {
            return Ok(upright);
        }
        let mut readings =
            orientations.iter().map(|pose| self.as_sound(pose)).collect::<Result<Vec<_>, _>>()?;
        readings.sort_by(|a, b| a.misfit.total_cmp(&b.misfit));
        let mut readings = readings.into_iter();
        let turned = readings.next().map(|best| {
            let rivals = readings.filter(|other| other.misfit < RIVAL * best.misfit);
            Explanation { rivals: rivals.map(|rival| rival.completion.pose).collect(), ..best }
        });
        // Damage too makes some other orientation fit a little better, but none fit well.
        let is_beyond_doubt = *aligned || shortfall < calibration.turn.powi(3);
        let is_better = |turned: &Explanation| {
            turned.misfit < most_misfit
                && (is_beyond_doubt || calibration.is_plausible(turned.misfit))
        };
        Ok(turned.filter(is_better).unwrap_or(upright))
    }

    /// The few likeliest orientations, and the shortfall of the best over that of `around`'s.
    pub(super) fn orientations(&self, around: &Pose) -> Result<(Vec<Pose>, f32), Error> {
        let evidence = signed(self.canvas.probabilities.view());
        let ideal = ideal_score(evidence.view());
        let peaks = self.model.templates.scan_orientations(
            evidence.view(),
            BEYOND,
            around,
            &TURNED,
            self.allowed,
        )?;
        let least = peaks.first().map_or(ideal, |best| best.shortfall(ideal));
        let close = peaks.iter().take(3).filter(|found| found.shortfall(ideal) < 1.3 * least);
        let poses = close.map(|found| Pose {
            angle: found.pose.angle,
            mirrored: found.pose.mirrored,
            ..*around
        });
        Ok((
            poses.collect(),
            least / self.scan(evidence.view(), around, &TURNED)?[0].shortfall(ideal),
        ))
    }
}
