//! The stored form of an [`Appearance`].

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Appearance;
use super::example::THUMBNAIL;
use super::gallery::{Gallery, LENGTH};
use crate::Error;
use crate::network::{LARGEST_WEIGHT, Weights};

/// An [`Appearance`] as plain numbers, for any `serde` format. Converting back validates them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredAppearance {
    weights: Vec<f32>,
    mean_shape: Vec<f32>,
    descriptors: Vec<u8>,
}

impl From<&Appearance> for StoredAppearance {
    fn from(appearance: &Appearance) -> Self {
        Self {
            weights: appearance.weights.values().collect(),
            mean_shape: appearance.mean_shape.iter().copied().collect(),
            descriptors: appearance.gallery.descriptors.iter().copied().collect(),
        }
    }
}

impl TryFrom<StoredAppearance> for Appearance {
    type Error = Error;

    fn try_from(stored: StoredAppearance) -> Result<Self, Error> {
        let StoredAppearance { weights, mean_shape, descriptors } = stored;
        let weights = Weights::from_values(&weights)
            .filter(|_| weights.iter().all(|weight| weight.abs() <= LARGEST_WEIGHT))
            .ok_or(Error::Corrupt("weights"))?;
        let mean_shape = Array2::from_shape_vec((THUMBNAIL, THUMBNAIL), mean_shape)
            .ok()
            .filter(|shape| shape.iter().all(|share| (0.0..=1.0).contains(share)))
            .ok_or(Error::Corrupt("mean shape"))?;
        let descriptors = Array2::from_shape_vec((descriptors.len() / LENGTH, LENGTH), descriptors)
            .ok()
            .filter(|descriptors| !descriptors.is_empty())
            .ok_or(Error::Corrupt("descriptors"))?;
        Ok(Self { weights, mean_shape, gallery: Gallery::new(descriptors) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learned::tests::trained;

    #[test]
    fn a_round_trip_changes_nothing_and_damage_is_refused() {
        let stored = StoredAppearance::from(trained());
        assert_eq!(Appearance::try_from(stored.clone()).as_ref(), Ok(trained()));
        let damages: [fn(&mut StoredAppearance); 5] = [
            |stored| stored.weights[7] = f32::NAN,
            |stored| stored.weights.push(0.0),
            |stored| stored.mean_shape[0] = -1.0,
            |stored| stored.descriptors.push(0),
            |stored| stored.descriptors.clear(),
        ];
        for damage in damages {
            let mut damaged = stored.clone();
            damage(&mut damaged);
            assert!(matches!(Appearance::try_from(damaged), Err(Error::Corrupt(_))));
        }
    }
}
