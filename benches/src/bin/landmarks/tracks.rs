//! Transfer by the trifocal tensor on real tracks of a rigid object.

use affine_multiview::Catt;
use ndarray::{Array3, Axis, s};

use crate::{Outcome, print_header, print_row};

/// Predicts every inner frame from the first and the last.
pub(crate) fn run(frames: &Array3<f64>) -> Outcome {
    let (count, points, _) = frames.dim();
    if count < 3 {
        return Err("three frames are needed".into());
    }
    let [first, last] = [0, count - 1].map(|frame| frames.index_axis(Axis(0), frame));
    let (mut fitted, mut unseen) = (0.0, 0.0);
    for frame in frames.slice(s![1..count - 1, .., ..]).outer_iter() {
        fitted += (Catt::estimate(frame, first, last)?.transfer(first, last)? - frame).pow2().sum();
        for point in 0..points {
            let others: Vec<usize> = (0..points).filter(|&other| other != point).collect();
            let [a, b, c] = [frame, first, last].map(|view| view.select(Axis(0), &others));
            let moved = Catt::estimate(a.view(), b.view(), c.view())?.transfer(first, last)?;
            unseen += (&moved.row(point) - &frame.row(point)).pow2().sum();
        }
    }
    print_header(&["Tensor from", "RMS distance"].map(String::from));
    for (name, sum) in [("all points", fitted), ("all but the point tested", unseen)] {
        print_row(&[
            name.to_owned(),
            format!("{:.3}", (sum / ((count - 2) * points) as f64).sqrt()),
        ]);
    }
    Ok(())
}
