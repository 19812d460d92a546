//! What a model keeps for photos alone.

use shape_appearance::{Appearance, AppearanceOptions, Silhouettes};

use crate::{Error, Examples, Observer, TrainOptions};

/// The most masks that are kept as templates for a box.
const MOST_SILHOUETTES: usize = 400;
/// The most photos that the appearance learns from. Its training sees each sixteen times.
const MOST_PHOTOS: usize = 600;

#[derive(Debug, Clone)]
pub(crate) struct Looks {
    pub silhouettes: Silhouettes,
    /// Learned from the model's first examples, in their order.
    pub appearance: Option<Appearance>,
}

impl Looks {
    /// `rows` are the examples that the model keeps, of which any first few are well spread.
    pub(crate) fn fit(
        examples: &Examples<'_>,
        rows: &[usize],
        options: &TrainOptions,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        // Evenly spaced and not well spread, so that common shapes outvote rare ones.
        let masks = examples.masks.iter().step_by(examples.masks.len().div_ceil(MOST_SILHOUETTES));
        let silhouettes = Silhouettes::new(&masks.map(|mask| mask.view()).collect::<Vec<_>>())?;
        let appearance = examples.photos.map(|photos| {
            let pair = |&row: &usize| (photos[row].view(), examples.masks[row].view());
            let pairs: Vec<_> = rows.iter().take(MOST_PHOTOS).map(pair).collect();
            let mut learning = AppearanceOptions::default();
            (learning.steps, learning.seed) = (options.appearance_steps, options.seed);
            Appearance::fit(&pairs, &learning, observer).map_err(|error| match error {
                shape_appearance::Error::Cancelled => Error::Cancelled,
                shape_appearance::Error::Example { index, cause } => {
                    Error::in_example(rows[index], *cause)
                }
                error => error.into(),
            })
        });
        Ok(Self { silhouettes, appearance: appearance.transpose()? })
    }
}

#[cfg(feature = "serde")]
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct StoredLooks {
    silhouettes: shape_appearance::StoredSilhouettes,
    appearance: Option<shape_appearance::StoredAppearance>,
}

#[cfg(feature = "serde")]
impl StoredLooks {
    pub(crate) fn new(looks: &Looks) -> Self {
        Self {
            silhouettes: (&looks.silhouettes).into(),
            appearance: looks.appearance.as_ref().map(Into::into),
        }
    }

    /// For a model that keeps this many examples.
    pub(crate) fn open(self, examples: usize) -> Result<Looks, Error> {
        let appearance = self.appearance.map(Appearance::try_from).transpose()?;
        if appearance.as_ref().is_some_and(|appearance| appearance.examples() > examples) {
            return Err(Error::Inconsistent);
        }
        Ok(Looks { silhouettes: self.silhouettes.try_into()?, appearance })
    }
}
