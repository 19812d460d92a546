use std::f64::consts::PI;

use levelset_dct::{Dct, Dct2, Error, Scratch};
use ndarray::{Array2, ArrayD, Axis, array, s};
use proptest::prelude::*;

use crate::{largest_difference, noise, noise_array, seeded, with_threads};

/// The defining sums along each axis, from `values` to an array of size `target`.
fn textbook(values: &ArrayD<f64>, target: &[usize], forward: bool) -> ArrayD<f64> {
    let mut from = values.clone();
    for (axis, &size) in target.iter().enumerate() {
        let mut shape = from.shape().to_vec();
        let length = if forward { shape[axis] } else { size } as f64;
        let weights = Array2::from_shape_fn((size, shape[axis]), |(i, j)| {
            let (harmonic, pixel) = if forward { (i, j) } else { (j, i) };
            (if harmonic == 0 { 1.0 } else { 2.0 } / length).sqrt()
                * (PI * harmonic as f64 * (pixel as f64 + 0.5) / length).cos()
        });
        shape[axis] = size;
        let mut to = ArrayD::zeros(shape);
        for (line, mut out) in from.lanes(Axis(axis)).into_iter().zip(to.lanes_mut(Axis(axis))) {
            out.assign(&weights.dot(&line));
        }
        from = to;
    }
    from
}

fn check_against_textbook(shape: &[usize], harmonics: &[usize], seed: u64) {
    let (values, coefficients) =
        (noise_array(shape, seed) - 0.5, noise_array(harmonics, seed) - 0.5);
    let (forward, inverse) =
        (textbook(&values, harmonics, true), textbook(&coefficients, shape, false));
    let double = Dct::<f64, _>::new(shape, harmonics).unwrap();
    assert!(largest_difference(&double.forward(values.view()).unwrap(), &forward) < 1e-11);
    assert!(largest_difference(&double.inverse(coefficients.view()).unwrap(), &inverse) < 1e-11);
    let single = Dct::<f32, _>::new(shape, harmonics).unwrap();
    assert!(
        largest_difference(&single.forward(values.mapv(|v| v as f32).view()).unwrap(), &forward)
            < 1e-5
    );
    assert!(
        largest_difference(
            &single.inverse(coefficients.mapv(|v| v as f32).view()).unwrap(),
            &inverse
        ) < 1e-5
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn agrees_with_the_definition(
        shape in prop_oneof![proptest::collection::vec(1..150usize, 1..=2), proptest::collection::vec(1..26usize, 3)],
        seed: u64,
    ) {
        let harmonics: Vec<usize> = shape.iter().enumerate().map(|(axis, &length)| 1 + (length as f64 * noise(seed, axis)) as usize).collect();
        check_against_textbook(&shape, &harmonics, seed);
    }
}

#[test]
fn long_full_and_threaded_transforms_agree_with_the_definition() {
    with_threads(3, || {
        check_against_textbook(&[1000, 20], &[1000, 3], 1);
        check_against_textbook(&[21, 1024], &[21, 900], 2);
        check_against_textbook(&[600, 650], &[35, 35], 3);
        check_against_textbook(&[64, 70, 66], &[9, 25, 12], 4);
    });
}

#[test]
fn matches_stored_values() {
    let coefficients = Dct::new(3, 3).unwrap().forward(array![1.0, 2.0, 3.0].view()).unwrap();
    assert!(
        largest_difference(&coefficients, &array![12.0_f64.sqrt(), -std::f64::consts::SQRT_2, 0.0])
            < 1e-14
    );
}

#[test]
fn round_trips_at_every_small_length_with_one_scratch() {
    let mut scratch = Scratch::default();
    for length in (1..70).rev() {
        let values = noise_array(&[length, 70 - length], 7);
        let plan = Dct::new(values.shape(), values.shape()).unwrap();
        let (mut coefficients, mut back) = (values.clone(), ArrayD::zeros(values.shape()));
        plan.forward_into(values.view(), coefficients.view_mut(), &mut scratch).unwrap();
        plan.inverse_into(coefficients.view(), back.view_mut(), &mut scratch).unwrap();
        assert!(largest_difference(&back, &values) < 1e-13, "length {length}");
    }
}

#[test]
fn any_memory_order_gives_the_same() {
    let values: Array2<f64> = noise_array(&[40, 60], 1).into_dimensionality().unwrap();
    for view in [values.t(), values.slice(s![..;-1, ..]), values.slice(s![..;2, ..;-3])] {
        let plan = Dct2::new(view.dim(), (9, 7)).unwrap();
        let mut transposed = Array2::zeros((7, 9));
        plan.forward_into(view, transposed.view_mut().reversed_axes(), &mut Scratch::default())
            .unwrap();
        assert_eq!(transposed.t(), plan.forward(view.as_standard_layout().view()).unwrap());
    }
}

#[test]
fn refuses_bad_sizes_and_values() {
    assert_eq!(
        Dct2::<f32>::new([4, 5], [4, 6]).unwrap_err(),
        Error::Harmonics { axis: 1, harmonics: 6, length: 5 }
    );
    assert!(matches!(Dct2::<f32>::new([4, 5], [0, 1]), Err(Error::Harmonics { axis: 0, .. })));
    assert!(matches!(Dct2::<f32>::new([0, 5], [0, 1]), Err(Error::NoPixels { .. })));
    let plan = Dct2::new([20, 20], [20, 20]).unwrap();
    assert!(matches!(plan.forward(Array2::zeros((5, 4)).view()), Err(Error::WrongShape { .. })));
    for bad in [f32::NAN, f32::INFINITY] {
        let mut values = Array2::zeros((20, 20));
        values[[13, 7]] = bad;
        assert_eq!(
            plan.forward(values.view()).unwrap_err(),
            Error::NotFinite { index: vec![13, 7] }
        );
        assert_eq!(
            plan.inverse(values.view()).unwrap_err(),
            Error::NotFinite { index: vec![13, 7] }
        );
    }
}
