//! Recovers a two-link arm's joint angles from points along it.

use shared_gplvm::ndarray::{Array2, array};
use shared_gplvm::{Error, Options, SharedGplvm, View};

/// The elbow, the middle of the forearm and the hand, for each pair of angles.
fn outlines(angles: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((angles.nrows(), 6), |(row, column)| {
        let (shoulder, elbow) = (angles[[row, 0]], angles[[row, 1]]);
        let along = if column % 2 == 0 { f64::cos } else { f64::sin };
        along(shoulder) + 0.5 * (column / 2) as f64 * along(shoulder + elbow)
    })
}

fn main() -> Result<(), Error> {
    let angles =
        Array2::from_shape_fn((100, 2), |(row, joint)| 0.2 * [row / 10, row % 10][joint] as f64);
    let points = outlines(&angles);
    let views = [View::new(points.view(), 1.0 / 6.0), View::new(angles.view(), 1.0 / 2.0)];
    let model = SharedGplvm::fit(&views, &Options::new(2))?;

    let unseen = array![[0.33, 1.27], [1.51, 0.45]];
    let predicted = model.predict(0, 1, outlines(&unseen).view())?;
    for (truth, found) in unseen.outer_iter().zip(predicted.mean.outer_iter()) {
        println!("angles {truth:.3} recovered as {found:.3}");
    }
    Ok(())
}
