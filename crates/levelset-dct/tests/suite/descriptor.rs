use approx::assert_abs_diff_eq;
use levelset_dct::{
    Border, Descriptor, Error, Frame, FrameOptions, Pose, grid_to_image, grid_to_mask,
    image_to_grid,
};
use ndarray::{Array2, array};

use crate::largest_difference;

/// A ring with a detached bar, so with a hole, two parts and no symmetry, drawn under `pose`.
fn ring_and_bar(pose: &Pose, shape: (usize, usize)) -> Array2<bool> {
    Array2::from_shape_fn(shape, |(row, column)| {
        let [x, y] = pose.image_to_grid([column as f64, row as f64]);
        (7.0..18.0).contains(&x.hypot(y))
            || ((24.0..32.0).contains(&x) && (-4.0..20.0).contains(&y))
    })
}

fn overlap(a: &Array2<bool>, b: &Array2<bool>) -> f64 {
    let count = |mask: Array2<bool>| mask.iter().filter(|&&pixel| pixel).count() as f64;
    count(a & b) / count(a | b)
}

fn descriptor() -> Descriptor {
    Descriptor::new(Frame::new([80, 96], 19.0, [30, 35], Some(4.0))).unwrap()
}

#[test]
fn a_pose_turns_x_towards_y_after_mirroring() {
    let pose =
        Pose { x: 10.0, y: 20.0, scale: 2.0, angle: std::f64::consts::FRAC_PI_2, mirrored: true };
    assert_abs_diff_eq!(pose.grid_to_image([1.0, 3.0])[..], [4.0, 18.0][..], epsilon = 1e-12);
    assert_abs_diff_eq!(pose.image_to_grid([4.0, 18.0])[..], [1.0, 3.0][..], epsilon = 1e-12);
}

#[test]
fn the_pose_of_a_rectangle_is_its_centre_and_radius() {
    let mask = Array2::from_shape_fn((50, 90), |(row, column)| {
        (10..40).contains(&row) && (30..70).contains(&column)
    });
    let pose = Pose::of_mask(mask.view(), 2.0).unwrap();
    assert_abs_diff_eq!(
        [pose.x, pose.y, pose.scale][..],
        [49.5, 24.5, 25.0 / 12.0_f64.sqrt()][..],
        epsilon = 1e-9
    );
}

#[test]
fn a_disc_has_its_true_distance_at_any_size() {
    let descriptor = Descriptor::new(Frame::new([80, 80], 19.0, [30, 30], None)).unwrap();
    // A pixel's staircase is itself a quarter of a pixel from the circle.
    for (radius, tolerance) in [(12.0, 0.45), (30.0, 0.25), (170.0, 0.15), (900.0, 0.15)] {
        let side = (2.5 * radius) as usize;
        let mask = Array2::from_shape_fn((side, side), |(y, x)| {
            (x as f64 - 1.2 * radius).hypot(y as f64 - 1.3 * radius) < radius
        });
        let level_set = descriptor.describe(mask.view()).unwrap().level_set;
        let errors = level_set.indexed_iter().filter_map(|((y, x), &found)| {
            let exact = 19.0 * 2.0_f64.sqrt() - (x as f64 - 39.5).hypot(y as f64 - 39.5);
            (exact.abs() < 4.0).then(|| (f64::from(found) - exact).powi(2))
        });
        let error = ndarray::Array1::from_iter(errors).mean().unwrap().sqrt();
        assert!(error < tolerance, "radius {radius}: {error}");
    }
}

#[test]
fn place_and_size_change_only_the_pose() {
    let descriptor = descriptor();
    let reference = descriptor
        .describe(ring_and_bar(&Pose::new(150.0, 150.0, 4.0), (300, 300)).view())
        .unwrap();
    for (pose, shape) in
        [(Pose::new(30.3, 41.0, 1.3), (80, 90)), (Pose::new(700.0, 500.0, 17.0), (900, 1400))]
    {
        let mask = ring_and_bar(&pose, shape);
        let found = descriptor.describe(mask.view()).unwrap();
        let change = (&found.coefficients - &reference.coefficients).pow2().sum().sqrt();
        let cells = change / (80.0_f32 * 96.0).sqrt();
        assert!(cells < 0.25 / pose.scale.min(3.0) as f32, "{cells} cells at scale {}", pose.scale);
        assert!(
            overlap(
                &descriptor.mask(found.coefficients.view(), &found.pose, shape).unwrap(),
                &mask
            ) > 0.96
        );
    }
}

#[test]
fn a_given_pose_undoes_turning_and_mirroring() {
    let (upright, turned) = (
        Pose::new(150.0, 150.0, 3.0),
        Pose { x: 170.0, y: 160.0, scale: 4.0, angle: 2.0, mirrored: true },
    );
    let [a, b] = [upright, turned].map(|pose| {
        descriptor().describe_at(ring_and_bar(&pose, (330, 330)).view(), &pose).unwrap()
    });
    assert!(largest_difference(&a.level_set, &b.level_set) < 0.6);
    let drawn = grid_to_mask(a.level_set.view(), &turned, (330, 330)).unwrap();
    assert!(overlap(&drawn, &ring_and_bar(&turned, (330, 330))) > 0.97);
}

