//! The `landmarks` commands.
//!
//! Each folder of `tests/fixtures` named `landmarks-v*` holds a model of each method, an input, and
//! what `fit` made of it. A release that raises the format version adds its folder:
//!
//! ```text
//! cargo test -p shape-spaces-cli write_landmark_fixtures -- --ignored
//! ```

use std::path::{Path, PathBuf};

use shape_spaces::io::landmarks::{Format, LandmarkFile, LandmarkWriter, Sample};
use shape_spaces::io::{self, Table};
use shape_spaces::ndarray::{Array3, s};
use shape_synth::heads::{Head, observe};

use crate::{Desk, assert_holds, number};

const METHODS: [&str; 3] = ["flat", "paper", "refined"];

/// Four expressions at eleven yaws, in pixels.
fn turning() -> Array3<f64> {
    (observe(&Head::turning(), 0.002, 1) + 2.0) * 100.0
}

/// Names the samples `e0@0`, `e0@1` and so on, eleven to an expression. All but the first have a
/// scale.
fn write(desk: &Desk, name: &str, views: &Array3<f64>) {
    let mut writer =
        LandmarkWriter::create(desk.path(name), Format::of_path(name), views.dim().1).unwrap();
    for (index, view) in views.outer_iter().enumerate() {
        let mut sample = Sample::new(format!("e{}@{}", index / 11, index % 11), view.to_owned());
        sample.scale = (index > 0).then_some(0.5);
        writer.write(&sample).unwrap();
    }
    writer.finish().unwrap();
}

fn samples(desk: &Desk, name: &str) -> Vec<Sample> {
    LandmarkFile::read(desk.path(name)).unwrap().samples.into_iter().map(Result::unwrap).collect()
}

fn trained() -> Desk {
    let desk = Desk::new();
    write(&desk, "heads.csv", &turning());
    assert_holds(&desk.run("landmarks train heads.csv -o model"), &["The view changes"]);
    desk
}

#[test]
fn fit_gives_angles_and_fills_gaps() {
    let (desk, mut gapped) = (trained(), turning());
    gapped.slice_mut(s![.., 15, ..]).fill(f64::NAN);
    write(&desk, "gaps.csv", &gapped);
    desk.run("landmarks fit model gaps.csv -o out");
    let results = desk.table("out/results.csv");
    assert_eq!(
        results.header().join(","),
        "name,shape_1,shape_2,shape_3,yaw,pitch,roll,size,residual,mirrored"
    );
    for (row, (head, fitted)) in
        Head::turning().iter().zip(samples(&desk, "out/fitted.csv")).enumerate()
    {
        assert!((number(&results, row, "yaw") - head.yaw).abs() < 1.0);
        assert!(
            (fitted.points - turning().slice(s![row, .., ..])).iter().all(|miss| miss.abs() < 1.5)
        );
    }
    let aligned = samples(&desk, "out/aligned.csv");
    assert!((&aligned[12].points - &aligned[20].points).iter().all(|miss| miss.abs() < 0.02));
}

#[test]
fn transfer_draws_each_shape_in_its_view() {
    let desk = trained();
    write(&desk, "view.csv", &turning().slice(s![10..11, .., ..]).to_owned());
    desk.run("landmarks transfer model --shapes heads.csv --views view.csv -o moved.tps");
    let smile = &samples(&desk, "moved.tps")[11];
    assert_eq!(smile.name, "e1@0");
    assert!((&smile.points - &turning().slice(s![21, .., ..])).iter().all(|miss| miss.abs() < 3.0));
    write(&desk, "two.csv", &turning().slice(s![..2, .., ..]).to_owned());
    desk.fails(
        "landmarks transfer model --shapes heads.csv --views two.csv -o moved.csv",
        &["44 shapes and 2 views"],
    );
    desk.fails(
        "landmarks transfer model --shapes heads.csv --views view.csv -o heads.csv",
        &["overwrite the input"],
    );
}

#[test]
fn tied_samples_share_their_parameters() {
    let desk = trained();
    assert_holds(
        &desk.run("landmarks train heads.csv --tie --modes 9 -o model"),
        &["specimens", "bears 3 modes, not 9"],
    );
    desk.run("landmarks fit model heads.csv --tie -o out");
    let shape = |row| number(&desk.table("out/results.csv"), row, "shape_1");
    assert!(shape(11) == shape(21) && shape(21) != shape(22));
}

#[test]
fn flat_tps_data_keeps_its_scale_and_names_a_mirror_image() {
    let desk = Desk::new();
    let heads: Vec<_> =
        Head::random(30, 1).into_iter().map(|head| Head { yaw: 0.0, pitch: 0.0, ..head }).collect();
    let mut views = observe(&heads, 0.002, 1) * 100.0;
    views.slice_mut(s![3, .., 0]).mapv_inplace(|x| -x);
    write(&desk, "flat.tps", &views);
    let printed = desk.run("landmarks train flat.tps -o model");
    assert_holds(
        &printed,
        &[
            "the model is flat",
            "1 of 30 specimens have no SCALE",
            "turned to match the rest: e0@3\n",
        ],
    );
    desk.run("landmarks fit model flat.tps -o out");
    let results = desk.table("out/results.csv");
    let cell = |row, column| results.text(row, results.find(&[column]).unwrap());
    assert_eq!(
        [cell(0, "size"), cell(1, "yaw"), cell(2, "mirrored"), cell(3, "mirrored")],
        ["", "", "0", "1"]
    );
    let radius =
        views.slice(s![1, .., ..]).var_axis(shape_spaces::ndarray::Axis(0), 0.0).sum().sqrt();
    assert!((number(&results, 1, "size") / (0.5 * radius) - 1.0).abs() < 0.01);
    assert!(samples(&desk, "out/aligned.tps")[1].scale.is_some());
}

