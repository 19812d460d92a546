//! What each pixel says about the object.

use ndarray::{Array2, ArrayView2};
use shape_numerics::{exp_in_place, ln_in_place};

use crate::error::{Error, check_values};

/// The largest log-odds of one pixel, about 100 to 1. Without this floor under both posteriors,
/// one wrong pixel could cost an unbounded energy.
const CERTAINTY: f32 = 4.6;

/// For each pixel, the odds `P_f / P_b` of equation 7, held between 1 to 100 and 100 to 1.
///
/// Everything beyond the array is neutral, so a shape may leave the picture.
#[derive(Debug, Clone, PartialEq)]
pub struct Evidence {
    pub(crate) log_odds: Array2<f32>,
    pub(crate) odds: Vec<f32>,
}

impl Evidence {
    /// Evidence from each pixel's log-odds of being object: 0 is unknown.
    ///
    /// # Errors
    /// A value is NaN.
    pub fn from_log_odds(log_odds: ArrayView2<'_, f32>) -> Result<Self, Error> {
        check_values("the log-odds", log_odds, |value| !value.is_nan())?;
        let log_odds = log_odds.as_standard_layout().mapv(|x| x.clamp(-CERTAINTY, CERTAINTY));
        let mut odds: Vec<f32> = log_odds.iter().copied().collect();
        exp_in_place(&mut odds);
        Ok(Self { log_odds, odds })
    }

    /// Evidence from each pixel's probability of being object: 0.5 is unknown.
    ///
    /// # Errors
    /// A value is NaN or outside 0 to 1.
    pub fn from_probabilities(probabilities: ArrayView2<'_, f32>) -> Result<Self, Error> {
        check_values("the probability", probabilities, |p| (0.0..=1.0).contains(&p))?;
        let mut odds = probabilities.as_standard_layout().mapv(|p| (p + 1e-9) / (1.0 - p + 1e-9));
        ln_in_place(odds.as_slice_mut().expect("standard layout"));
        Self::from_log_odds(odds.view())
    }

    /// Each pixel's log-odds of being object.
    pub fn log_odds(&self) -> ArrayView2<'_, f32> {
        self.log_odds.view()
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;
    use ndarray::array;

    use super::*;

    #[test]
    fn probabilities_become_bounded_log_odds() {
        let evidence = Evidence::from_probabilities(array![[0.0, 0.5], [0.8, 1.0]].t()).unwrap();
        let expected = [-CERTAINTY, 4.0_f32.ln(), 0.0, CERTAINTY];
        for (found, expected) in evidence.log_odds().iter().zip(expected) {
            assert_abs_diff_eq!(*found, expected, epsilon = 1e-5);
        }
    }

    #[test]
    fn a_bad_value_is_named() {
        let error = Evidence::from_probabilities(array![[0.0, 0.5], [1.5, 1.0]].view());
        assert_eq!(error.unwrap_err().to_string(), "the probability at row 1, column 0 is 1.5");
        assert!(Evidence::from_log_odds(array![[f32::NAN]].view()).is_err());
    }
}
