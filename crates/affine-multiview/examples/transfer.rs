//! Predicts a third view of a box from two others, and recovers the box's proportions.

use affine_multiview::ndarray::{Array2, Axis, stack};
use affine_multiview::{Camera, Catt, Factorization, Fundamental};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let sides = [4.0, 2.0, 1.0];
    let corners =
        Array2::from_shape_fn((8, 3), |(corner, axis)| sides[axis] * (corner >> axis & 1) as f64);
    let [left, right, above] =
        [(-0.4, 0.0), (0.4, 0.1), (0.1, 0.6_f64)].map(|(yaw, pitch): (f64, f64)| {
            let ((sy, cy), (sp, cp)) = (yaw.sin_cos(), pitch.sin_cos());
            let matrix = [[cy, 0.0, sy], [sp * sy, cp, -sp * cy]];
            Camera { matrix, offset: [10.0, 10.0] }.project(corners.view())
        });

    let catt = Catt::estimate(above.view(), left.view(), right.view())?;
    let error = (catt.transfer(left.view(), right.view())? - &above).pow2().sum().sqrt();
    println!("transfer error: {error:.1e}");

    let line = Fundamental::estimate(left.view(), right.view())?
        .epipolar_line([left[[7, 0]], left[[7, 1]]]);
    println!(
        "corner 7 is {:.1e} from its epipolar line",
        line.distance([right[[7, 0]], right[[7, 1]]]).abs()
    );

    let shape =
        Factorization::new(stack(Axis(0), &[left.view(), right.view(), above.view()])?.view())?
            .shape;
    let side = |corner: usize| (&shape.row(corner) - &shape.row(0)).pow2().sum().sqrt();
    println!("sides: {:.3} : {:.3} : 1", side(1) / side(4), side(2) / side(4));
    Ok(())
}
