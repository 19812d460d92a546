use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use levelset_dct::contours;
use ndarray::{Array2, Ix2, array};
use proptest::prelude::*;

use crate::{noise_array, seeded};

/// Positive for a polygon that runs clockwise with y down.
fn area(polygon: &[[f64; 2]]) -> f64 {
    polygon
        .iter()
        .zip(polygon.iter().cycle().skip(1))
        .map(|(a, b)| (a[0] * b[1] - a[1] * b[0]) / 2.0)
        .sum()
}

#[test]
fn a_ring_gives_two_circles_under_unequal_spacing() {
    let radius = |[x, y]: [f64; 2]| (x - 20.3).hypot(y - 19.6);
    let level_set = Array2::from_shape_fn((80, 40), |(row, column)| {
        4.0 - (radius([column as f64, 0.5 * row as f64]) - 12.0).abs()
    });
    let found = contours(level_set.view(), [0.5, 1.0]).unwrap();
    assert_eq!(found.len(), 2);
    for (polygon, (exact, sign)) in found.iter().zip([(16.0, 1.0), (8.0, -1.0)]) {
        assert!(polygon.iter().all(|&point| (radius(point) - exact).abs() < 0.02));
        assert_abs_diff_eq!(area(polygon), sign * PI * exact * exact, epsilon = 1.0);
    }
}

#[test]
fn a_saddle_joins_the_stronger_diagonal() {
    assert_eq!(contours(array![[3.0, -1.0], [-1.0, 3.0]].view(), [1.0; 2]).unwrap().len(), 1);
    assert_eq!(contours(array![[1.0, -3.0], [-3.0, 1.0]].view(), [1.0; 2]).unwrap().len(), 2);
    assert!(contours(array![[f32::NAN]].view(), [1.0; 2]).is_err());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn polygons_hold_exactly_the_positive_pixels(rows in 1..12usize, columns in 1..12usize, seed: u64) {
        let level_set = noise_array(&[rows, columns], seed).into_dimensionality::<Ix2>().unwrap() - 0.5;
        let polygons = contours(level_set.view(), [1.0; 2]).unwrap();
        for ((row, column), &value) in level_set.indexed_iter() {
            let (x, y) = (column as f64, row as f64);
            let sides = polygons.iter().flat_map(|polygon| polygon.iter().zip(polygon.iter().cycle().skip(1)));
            let to_the_right = sides.filter(|(a, b)| (a[1] > y) != (b[1] > y) && a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) > x);
            prop_assert_eq!(to_the_right.count() % 2 == 1, value > 0.0);
        }
    }
}
