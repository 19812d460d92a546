use levelset_dct::{Error, signed_distance, signed_distance_into, signed_distance_with_spacing};
use ndarray::{Array2, ArrayD, Axis, Dimension, IxDyn, array, s};
use proptest::prelude::*;

use crate::{largest_difference, noise, noise_array, seeded, with_threads};

/// The definition, one axis at a time, trying every pixel of each line.
fn textbook(mask: &ArrayD<bool>, spacing: &[f64]) -> ArrayD<f64> {
    let to_kind = |kind: bool| {
        let mut squares = mask.mapv(|pixel| if pixel == kind { 0.0 } else { f64::INFINITY });
        for (axis, step) in spacing.iter().enumerate() {
            for mut line in squares.lanes_mut(Axis(axis)) {
                let before = line.to_vec();
                for (i, value) in line.iter_mut().enumerate() {
                    let totals = before
                        .iter()
                        .enumerate()
                        .map(|(j, cost)| cost + ((i as f64 - j as f64) * step).powi(2));
                    *value = totals.fold(f64::INFINITY, f64::min);
                }
            }
        }
        squares.mapv(f64::sqrt)
    };
    let half = spacing.iter().copied().fold(f64::INFINITY, f64::min) / 2.0;
    (to_kind(false) - to_kind(true)).mapv(|distance| distance - half.copysign(distance))
}

/// Waves with specks: from long runs to pure noise, and from nearly empty to nearly full.
fn random_mask(shape: &[usize], seed: u64) -> ArrayD<bool> {
    let (level, specks) = (3.0 * noise(seed, 0) - 1.5, noise(seed, 1).powi(8));
    let noise_at = noise_array(shape, seed);
    let mut mask = ArrayD::from_shape_fn(shape, |index: IxDyn| {
        let waves = index
            .slice()
            .iter()
            .enumerate()
            .map(|(axis, &at)| (at as f64 * 0.2 * noise(seed, 2 + axis)).sin());
        (waves.sum::<f64>() > level) ^ (noise_at[&index] < specks)
    });
    let pixels = mask.as_slice_mut().unwrap();
    let flipped = seed as usize % pixels.len();
    pixels[flipped] = !pixels[(flipped + 1) % pixels.len()];
    mask
}

fn shapes() -> impl Strategy<Value = Vec<usize>> {
    prop_oneof![
        (2..200usize).prop_map(|length| vec![length]),
        (1..40usize, 2..300usize).prop_map(|(rows, columns)| vec![rows, columns]),
        (2..100usize, 1..100usize).prop_map(|(rows, columns)| vec![rows, columns]),
        (2..8usize, 1..80usize, 1..50usize)
            .prop_map(|(slices, rows, columns)| vec![slices, rows, columns]),
        proptest::collection::vec(2..6usize, 4),
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn agrees_with_the_definition(shape in shapes(), seed: u64, equal: bool) {
        let mask = random_mask(&shape, seed);
        let spacing: Vec<f64> = (0..shape.len()).map(|axis| if equal { 1.0 } else { 0.2 + 3.0 * noise(seed, 9 + axis) }).collect();
        let expected = textbook(&mask, &spacing);
        let double: ArrayD<f64> = signed_distance_with_spacing(mask.view(), &spacing).unwrap();
        let single: ArrayD<f32> = signed_distance_with_spacing(mask.view(), &spacing).unwrap();
        prop_assert!(largest_difference(&double, &expected) < 1e-11);
        prop_assert!(largest_difference(&single, &expected) < 3e-4);
    }
}

#[test]
fn is_half_a_pixel_either_side_of_the_contour() {
    let mask = array![[false, false, true, true, true, false, false]];
    assert_eq!(
        signed_distance::<f64, _>(mask.view()).unwrap(),
        array![[-1.5, -0.5, 0.5, 1.5, 0.5, -0.5, -1.5]]
    );
}

#[test]
fn stays_accurate_where_squares_pass_single_precision() {
    let mask =
        Array2::from_shape_fn((40, 30_000), |(row, column)| column < 100 && column == 2 * row + 7);
    let (single, double) = (
        signed_distance::<f32, _>(mask.view()).unwrap(),
        signed_distance::<f64, _>(mask.view()).unwrap(),
    );
    assert!(single.iter().zip(&double).all(|(&a, b)| (f64::from(a) / b - 1.0).abs() < 1e-6));
}

#[test]
fn any_memory_order_gives_the_same() {
    let mask: Array2<bool> = random_mask(&[50, 70], 3).into_dimensionality().unwrap();
    for view in [mask.t(), mask.slice(s![..;-1, ..]), mask.slice(s![..;2, ..;-3])] {
        let expected: Array2<f32> = signed_distance(view.as_standard_layout().view()).unwrap();
        let mut transposed = Array2::<f32>::zeros((view.ncols(), view.nrows()));
        signed_distance_into(view, &[1.0, 1.0], transposed.view_mut().reversed_axes()).unwrap();
        assert_eq!(transposed.t(), expected);
    }
}

#[test]
fn threads_change_nothing() {
    for shape in [&[600, 701][..], &[70, 65, 81]] {
        let mask = random_mask(shape, 5);
        let run = || signed_distance::<f32, _>(mask.view()).unwrap();
        assert_eq!(with_threads(1, run), with_threads(3, run));
    }
}

#[test]
fn refuses_masks_without_a_contour_and_bad_spacings() {
    let of = |mask: Array2<bool>| signed_distance::<f32, _>(mask.view()).unwrap_err();
    assert_eq!(of(Array2::from_elem((3, 3), false)), Error::EmptyMask);
    assert_eq!(of(Array2::from_elem((3, 3), true)), Error::FullMask);
    assert_eq!(of(Array2::from_elem((0, 0), true)), Error::NoPixels { shape: vec![0, 0] });
    let mask = array![[true, false]];
    for spacing in [
        &[1.0][..],
        &[1.0, 0.0],
        &[-1.0, 1.0],
        &[f64::NAN, 1.0],
        &[1.0, f64::INFINITY],
        &[1e-20, 1.0],
    ] {
        assert!(
            signed_distance_with_spacing::<f32, _>(mask.view(), spacing).is_err(),
            "{spacing:?}"
        );
    }
}