#[test]
fn thin_shapes_get_a_finer_grid() {
    let ring = |inner: f64| {
        Array2::from_shape_fn((240, 240), |(y, x)| {
            (inner..110.0).contains(&(x as f64 - 120.0).hypot(y as f64 - 120.0))
        })
    };
    let (thick, thin, options) = (ring(50.0), ring(100.0), FrameOptions::default());
    assert_eq!(options.radius_for(&[thick.view()]), options.radius);
    let descriptor = Descriptor::new(Frame::for_masks(&[thin.view()], &options).unwrap()).unwrap();
    let found = descriptor.describe(thin.view()).unwrap();
    assert_abs_diff_eq!(10.0 / found.pose.scale, options.thickness, epsilon = 0.1);
    assert!(
        overlap(
            &descriptor.mask(found.coefficients.view(), &found.pose, thin.dim()).unwrap(),
            &thin
        ) > 0.9
    );
}

#[test]
fn a_chosen_frame_clips_nothing() {
    let bar = Array2::from_shape_fn((40, 200), |(row, _)| (5..35).contains(&row));
    let mut speck = Array2::from_shape_fn((600, 60), |(row, column)| row < 40 && column < 40);
    speck[[599, 20]] = true;
    let frame = Frame::for_masks(&[bar.view()], &FrameOptions::default()).unwrap();
    assert_eq!((frame.shape(), frame.radius), ((24, 80), 19.0));
    let level_set = Descriptor::new(frame).unwrap().describe(bar.view()).unwrap().level_set;
    assert!(
        [level_set.row(0), level_set.column(0), level_set.column(79)]
            .iter()
            .flatten()
            .all(|&value| value < -3.0)
    );

    let frame = Frame::for_masks(&[bar.view(), speck.view()], &FrameOptions::default()).unwrap();
    let farthest = Pose::of_mask(speck.view(), frame.radius).unwrap().image_to_grid([20.0, 599.5]);
    assert_eq!(frame.rows, 256);
    assert_abs_diff_eq!(farthest[1], 123.0, epsilon = 1e-6);
}

#[test]
fn warps_reproduce_a_ramp() {
    let ramp = |[x, y]: [f64; 2]| (0.3 * x - 0.2 * y) as f32;
    let image = Array2::from_shape_fn((400, 500), |(y, x)| ramp([x as f64, y as f64]));
    for scale in [0.4, 1.7, 5.2] {
        let pose = Pose { x: 240.0, y: 190.0, scale, angle: 0.7, mirrored: true };
        let mut grid = Array2::zeros((31, 40));
        image_to_grid(image.view(), &pose, Border::Nearest, grid.view_mut()).unwrap();
        let exact = Array2::from_shape_fn((31, 40), |(y, x)| {
            ramp(pose.grid_to_image([x as f64 - 19.5, y as f64 - 15.0]))
        });
        assert!(largest_difference(&grid, &exact) < 1e-3);
        let mut back = Array2::zeros((400, 500));
        grid_to_image(grid.view(), &pose, Border::Constant(-7.0), back.view_mut()).unwrap();
        assert_abs_diff_eq!(back[[192, 237]], image[[192, 237]], epsilon = 1e-3);
        assert_eq!(back[[0, 0]], -7.0);
    }
}

#[test]
fn shrinking_averages_fine_stripes_and_borders_continue_the_image() {
    let stripes = Array2::from_shape_fn((200, 200), |(_, x)| (x % 2) as f32);
    let mut grid = Array2::zeros((10, 10));
    image_to_grid(stripes.view(), &Pose::new(100.0, 100.0, 8.0), Border::Nearest, grid.view_mut())
        .unwrap();
    assert!(grid.iter().all(|&value| value == 0.5));
    for (x, border, expected) in [
        (-50.0, Border::Nearest, 0.0),
        (900.0, Border::Nearest, 1.0),
        (1e30, Border::Constant(3.0), 3.0),
    ] {
        image_to_grid(stripes.view(), &Pose::new(x, 100.0, 1.0), border, grid.view_mut()).unwrap();
        assert!(grid.iter().all(|&value| value == expected), "{x}");
    }
}

#[test]
fn bad_masks_poses_and_frames_are_named() {
    let (good, empty) = (array![[true, false]], array![[false, false]]);
    let options = FrameOptions::default();
    let cause = Box::new(Error::EmptyMask);
    assert_eq!(
        Frame::for_masks(&[good.view(), empty.view()], &options),
        Err(Error::InMask { index: 1, cause })
    );
    assert_eq!(Frame::for_masks(&[], &options), Err(Error::NoShapes));
    assert_eq!(descriptor().describe(array![[true]].view()), Err(Error::FullMask));
    assert_eq!(
        descriptor().describe_at(good.view(), &Pose::new(500.0, 0.0, 1.0)),
        Err(Error::OffGrid)
    );
    assert!(matches!(
        descriptor().describe_at(good.view(), &Pose::new(0.0, 0.0, f64::NAN)),
        Err(Error::OutOfRange { .. })
    ));
    assert!(matches!(
        Descriptor::new(Frame::new([8, 8], 2.0, [9, 8], None)),
        Err(Error::Harmonics { .. })
    ));
}

#[cfg(feature = "serde")]
#[test]
fn a_stored_descriptor_is_checked_on_loading() {
    let loaded: Descriptor =
        postcard::from_bytes(&postcard::to_stdvec(&descriptor()).unwrap()).unwrap();
    assert_eq!(loaded.frame(), descriptor().frame());
    let huge = postcard::to_stdvec(&Frame::new([1 << 40, 8], 2.0, [4, 4], None)).unwrap();
    assert!(postcard::from_bytes::<Descriptor>(&huge).is_err());
}