#[test]
fn bad_samples_are_named_and_the_rest_are_written() {
    let desk = trained();
    let scrambled: String = (0..68).map(|i| format!(",{}", i * i % 37)).collect();
    desk.write(
        "in/a.csv",
        format!("{}few,1,2,3,4\nword,one\n=<script>{scrambled}\n", desk.text("heads.csv")),
    );
    desk.write("in/b.pts", "version: 1\nn_points: 4\n{\n0 0\n1 0\n1 1\n0 1\n}");
    desk.write("in/c.tps", "not landmarks");
    desk.write("in/.DS_Store", "stray");
    let named = [
        "few: at least 4 points are needed, not 2",
        "line 47: \"one\"",
        "b.pts: b: ",
        "c.tps: line 1",
        "4 of 49 inputs failed",
    ];
    let printed = desk.exits_with(1, "landmarks fit model in --report -o out");
    assert_holds(&printed, &named);
    assert_holds(&printed, &["in its order: =<script>"]);
    assert_eq!(desk.table("out/fitted.csv").len(), 45);
    assert_holds(&desk.text("out/results.csv"), &["\n'=<script>,"]);
    assert!(
        desk.text("out/report.html").split("<h2>").nth(1).unwrap().starts_with("=&lt;script&gt;")
    );

    let printed = desk.exits_with(1, "landmarks train in -o other");
    assert_holds(&printed, &named);
    assert_holds(&printed, &["left out; check their landmarks: =<script>", "Wrote other"]);
}

#[test]
fn data_that_cannot_train_names_the_cause_and_spares_the_old_model() {
    let desk = trained();
    let model = std::fs::read(desk.path("model")).unwrap();
    write(&desk, "alike.csv", &observe(&[Head::default(); 5], 0.0, 0));
    desk.fails("landmarks train alike.csv -o model", &["all samples are alike"]);
    desk.fails(
        "landmarks train alike.csv --method refined -o model",
        &["no depth", "--method flat"],
    );
    assert_eq!(std::fs::read(desk.path("model")).unwrap(), model);
    desk.write("short", &model[..model.len() / 2]);
    desk.fails("landmarks fit short heads.csv -o out", &["cut short"]);
}

#[test]
fn show_and_evaluate_describe_the_model() {
    let (desk, mut views) = (trained(), observe(&Head::random(110, 1), 0.002, 1));
    assert_holds(&desk.run("show model -o modes.html"), &["refined", "shape_3"]);
    assert_eq!(desk.text("modes.html").matches("<svg").count(), 3 * 3);
    views[[25, 7, 1]] += 0.3;
    write(&desk, "slip.csv", &views);
    assert_holds(
        &desk.run("evaluate slip.csv"),
        &["in 5 folds", "mean shape", "1 of the samples look wrong", "e2@3", "x7,y7"],
    );
}

fn fixtures(version: u16) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/landmarks-v{version}"))
}

#[test]
fn saved_landmark_models_give_the_same_answers() {
    for (folder, method) in (1..=io::FORMAT_VERSION)
        .flat_map(|version| METHODS.map(|method| (fixtures(version), method)))
    {
        let desk = Desk::new();
        desk.write("model", std::fs::read(folder.join(format!("{method}.model"))).unwrap());
        desk.write("input.csv", std::fs::read(folder.join("input.csv")).unwrap());
        desk.run("landmarks fit model input.csv -o out");
        for name in ["results.csv", "fitted.csv"] {
            let (then, now) = (
                Table::read(folder.join(format!("{method}-{name}"))).unwrap(),
                desk.table(&format!("out/{name}")),
            );
            for (row, column) in (0..then.len())
                .flat_map(|row| (1..then.header().len()).map(move |column| (row, column)))
            {
                let [then, now] = [&then, &now]
                    .map(|table| table.number(row, column).unwrap().unwrap_or(f64::MAX));
                assert!((then - now).abs() < 1e-3, "{method} {name}: {then}, now {now}");
            }
        }
    }
}

#[test]
#[ignore = "writes into the source tree"]
fn write_landmark_fixtures() {
    let desk = Desk::new();
    let views = turning().slice(s![.., ..;3, ..]).mapv(|value| (value * 100.0).round() / 100.0);
    let mut input = views.slice(s![..;20, .., ..]).to_owned();
    input.slice_mut(s![1, 4, ..]).fill(f64::NAN);
    write(&desk, "train.csv", &views);
    write(&desk, "input.csv", &input);
    let keep = |from: &str, to: String| {
        io::write_file(
            fixtures(io::FORMAT_VERSION).join(to),
            std::fs::read(desk.path(from)).unwrap(),
        )
        .unwrap();
    };
    keep("input.csv", "input.csv".to_owned());
    for method in METHODS {
        desk.run(&format!("landmarks train train.csv --method {method} --modes 3 -o model"));
        desk.run("landmarks fit model input.csv -o out");
        keep("model", format!("{method}.model"));
        ["results.csv", "fitted.csv"]
            .iter()
            .for_each(|name| keep(&format!("out/{name}"), format!("{method}-{name}")));
    }
}
