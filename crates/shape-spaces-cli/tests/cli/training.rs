use shape_spaces::io;
use shape_spaces::ndarray::{Array2, s};
use shape_synth::cars::{View, cars};

use crate::{Desk, assert_holds, number};

#[test]
fn rows_join_by_name_and_what_does_not_is_listed() {
    let desk = Desk::with_plates(12);
    let clean = desk.text("params.csv");
    desk.run("train masks --params params.csv -o clean.model");
    let (header, rows) = clean.split_once('\n').unwrap();
    let rows = rows
        .lines()
        .rev()
        .map(|row| row.replace(',', ";").replace('.', ",").replacen(';', ".PNG;", 1));
    let rows: Vec<_> = rows.collect();
    desk.write(
        "saved.csv",
        format!(
            "\u{feff}Plates\r\n\r\n{}\r\n{}\r\nspare;1;2;3",
            header.replace(',', ";"),
            rows.join("\r\n")
        ),
    );
    assert_holds(&desk.run("train masks --params saved.csv -o saved.model"), &["spare"]);
    let bytes = |name| std::fs::read(desk.path(name)).unwrap();
    assert!(bytes("clean.model") == bytes("saved.model"));

    desk.write("bad.csv", clean.replace("p3,", "p4,").replace("p5,", "q5,"));
    desk.fails(
        "train masks --params bad.csv -o bad.model",
        &["no row for p3, p5", "more than one row for p4", "q5"],
    );
    assert!(!desk.path("bad.model").exists());
}

#[test]
fn columns_are_taken_as_people_record_them() {
    let desk = Desk::with_plates(40);
    let truth = desk.table("params.csv");
    let mut params = String::from("name,x,scale,side,area\n");
    for row in 0..40 {
        let [left, right, angle] =
            ["left_hole", "right_hole", "disc_angle"].map(|name| number(&truth, row, name));
        let area = desk.mask(&format!("masks/p{row}.png")).mapv(f64::from).sum();
        let millimetres = if row == 7 { String::new() } else { (1000.0 * left).to_string() };
        params += &format!(
            "p{row},{millimetres},{},{},{area}\n",
            right / 1000.0,
            if angle < 0.0 { "left" } else { "=right" }
        );
    }
    desk.write("mixed.csv", &params);
    let printed = desk.run("train masks --params mixed.csv --kind area=area -o model");
    assert_holds(&printed, &["plain number: x [1 blank], scale", "category: side (=right, left)"]);

    let mask = desk.mask("masks/p0.png");
    let doubled =
        Array2::from_shape_fn((2 * mask.nrows(), 2 * mask.ncols()), |(y, x)| mask[[y / 2, x / 2]]);
    io::write_mask(desk.path("doubled.png"), doubled.view()).unwrap();
    desk.run("fit model doubled.png -o out");
    let (found, given) = (desk.table("out/results.csv"), desk.table("mixed.csv"));
    for (name, factor) in [("x", 1.0), ("scale", 1.0), ("area", 4.0)] {
        assert!(
            (number(&found, 0, name) / number(&given, 0, name) / factor - 1.0).abs() < 0.12,
            "{name}"
        );
    }
    assert_eq!(found.text(0, found.find(&["side"]).unwrap()), given.text(0, 3));
    assert!(!desk.text("out/results.csv").contains(",=right"));

    desk.write("mixed.csv", params.replace("scale", "confidence"));
    desk.fails("train masks --params mixed.csv -o model", &["confidence", "rename"]);
}

#[test]
fn masks_of_any_size_and_polarity_train_and_bad_ones_are_named() {
    let desk = Desk::with_plates(6);
    let mask = desk.mask("masks/p0.png");
    let write = |name, mask: Array2<bool>| io::write_mask(desk.path(name), mask.view()).unwrap();
    write("masks/p0.png", !&mask);
    write("masks/cut.png", mask.slice(s![..60, ..]).to_owned());
    write("masks/large.png", Array2::from_shape_fn((1920, 2400), |(y, x)| mask[[y / 20, x / 20]]));
    assert_holds(&desk.run("train masks -o model"), &["dark object on a light background", "p0"]);
    desk.run("fit model masks/large.png -o out");
    assert!(desk.overlap("out/masks/large.png", "masks/large.png") > 0.97);

    for (value, word) in [(false, "empty"), (true, "full")] {
        write("masks/blank.png", Array2::from_elem((9, 9), value));
        desk.fails("train masks -o model", &["blank.png", word]);
    }
    desk.fails("train masks/p1.png -o model", &["at least"]);
}

