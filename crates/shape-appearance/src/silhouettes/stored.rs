//! The stored form of [`Silhouettes`].

use serde::{Deserialize, Serialize};

use super::{SIDE, Silhouettes};
use crate::Error;

/// The logarithm of a ratio of sides that no image reaches.
const LARGEST_ASPECT: f32 = 30.0;

/// [`Silhouettes`] as plain numbers, for any `serde` format. Converting back validates them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredSilhouettes {
    coverage: Vec<u8>,
    aspects: Vec<f32>,
}

impl From<&Silhouettes> for StoredSilhouettes {
    fn from(silhouettes: &Silhouettes) -> Self {
        Self {
            coverage: silhouettes
                .templates
                .iter()
                .map(|share| (255.0 * share).round() as u8)
                .collect(),
            aspects: silhouettes.aspects.to_vec(),
        }
    }
}

impl TryFrom<StoredSilhouettes> for Silhouettes {
    type Error = Error;

    fn try_from(StoredSilhouettes { coverage, aspects }: StoredSilhouettes) -> Result<Self, Error> {
        let valid = !aspects.is_empty()
            && coverage.len() == aspects.len() * SIDE * SIDE
            && aspects.iter().all(|aspect| aspect.abs() <= LARGEST_ASPECT);
        valid.then(|| Self::from_parts(&coverage, aspects)).ok_or(Error::Corrupt("silhouettes"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::silhouettes::tests::corners;

    #[test]
    fn a_round_trip_changes_nothing_and_damage_is_refused() {
        let mut stored = StoredSilhouettes::from(&corners());
        assert_eq!(Silhouettes::try_from(stored.clone()), Ok(corners()));
        stored.aspects[3] = f32::NAN;
        assert!(Silhouettes::try_from(stored.clone()).is_err());
        stored.aspects.truncate(3);
        assert!(Silhouettes::try_from(stored).is_err());
    }
}
