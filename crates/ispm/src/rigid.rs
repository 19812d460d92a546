//! The frame of a 3D model: facing the mean view, and bulging towards the viewer.

use affine_multiview::Camera;
use ndarray::{ArrayView2, aview2};
use shape_numerics::matmul;

use crate::basis::Basis;
use crate::{Error, Pose};

/// The rigid basis of an n x 3 shape, turned so that the default pose shows it as `front` does.
pub(crate) fn facing(shape: ArrayView2<f64>, front: ArrayView2<f64>) -> Result<Basis, Error> {
    let rotation = Pose::from_camera(&Camera::resect(shape, front)?)?.rotation();
    let mut basis = Basis::rigid(matmul(shape, aview2(&rotation).t()).view());
    basis.standardize();
    let bulge: f64 =
        basis.mean().outer_iter().map(|point| point[2] * point[0].hypot(point[1])).sum();
    if bulge < 0.0 {
        let count = basis.landmarks();
        basis.fields.slice_mut(ndarray::s![0, 2 * count..]).mapv_inplace(|depth| -depth);
    }
    Ok(basis)
}
