use ndarray::Array2;
use shape_numerics::StopReason;

use crate::Pose;
use crate::basis::{Basis, as_points, back_project, energy};
use crate::observation::Observation;

/// A sample, explained as a shape in a view.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The weight of each mode, in standard deviations of the training shapes.
    pub shape: Vec<f64>,
    /// The view.
    pub pose: Pose,
    /// The model's n x 2 reconstruction, in the sample's frame. A missing landmark also gets the
    /// detail that the present ones predict for it.
    pub points: Array2<f64>,
    /// The RMS distance of the present landmarks from `points`, as a share of their RMS radius.
    pub residual: f64,
    /// Why the search ended.
    pub stop: StopReason,
    /// The field that the modes leave.
    pub(crate) detail: Vec<f64>,
}

impl Fit {
    /// From a view, its completion, and the estimate in their working frame.
    pub(crate) fn new(
        basis: &Basis,
        [view, completed]: [&Observation; 2],
        shape: &[f64],
        pose: &Pose,
        stop: StopReason,
    ) -> Self {
        let mut image = basis.draw(shape, pose);
        let detail = back_project(&completed.minus(image.clone()), &pose.lifting());
        view.gaps().for_each(|gap| image[gap] = completed.image[gap]);
        let (unit, extent) = (view.unit, view.extent);
        let points = as_points(&image, 2);
        Self {
            shape: shape.to_vec(),
            pose: pose.placed(unit, extent.centroid),
            points: Array2::from_shape_fn(points.dim(), |(row, axis)| {
                points[[row, axis]] * unit + extent.centroid[axis]
            }),
            residual: (energy(&view.minus(image)) / extent.present as f64).sqrt() * unit
                / extent.radius,
            stop,
            detail,
        }
    }
}
