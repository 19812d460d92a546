use affine_multiview::{Camera, Extent, Similarity};
use ndarray::{ArrayView2, s};

use crate::basis::{Basis, back_project};
use crate::{Error, Pose};

/// A sample in a working frame in which the model has about size 1.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    /// Zero at missing landmarks.
    pub(crate) image: Vec<f64>,
    /// The missing landmarks, in order.
    pub(crate) missing: Vec<usize>,
    /// Of the sample as it was given.
    pub(crate) extent: Extent,
    /// The length, in the sample's units, of the working frame's unit.
    pub(crate) unit: f64,
}

impl Observation {
    /// The sample, and the pose in the working frame that best explains it by the mean alone.
    pub(crate) fn new(basis: &Basis, points: ArrayView2<f64>) -> Result<(Self, Pose), Error> {
        let count = basis.landmarks();
        Error::check_count("landmarks", count, points.nrows())?;
        let extent = Extent::of(points)?;
        let points = extent.normalize(points);
        let pose = if basis.is_flat() {
            Pose::from_similarity(&Similarity::allowing_mirror(
                basis.mean().slice(s![.., ..2]),
                points.view(),
            )?)?
        } else {
            Pose::from_camera(&Camera::resect(basis.mean(), points.view())?)?.unstretched()
        };
        let shrink = 1.0 / pose.size();
        let (mut image, mut missing) = (vec![0.0; 2 * count], Vec::new());
        for row in 0..count {
            let (x, y) = (points[[row, 0]], points[[row, 1]]);
            if x.is_nan() || y.is_nan() {
                missing.push(row);
            } else {
                (image[row], image[count + row]) = (x * shrink, y * shrink);
            }
        }
        Ok((
            Self { image, missing, extent, unit: extent.radius * pose.size() },
            pose.placed(shrink, [0.0; 2]),
        ))
    }

    /// Where an image holds the coordinates of the missing landmarks.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = usize> {
        self.missing.iter().flat_map(|&row| [row, row + self.image.len() / 2])
    }

    /// The observation less an image, and zero at the missing landmarks.
    pub(crate) fn minus(&self, mut image: Vec<f64>) -> Vec<f64> {
        image.iter_mut().zip(&self.image).for_each(|(value, observed)| *value = observed - *value);
        self.gaps().for_each(|gap| image[gap] = 0.0);
        image
    }

    /// What a shape in a pose leaves unexplained, as the shortest field that would show as it.
    pub(crate) fn lifted_residual(&self, basis: &Basis, shape: &[f64], pose: &Pose) -> Vec<f64> {
        back_project(&self.minus(basis.draw(shape, pose)), &pose.lifting())
    }

    /// The observation with its missing landmarks taken from an image.
    pub(crate) fn completed(&self, image: &[f64]) -> Self {
        let mut values = self.image.clone();
        self.gaps().for_each(|gap| values[gap] = image[gap]);
        Self { image: values, missing: Vec::new(), ..*self }
    }
}
