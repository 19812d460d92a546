//! Moving poses and arrays between an input, a working image and the model's grid.

use levelset_dct::{Border, Pose, grid_to_image, image_to_grid};
use ndarray::{Array2, ArrayView2};
use shape_appearance::Window;

use crate::Error;
use crate::columns::Placement;

/// The pose that leaves a grid of this size where it is.
pub(crate) fn centred((rows, columns): (usize, usize)) -> Pose {
    Pose::new((columns as f64 - 1.0) / 2.0, (rows as f64 - 1.0) / 2.0, 1.0)
}

/// `inner` is a pose among the cells of a grid of `size`, which `outer` places in an image. Returns
/// it as a pose in that image.
pub(crate) fn out_of(outer: &Pose, size: (usize, usize), inner: &Pose) -> Pose {
    let centre = centred(size);
    let [x, y] = outer.grid_to_image([inner.x - centre.x, inner.y - centre.y]);
    let angle = outer.angle + if outer.mirrored { -inner.angle } else { inner.angle };
    Pose {
        x,
        y,
        scale: outer.scale * inner.scale,
        angle,
        mirrored: outer.mirrored != inner.mirrored,
    }
}

/// The inverse of [`out_of`].
pub(crate) fn into(outer: &Pose, size: (usize, usize), pose: &Pose) -> Pose {
    let (centre, [x, y]) = (centred(size), outer.image_to_grid([pose.x, pose.y]));
    let turn = pose.angle - outer.angle;
    Pose {
        x: x + centre.x,
        y: y + centre.y,
        scale: pose.scale / outer.scale,
        angle: if outer.mirrored { -turn } else { turn },
        mirrored: outer.mirrored != pose.mirrored,
    }
}

/// A pose among the square samples of `window`, as a pose in the input.
pub(crate) fn in_input(window: &Window, pose: &Pose) -> Pose {
    let [x, y] = window.sample_to_image([pose.x, pose.y]);
    Pose { x, y, scale: pose.scale * window.step()[0], ..*pose }
}

/// The inverse of [`in_input`].
pub(crate) fn in_window(window: &Window, pose: &Pose) -> Pose {
    let [x, y] = window.image_to_sample([pose.x, pose.y]);
    Pose { x, y, scale: pose.scale / window.step()[0], ..*pose }
}

/// Where a shape under `pose` is, as the parameter columns need it. `radius` is the grid's, in cells.
pub(crate) fn placement(pose: &Pose, radius: f64) -> Placement {
    let turned = Pose { x: 0.0, y: 0.0, scale: 1.0, ..*pose };
    let axes = [[1.0, 0.0], [0.0, 1.0]].map(|axis| turned.grid_to_image(axis));
    Placement { x: pose.x, y: pose.y, radius: radius * pose.scale, axes }
}

/// An image's values at the cells of a grid of `size`.
pub(crate) fn on_grid(
    image: ArrayView2<'_, f32>,
    pose: &Pose,
    border: Border,
    size: (usize, usize),
) -> Result<Array2<f32>, Error> {
    let mut grid = Array2::zeros(size);
    image_to_grid(image, pose, border, grid.view_mut())?;
    Ok(grid)
}

/// A grid's values at the pixels of an image of `size`.
pub(crate) fn on_image(
    grid: ArrayView2<'_, f32>,
    pose: &Pose,
    border: Border,
    size: (usize, usize),
) -> Result<Array2<f32>, Error> {
    let mut image = Array2::zeros(size);
    grid_to_image(grid, pose, border, image.view_mut())?;
    Ok(image)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn a_composed_pose_moves_points_as_its_parts_do() {
        for (outer_mirrored, inner_mirrored) in
            [(false, false), (true, false), (true, true), (false, true)]
        {
            let outer = Pose { x: 40.0, y: -3.0, scale: 2.5, angle: 0.7, mirrored: outer_mirrored };
            let inner = Pose { x: 11.0, y: 6.0, scale: 0.8, angle: -0.3, mirrored: inner_mirrored };
            let composed = out_of(&outer, (9, 21), &inner);
            let [x, y] = inner.grid_to_image([3.0, -2.0]);
            let expected = outer.grid_to_image([x - 10.0, y - 4.0]);
            assert_abs_diff_eq!(
                composed.grid_to_image([3.0, -2.0])[..],
                expected[..],
                epsilon = 1e-12
            );
            let back = into(&outer, (9, 21), &composed).grid_to_image([3.0, -2.0]);
            assert_abs_diff_eq!(back[..], [x, y][..], epsilon = 1e-12);
        }
    }
}
