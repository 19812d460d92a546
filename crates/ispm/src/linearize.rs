//! The normal equations of one view.

use ndarray::Array2;
use shape_numerics::matmul;

use crate::Pose;
use crate::basis::{Basis, add_projection, image_of, view_weights};
use crate::observation::Observation;
use crate::pose::PARAMETERS;

/// The parameters of a pose that shift it along x and y.
const OFFSET: usize = 4;

/// `[J r]' [J r]`, for the residual `r` and the Jacobian `J` of the image by pose and then shape.
pub(crate) fn normal_equations(
    basis: &Basis,
    observation: &Observation,
    shape: &[f64],
    pose: &Pose,
) -> Array2<f64> {
    let rows = shape_numerics::vectorised(
        #[inline(always)]
        || slopes_and_residual(basis, observation, shape, pose),
    );
    matmul(rows.view(), rows.t())
}

/// The image's derivative by each parameter, a row each, and then the residual.
#[inline(always)]
fn slopes_and_residual(
    basis: &Basis,
    observation: &Observation,
    shape: &[f64],
    pose: &Pose,
) -> Array2<f64> {
    let (count, matrix) = (basis.landmarks(), pose.matrix());
    let places = basis.combine(0, &basis.weights(shape, pose));
    let mut values = vec![0.0; (PARAMETERS + shape.len() + 1) * 2 * count];
    let mut rows: Vec<&mut [f64]> = values.chunks_exact_mut(2 * count).collect();
    for (row, slope) in rows.iter_mut().zip(&pose.matrix_slopes()) {
        add_projection(row, &places, slope);
    }
    rows[OFFSET][..count].fill(1.0);
    rows[OFFSET + 1][count..].fill(1.0);
    if basis.view_terms > 0 {
        for (row, slope) in rows.iter_mut().zip(pose.direction_slopes()) {
            let weights = view_weights(pose.rotation()[2], slope).map(|half| 2.0 * half);
            add_projection(row, &basis.combine(1, &weights), &matrix);
        }
    }
    for mode in 0..shape.len() {
        add_projection(rows[PARAMETERS + mode], basis.field(basis.first_mode() + mode), &matrix);
    }
    rows[PARAMETERS + shape.len()].copy_from_slice(&observation.minus(image_of(&places, pose)));
    for gap in observation.gaps() {
        rows.iter_mut().for_each(|row| row[gap] = 0.0);
    }
    Array2::from_shape_vec((PARAMETERS + shape.len() + 1, 2 * count), values)
        .expect("the length matches")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Angles;
    use crate::basis::VIEW_TERMS;

    #[test]
    fn the_jacobian_agrees_with_finite_differences() {
        const STEP: f64 = 1e-6;
        let fields = Array2::from_shape_fn((1 + VIEW_TERMS + 2, 21), |(i, j)| {
            ((i * 21 + j).pow(2) as f64).sin()
        });
        let basis = Basis { fields, view_terms: VIEW_TERMS, noise: 1.0, stretch: 1.0 };
        let (observation, _) =
            Observation::new(&basis, basis.mean().slice(ndarray::s![.., ..2])).unwrap();
        let pose = Pose::new(Angles { yaw: 0.5, pitch: -0.3, roll: 1.0 }, 1.5, [0.2, 0.1])
            .stepped(&[0.1; PARAMETERS]);
        let rows = slopes_and_residual(&basis, &observation, &[0.7, -1.2], &pose);
        for parameter in 0..PARAMETERS + 2 {
            let [ahead, behind] = [STEP, -STEP].map(|length| {
                let step = |i| if i == parameter { length } else { 0.0 };
                basis.draw(
                    &[0.7 + step(PARAMETERS), -1.2 + step(PARAMETERS + 1)],
                    &pose.stepped(&std::array::from_fn(step)),
                )
            });
            for (i, slope) in rows.row(parameter).iter().enumerate() {
                assert!(
                    (slope - (ahead[i] - behind[i]) / (2.0 * STEP)).abs() < 1e-7,
                    "parameter {parameter}"
                );
            }
        }
    }
}
