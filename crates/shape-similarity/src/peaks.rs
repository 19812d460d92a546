//! Equation 3: the local maxima of a similarity function.

use ndarray::{ArrayView1, ArrayView2, Zip};

use crate::error::{Error, check_count};

/// Which shapes lie next to which. It says what "locally" means for a maximum.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Vec<Vec<usize>>", into = "Vec<Vec<usize>>")
)]
pub struct Neighbours(Vec<Vec<usize>>);

impl Neighbours {
    /// Joins each point, a row, to its `count` nearest.
    ///
    /// Give points at which look-alikes lie apart, such as their parameters. Where look-alikes are
    /// neighbours, only one of them can be a peak.
    pub fn nearest(points: ArrayView2<'_, f64>, count: usize) -> Self {
        let lists = points.outer_iter().enumerate().map(|(own, point)| {
            let others = points.outer_iter().enumerate().filter(|&(other, _)| other != own);
            let distance =
                |to| Zip::from(point).and(to).fold(0.0, |sum, a, b| sum + (a - b) * (a - b));
            let mut others: Vec<(f64, usize)> = others.map(|(i, to)| (distance(to), i)).collect();
            others.sort_by(|a, b| a.0.total_cmp(&b.0));
            others.into_iter().take(count).map(|(_, index)| index).collect()
        });
        Self(lists.collect())
    }

    /// The number of shapes.
    pub fn shapes(&self) -> usize {
        self.0.len()
    }

    /// The shapes whose similarity no neighbour exceeds, highest first. Of equal neighbours, the
    /// earlier is the peak.
    ///
    /// # Errors
    /// There is not one similarity for each shape.
    pub fn peaks(&self, similarity: ArrayView1<'_, f64>) -> Result<Vec<usize>, Error> {
        check_count("the similarity function", similarity.len(), self.shapes())?;
        let higher_first =
            |a: &usize, b: &usize| similarity[*b].total_cmp(&similarity[*a]).then(a.cmp(b));
        let is_peak = |shape: &usize| self.0[*shape].iter().all(|n| higher_first(shape, n).is_le());
        let mut peaks: Vec<usize> = (0..self.shapes()).filter(is_peak).collect();
        peaks.sort_by(higher_first);
        Ok(peaks)
    }
}

/// A graph from each shape's list of neighbours.
impl TryFrom<Vec<Vec<usize>>> for Neighbours {
    type Error = Error;

    fn try_from(lists: Vec<Vec<usize>>) -> Result<Self, Error> {
        for (shape, list) in lists.iter().enumerate() {
            if let Some(&neighbour) = list.iter().find(|&&neighbour| neighbour >= lists.len()) {
                return Err(Error::Neighbour { shape, neighbour });
            }
        }
        Ok(Self(lists))
    }
}

impl From<Neighbours> for Vec<Vec<usize>> {
    fn from(neighbours: Neighbours) -> Self {
        neighbours.0
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};

    use super::*;

    #[test]
    fn peaks_along_a_line_come_highest_first_and_once_a_plateau() {
        let line = Neighbours::nearest(Array2::from_shape_fn((8, 1), |(i, _)| i as f64).view(), 2);
        let similarity = array![0.0, 3.0, 1.0, 2.0, 5.0, 5.0, 1.0, 0.5];
        assert_eq!(line.peaks(similarity.view()).unwrap(), [4, 1]);
        assert!(line.peaks(array![1.0].view()).is_err());
    }

    #[test]
    fn a_missing_neighbour_is_refused() {
        let error = Neighbours::try_from(vec![vec![1], vec![2]]);
        assert_eq!(error, Err(Error::Neighbour { shape: 1, neighbour: 2 }));
    }
}
