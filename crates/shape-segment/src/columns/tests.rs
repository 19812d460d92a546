use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Axis};

use super::ColumnKind::*;
use super::*;

const ROWS: usize = 120;

/// A fraction that varies with the row, unrelated to that of another `strand`.
fn scatter(row: usize, strand: f64) -> f64 {
    ((row * row + 1) as f64 * strand.sqrt()).fract()
}

/// Shapes lie on a ring, by `turn`, and along a line, by `stretch`.
fn turn(row: usize) -> f64 {
    row as f64 / ROWS as f64
}

fn stretch(row: usize) -> f64 {
    scatter(row, 2.0)
}

fn placement(row: usize) -> Placement {
    Placement::upright(
        100.0 + 300.0 * scatter(row, 3.0),
        100.0 + 300.0 * scatter(row, 5.0),
        20.0 + 40.0 * scatter(row, 7.0),
    )
}

fn column(value: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..ROWS).map(value).collect()
}

fn fit(parameters: &Parameters) -> Result<(Codec, Array2<f64>), ParameterError> {
    let shapes = Array2::from_shape_fn((ROWS, 3), |(row, axis)| {
        [(TAU * turn(row)).sin(), (TAU * turn(row)).cos(), 2.0 * stretch(row)][axis]
    });
    Codec::fit(parameters, &Vec::from_iter((0..ROWS).map(placement)), shapes.view())
}

fn of_every_kind() -> Vec<(&'static str, ColumnKind, Vec<f64>)> {
    let size = |row| placement(row).radius * (2.0 + stretch(row));
    vec![
        ("millimetres", Number, column(|row| 355.0 * stretch(row))),
        ("metres", Number, column(|row| 1e-3 * stretch(row))),
        ("legs", Constant, column(|_| 4.0)),
        ("a", Degrees, column(|row| 360.0 * turn(row))),
        ("b", Radians, column(|row| TAU * turn(row) - 3.1)),
        ("heading", Degrees, column(|row| (340.0 + 40.0 * stretch(row)) % 360.0)),
        ("knee_angle", Number, column(|row| 90.0 * stretch(row))),
        ("span", Length, column(size)),
        ("cover", Area, column(|row| size(row).powi(2))),
        ("tip_x", ImageX, column(|row| placement(row).x + 0.5 * size(row))),
        ("tip_y", ImageY, column(|row| placement(row).y - 0.2 * size(row))),
    ]
}

#[test]
fn kinds_are_chosen_from_the_data_and_rows_decode_to_themselves() {
    let columns = of_every_kind();
    let table = columns.iter().fold(Parameters::new(), |table, (name, _, values)| {
        table.with_numbers(name, values.clone())
    });
    let (codec, matrix) = fit(&table).unwrap();
    for (found, (name, kind, _)) in codec.columns().iter().zip(&columns) {
        assert_eq!(found.kind, *kind, "{name}");
    }
    for row in 0..ROWS {
        let estimates =
            codec.decode(matrix.row(row), Array1::ones(codec.dimensions()).view(), placement(row));
        for (estimate, (name, kind, values)) in estimates.iter().zip(&columns) {
            assert!(kind.distance(estimate.number().unwrap(), values[row]) < 1e-9, "{name}");
        }
    }
}

#[test]
fn units_do_not_swamp_each_other_but_coordinates_keep_their_scale() {
    let table = Parameters::new()
        .with_numbers("p1", column(|row| 1e6 * stretch(row)))
        .with_numbers("p2", column(|row| 1e-6 * stretch(row)))
        .with_numbers("joint0_x", column(stretch))
        .with_numbers("joint1_y", column(|row| 1e-3 * stretch(row)));
    let sd = fit(&table).unwrap().1.std_axis(Axis(0), 0.0);
    assert!((sd[0] / sd[1] - 1.0).abs() < 1e-9 && (sd[2] / sd[3] - 1e3).abs() < 1e-6);
    assert!((sd.pow2().mean().unwrap() - 1.0).abs() < 1e-9);
}

#[test]
fn text_is_a_category_or_left_out_and_blanks_are_nan() {
    let breed = |row: usize| (row > 0).then_some(["arab", "shire"][row % 2]);
    let table = Parameters::new()
        .with_text("breed", (0..ROWS).map(breed))
        .with_text("note", (0..ROWS).map(|row| Some(format!("seen on day {row}"))))
        .with_numbers("class", column(|row| (row % 3) as f64))
        .with_numbers("empty", column(|_| f64::NAN));
    let (codec, matrix) = fit(&table).unwrap();
    assert_eq!(codec.left_out(), ["note", "empty"]);
    assert!(matrix[[0, 0]].is_nan() && codec.columns()[0].blanks == 1);
    let labels = codec.decode(matrix.row(5), Array1::ones(5).view(), placement(5));
    for (estimate, expected) in labels.iter().zip(["shire", "2"]) {
        assert!(
            matches!(estimate, Estimate::Category { label, probability } if label == expected && *probability > 0.999)
        );
    }
}

#[test]
fn an_image_point_turns_with_the_object() {
    let table = Parameters::new()
        .with_numbers("tip_x", column(|row| placement(row).x + placement(row).radius))
        .with_numbers(
            "tip_y",
            column(|row| placement(row).y + placement(row).radius * 0.1 * stretch(row)),
        );
    let (codec, matrix) = fit(&table).unwrap();
    let quarter_turn = Placement { x: 0.0, y: 0.0, radius: 10.0, axes: [[0.0, 1.0], [-1.0, 0.0]] };
    let tip = codec.decode(matrix.row(0), Array1::ones(2).view(), quarter_turn);
    assert!((tip[0].number().unwrap() + stretch(0)).abs() < 1e-9);
    assert!((tip[1].number().unwrap() - 10.0).abs() < 1e-9);
}

#[test]
fn bad_columns_are_refused() {
    let one = |name, value: f64| Parameters::new().with_numbers(name, column(|_| value));
    assert_eq!(fit(&one("Rank", 1.0)), Err(ParameterError::NameTaken("Rank".into())));
    assert!(fit(&one("x", 1.0).with_numbers("scale", column(stretch))).is_ok());
    let clash = one("a", 1.0).with_numbers("a_sd", column(stretch));
    assert_eq!(fit(&clash), Err(ParameterError::NameTaken("a_sd".into())));
    assert!(matches!(fit(&one("a", f64::INFINITY)), Err(ParameterError::Infinite { row: 0, .. })));
    let short = Parameters::new().with_numbers("a", [1.0]);
    assert!(matches!(fit(&short), Err(ParameterError::RowCount { rows: 1, .. })));
}

#[test]
fn a_point_measured_in_a_larger_image_is_recovered_in_that_image() {
    let step = |row: usize| 1 + row % 3;
    let crop = |row| Crop { left: 7 * row, top: 0, step: step(row).try_into().unwrap() };
    let centre = |row| (7 * row) as f64 + (placement(row).x + 0.5) * step(row) as f64 - 0.5;
    let tip = column(|row| centre(row) + stretch(row) * placement(row).radius * step(row) as f64);
    let table =
        Parameters::new().with_numbers("tip", tip).with_crops((0..ROWS).map(crop).collect());
    let (codec, matrix) = fit(&table).unwrap();
    let found =
        codec.decode(matrix.row(5), Array1::ones(1).view(), Placement::upright(3.0, 0.0, 10.0));
    assert!((found[0].number().unwrap() - 3.0 - 10.0 * stretch(5)).abs() < 1e-9);
}