#[test]
fn photos_pair_with_masks_beside_them_and_scale_to_them() {
    let desk = Desk::with_plates(6);
    for index in 0..6 {
        desk.copy(&format!("masks/p{index}.png"), &format!("both/IMG_{index}_mask.png"));
        let photo = io::read_photo(desk.path(&format!("photos/p{index}.png"))).unwrap();
        let larger = io::resize_photo(photo.view(), 144, 180).unwrap();
        desk.write(&format!("both/IMG_{index}.jpg"), io::encode_jpeg(larger.view()).unwrap());
    }
    desk.run("train both --images both -o model");
    assert_holds(&desk.run("segment model both -o out"), &["6 masks"]);
    io::write_mask(desk.path("both/IMG_0_mask.png"), desk.mask("masks/p0.png").t()).unwrap();
    desk.fails("train both --images both -o model", &["IMG_0.jpg is 180 x 144", "96 x 120"]);
}

#[test]
fn annotations_train_and_fit_with_a_chosen_label() {
    let desk = Desk::new();
    for index in 0..8 {
        let kite = |left: usize| {
            format!(
                r#"{{"label": "kite", "points": [[{}, 5], [{}, {}], [{}, 55], [{left}, 25]]}}"#,
                left + 15,
                left + 30,
                15 + 3 * index,
                left + 15
            )
        };
        let sun = r#"{"label": "sun", "shape_type": "circle", "points": [[90, 9], [95, 9]]}"#;
        desk.write(
            &format!("drawn/k{index}.json"),
            format!(
                r#"{{"imageWidth": 100, "imageHeight": 60, "shapes": [{}, {}, {sun}]}}"#,
                kite(5),
                kite(45)
            ),
        );
    }
    desk.fails("train drawn -o model", &["kite, sun", "--label"]);
    desk.run("train drawn --label kite -o model");
    desk.run("fit model drawn/k3.json --label kite -o out");
    assert!(
        desk.mask("out/masks/k3.png")[[25, 20]] && desk.mask("out/masks/k3.object2.png")[[25, 60]]
    );
}

#[test]
fn solids_pair_with_their_views_and_come_back_in_their_own_coordinates() {
    let desk = Desk::new();
    let cars = cars(8, 1);
    for (index, car) in cars.iter().enumerate() {
        io::write_obj(desk.path(&format!("solids/c{index}.obj")), &car.vertices, &car.triangles)
            .unwrap();
        for (name, view) in [("side", View::Side), ("back", View::Back)] {
            io::write_mask(
                desk.path(&format!("masks/c{index}@{name}.png")),
                car.silhouette(view, 160).view(),
            )
            .unwrap();
        }
    }
    desk.run("train masks --solids solids -o model");
    desk.run("fit model masks/c2@side.png -o out");
    let found = io::read_mesh(desk.path("out/solids/c2@side.obj")).unwrap();
    for axis in 0..3 {
        let farthest =
            |points: &[[f64; 3]]| points.iter().map(|point| point[axis]).fold(f64::MIN, f64::max);
        assert!(
            (farthest(&found.vertices) - farthest(&cars[2].vertices)).abs() < 0.3,
            "axis {axis}"
        );
    }
}

#[test]
fn evaluation_keeps_groups_together_and_names_wrong_samples() {
    let desk = Desk::with_plates(60);
    let bar = Array2::from_shape_fn((96, 96), |(y, x)| y.abs_diff(48) < 40 && x.abs_diff(48) < 6);
    io::write_mask(desk.path("masks/p9.png"), bar.view()).unwrap();
    desk.write("params.csv", desk.text("params.csv").replace("\np20,", "\np20,9"));
    desk.write(
        "groups.csv",
        (0..60).fold("name,batch\n".to_owned(), |text, row| format!("{text}p{row},b{}\n", row % 3)),
    );
    let printed = desk.run("evaluate masks --params params.csv --groups groups.csv");
    assert_holds(
        &printed,
        &[
            "3 groups, held out in 3 folds",
            "p9.png: unlike",
            "p20.png: its shape does not go with its left_hole",
        ],
    );
    let line = printed.lines().find(|line| line.starts_with("disc_angle")).unwrap();
    let errors: Vec<f64> =
        line.split_whitespace().skip(1).map(|word| word.parse().unwrap()).collect();
    assert!(errors[0] < errors[2] / 3.0 && errors[1] < errors[2] / 3.0, "{line}");
}
