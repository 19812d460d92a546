use affine_multiview::{AlignOptions, BasisViews};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use shape_numerics::StopReason;

use crate::basis::{Basis, VIEW_TERMS};
use crate::detail::Detail;
use crate::paper::Paper;
use crate::{CoupledViewModel, Error, Model, Summary};

/// No field of a model at size 1 comes near this, and sums of squares of it cannot overflow.
const LARGEST_VALUE: f64 = 1e12;

/// A [`Model`] as plain values, which is how it is serialised. Loading validates them.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredModel {
    landmarks: usize,
    has_view_terms: bool,
    modes: usize,
    /// The mean, the view terms, the modes and the finer modes; each as all x, all y and all z.
    fields: Vec<f64>,
    noise: f64,
    finer_noise: f64,
    stretch: f64,
    detail_share: f64,
    paper: Option<StoredPaper>,
    samples: usize,
    specimens: usize,
    yaw_spread: f64,
    pitch_spread: f64,
    left_out: Vec<usize>,
    converged: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredPaper {
    basis_views: [Vec<f64>; 2],
    stable: Vec<usize>,
    correspondence: bool,
    coupled_mean: Vec<f64>,
    coupled_modes: Vec<f64>,
}

impl From<Model> for StoredModel {
    fn from(model: Model) -> Self {
        let values = |array: &Array2<f64>| array.iter().copied().collect();
        Self {
            landmarks: model.landmarks(),
            has_view_terms: model.has_view_terms(),
            modes: model.modes(),
            fields: values(&model.detail.basis.fields),
            noise: model.basis.noise,
            finer_noise: model.detail.basis.noise,
            stretch: model.basis.stretch,
            detail_share: model.detail.share,
            paper: model.paper.as_ref().map(|paper| StoredPaper {
                basis_views: paper.views.means().each_ref().map(values),
                stable: paper.views.stable().to_vec(),
                correspondence: paper.align.correspondence,
                coupled_mean: paper.coupled.mean.to_vec(),
                coupled_modes: values(&paper.coupled.modes),
            }),
            samples: model.summary.samples,
            specimens: model.summary.specimens,
            yaw_spread: model.summary.yaw_spread,
            pitch_spread: model.summary.pitch_spread,
            left_out: model.summary.left_out.clone(),
            converged: model.summary.stop == StopReason::Converged,
        }
    }
}

impl TryFrom<StoredModel> for Model {
    type Error = Error;

    fn try_from(stored: StoredModel) -> Result<Self, Error> {
        let StoredModel {
            landmarks,
            modes,
            noise,
            stretch,
            samples,
            specimens,
            yaw_spread,
            pitch_spread,
            ..
        } = stored;
        require(
            (4..=stored.fields.len() / 3).contains(&landmarks),
            "the number of landmarks is wrong",
        )?;
        let (rows, view_terms) = (
            stored.fields.len() / (3 * landmarks),
            if stored.has_view_terms { VIEW_TERMS } else { 0 },
        );
        let all_modes = rows.checked_sub(1 + view_terms);
        require(
            all_modes.is_some_and(|all| modes <= all && all <= 2 * landmarks),
            "the number of modes is wrong",
        )?;
        let in_range = |value: &f64| *value > 0.0 && *value < LARGEST_VALUE;
        require(
            [noise, stored.finer_noise, stretch].iter().all(in_range),
            "a variance is out of range",
        )?;
        require((0.0..=1.0).contains(&stored.detail_share), "the share of detail is out of range")?;
        require(
            [yaw_spread, pitch_spread].iter().all(|angle| (0.0..2.0).contains(angle)),
            "an angle is out of range",
        )?;

        let finer = Basis {
            fields: matrix(stored.fields, rows, 3 * landmarks)?,
            view_terms,
            noise: stored.finer_noise,
            stretch,
        };
        let stop =
            if stored.converged { StopReason::Converged } else { StopReason::IterationLimit };
        Ok(Self {
            basis: Basis { noise, ..finer.truncated(modes) },
            detail: Detail { basis: finer, share: stored.detail_share },
            paper: stored.paper.map(|paper| paper.restore(landmarks, modes)).transpose()?,
            summary: Summary {
                samples,
                specimens,
                yaw_spread,
                pitch_spread,
                left_out: stored.left_out,
                stop,
            },
        })
    }
}

impl StoredPaper {
    fn restore(self, landmarks: usize, modes: usize) -> Result<Paper, Error> {
        let [first, second] = self.basis_views.map(|view| matrix(view, landmarks, 2));
        require(self.stable.len() <= landmarks, "there are too many stable points")?;
        let views = BasisViews::new([first?, second?], Some(&self.stable));
        let mut align = AlignOptions::default();
        align.correspondence = self.correspondence;
        let mean = matrix(self.coupled_mean, 1, 4 * landmarks)?.row(0).to_owned();
        Ok(Paper {
            views: views.map_err(|_| Error::Corrupt("the basis views are unusable"))?,
            coupled: CoupledViewModel {
                mean,
                modes: matrix(self.coupled_modes, modes, 4 * landmarks)?,
            },
            align,
        })
    }
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Corrupt(otherwise)) }
}

fn matrix(values: Vec<f64>, rows: usize, columns: usize) -> Result<Array2<f64>, Error> {
    require(values.iter().all(|value| value.abs() < LARGEST_VALUE), "a value is out of range")?;
    Array2::from_shape_vec((rows, columns), values)
        .map_err(|_| Error::Corrupt("an array has the wrong length"))
}
