use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::{Error, ErrorKind};

const WIDE: &str = "name,x0,y0,x1,y1,x2,y2\na,1.5,2,3,-4,,\nb,7,8,NA,NA,11,12.25\n";
const LONG: &str =
    "name,landmark,x,y\na,0,1.5,2\na,1,3,-4\na,2,,\nb,0,7,8\nb,1,NA,NA\nb,2,11,12.25\n";
const TPS: &str = "LM=3\n1.5 2\n3 -4\nnan nan\nID=a\nLM=3\n7 8\n-1 -1\n11 12.25\nID=b\n";
const PTS: &str = "version: 1\nn_points: 2\n{\n1 1\n3.5 4\n}\n";
const BOTH: [&str; 2] =
    ["a [1.5, 2.0, 3.0, -4.0, NaN, NaN]", "b [7.0, 8.0, NaN, NaN, 11.0, 12.25]"];

/// Each sample as its name and coordinates, or as its error.
fn shown(file: &LandmarkFile) -> Vec<String> {
    let show = |sample: &Sample| format!("{} {:?}", sample.name, sample.points.flatten().to_vec());
    file.samples.iter().map(|sample| sample.as_ref().map_or_else(Error::to_string, show)).collect()
}

fn read(text: &str, name: &str) -> Vec<String> {
    LandmarkFile::parse(text, name)
        .map_or_else(|error| vec![error.to_string()], |file| shown(&file))
}

#[test]
fn every_layout_gives_the_same_samples_with_any_line_ending() {
    for (text, name) in [(WIDE, "f.csv"), (LONG, "f.csv"), (TPS, "f.TPS")] {
        for ending in ["\n", "\r\n", "\r", "\n\n"] {
            assert_eq!(
                read(text.replace('\n', ending).trim_end(), name),
                BOTH,
                "{name} {ending:?}"
            );
        }
    }
}

#[test]
fn wide_tables_as_people_head_them() {
    for text in [
        "Title\n\nID;X1;Y1;X2;Y2;X3;Y3\na;1,5;2;3;-4;;\nb;7;8;NA;NA;11;12,25\n",
        "x_0,x_1,x_10,y_10,y_1,y_0,sex,name\n1.5,3,,,-4,2,f,a\n7,,11,12.25,9,8,m,b\n",
        "\"\",nose_x,nose_y,ear.X,ear.Y,lm3x,lm3y\na,1.5,2,3,-4,,\nb,7,8,,,11,12.25\n",
        "name,x10,y10,x2,y2,x1,y1\na,,,3,-4,1.5,2\nb,11,12.25,,,7,8\n",
    ] {
        assert_eq!(read(text, "f.csv"), BOTH, "{text}");
    }
    assert_eq!(read("x1,y1\n1,2\n3,4\n", "f.csv"), ["f-1 [1.0, 2.0]", "f-2 [3.0, 4.0]"]);
    assert!(
        LandmarkFile::parse("name,year,x0,y0\na,2020,1,2", "f.csv").unwrap().notes[0]
            .ends_with(": year")
    );
}

#[test]
fn long_tables_shuffled_or_with_rows_left_out() {
    for text in [
        "x,y,coord_id,specimen_id,note\n3,-4,2,a,\n11,12.25,10,b,\n1.5,2,1,a,\n7,8,1,b,\n",
        "fish,point,x,y\na,LM2,3,-4\na,LM1,1.5,2\nb,LM10,11,12.25\nb,LM1,7,8\n",
        "name,bodypart,x,y\na,nose,1.5,2\na,ear,3,-4\nb,tail,11,12.25\nb,nose,7,8\n",
        "name,x,y\na,1.5,2\na,3,-4\na,,\nb,7,8\nb,,\nb,11,12.25\n",
    ] {
        assert_eq!(read(text, "f.csv"), BOTH, "{text}");
    }
    assert_eq!(read("x,y\n1,2\n3,4\n", "one.csv"), ["one [1.0, 2.0, 3.0, 4.0]"]);
}

#[test]
fn faults_in_tables_name_the_cause_and_spare_the_other_samples() {
    assert_eq!(
        read(&WIDE.replace("1.5", "1.5mm"), "f.csv"),
        ["f.csv: line 2: \"1.5mm\" in column x0 has a unit, which belongs in the header", BOTH[1]]
    );
    assert_eq!(
        read(&LONG.replace("b,2", "b,0"), "f.csv"),
        [BOTH[0], "f.csv: line 7: b has the landmark 0 twice"]
    );
    let with_total = read(&format!("{LONG}Total,6,1,1"), "f.csv");
    assert_eq!(with_total, [BOTH[0], BOTH[1], "f.csv: line 8: \"6\" is not a landmark"]);
    for (text, cause) in [
        ("name,x0,y0,x1\na,1,2,3", "x1 lacks its other"),
        ("name,x0,y0,X0\na,1,2,3", "X0 twice"),
        ("name,x0,y0,z0\na,1,2,3", "in 3D"),
        ("name,x,y,z\na,1,2,3", "in 3D"),
        ("a,b,x,y\n1,2,3,4", "call the column"),
        ("1,2,3,4\n5,6,7,8", "no landmarks found"),
    ] {
        assert!(read(text, "f.csv")[0].contains(cause), "{text}");
    }
}

#[test]
fn pts_keeps_its_numbers_and_checks_its_count() {
    for text in [PTS, PTS.trim_end(), &PTS.replace('\n', "\r\n"), &PTS.replace("3.5 4", " 3,5\t4 ")]
    {
        assert_eq!(read(text, "face.1.pts"), ["face.1 [1.0, 1.0, 3.5, 4.0]"]);
    }
    assert_eq!(
        read(&PTS.replace(": 2", ": 3"), "f.pts"),
        ["f.pts: line 2: n_points is 3, but 2 points follow"]
    );
    assert_eq!(
        read(&PTS.replace(": 2", ": 1"), "f.pts"),
        ["f.pts: line 2: n_points is 1, but 2 points follow"]
    );
    assert_eq!(
        read(&PTS.replace("3.5", "x"), "f.pts"),
        ["f.pts: line 5: \"x\" is not a finite number"]
    );
    assert!(read(&PTS.replace('}', ""), "f.pts")[0].contains("cut short"));
    assert!(read(&PTS.repeat(2), "f.pts")[0].contains("line 7: there is text after"));
}

#[test]
fn tps_curves_are_left_out_and_scales_are_optional() {
    let text = "lm=2\n1,500 2,25\n1,500 2,25\nCURVES=1\nPOINTS=2\n5 5\n6 6\nID=Smith, J. 1.2\nSCALE=0,5\n\
                LM=2\n1 2\n3 4\nIMAGE=C:\\scans\\w.1.jpg\nSCALE=\nLM=2\n1 2\n3 4\nCOMMENT=LM=9\n";
    let file = LandmarkFile::parse(text, "f.tps").unwrap();
    assert_eq!(
        shown(&file),
        [
            "Smith, J. 1.2 [1.5, 2.25, 1.5, 2.25]",
            "w.1 [1.0, 2.0, 3.0, 4.0]",
            "f-3 [1.0, 2.0, 3.0, 4.0]"
        ]
    );
    assert!(file.samples.iter().flatten().map(|sample| sample.scale).eq([Some(0.5), None, None]));
    assert_eq!(
        file.notes,
        [
            "2 curve points are not landmarks, and were left out",
            "2 of 3 specimens have no SCALE, and so no size"
        ]
    );
}

#[test]
fn tps_tells_missing_from_negative() {
    let file = LandmarkFile::parse(
        "LM=2\n-1.000 -1.000\n4 -2\nSCALE=1\nLM=2\n-1 -1\n-3 -2\nSCALE=1",
        "f.tps",
    )
    .unwrap();
    assert_eq!(shown(&file), ["f-1 [NaN, NaN, 4.0, -2.0]", "f-2 [-1.0, -1.0, -3.0, -2.0]"]);
    assert!(
        file.notes[0].starts_with("-1 -1 was read as a place") && file.notes[0].ends_with(": f-2")
    );
}

#[test]
fn a_bad_tps_specimen_spares_the_others() {
    assert_eq!(
        read(&TPS.replace("3 -4\n", ""), "f.tps"),
        ["f.tps: line 1: LM is 3, but 2 points follow for a", BOTH[1]]
    );
    assert_eq!(
        read(&TPS.replace("7 8", "7 8\n9 9"), "f.tps"),
        [BOTH[0], "f.tps: line 10: \"11 12.25\" is beyond the stated number of points"]
    );
    assert!(read("LM3=1\n1 2 3", "f.tps")[0].contains("in 3D"));
    assert!(read("", "f.tps")[0].contains("no specimen"));
}

#[test]
fn huge_counts_are_refused() {
    let header: String = (0..10_001).map(|i| format!(",x{i},y{i}")).collect();
    let sparse: String = (0..9000).map(|i| format!("s{i},{i},1,2\ns{i},0,1,2\n")).collect();
    for (text, name) in [
        ("n_points: 4000000000\n{\n".to_owned(), "f.pts"),
        ("LM=4000000000\n1 2\n".to_owned(), "f.tps"),
        (format!("name{header}\na{}", ",1".repeat(20_002)), "f.csv"),
        (format!("name,landmark,x,y\n{sparse}"), "f.csv"),
    ] {
        let error = LandmarkFile::parse(&text, name)
            .and_then(|mut file| file.samples.remove(0))
            .unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::TooLarge { .. }), "{error}");
    }
}

#[test]
fn every_format_survives_a_round_trip() {
    let folder = tempfile::tempdir().unwrap();
    let points = ndarray::array![[1.0, -2.5e-7], [f64::NAN, f64::NAN], [1.234, 4e9]];
    let sample = Sample { scale: Some(0.25), ..Sample::new("=a, b", points) };
    for (format, name) in [
        (Format::Wide, "w.csv"),
        (Format::Long, "l.csv"),
        (Format::Pts, "=a, b.pts"),
        (Format::Tps, "t.tps"),
    ] {
        let path = folder.path().join(name);
        let mut writer = LandmarkWriter::create(&path, format, 3).unwrap();
        writer.write(&sample).unwrap();
        assert!(writer.write(&Sample::new("short", Array2::zeros((2, 2)))).is_err());
        writer.finish().unwrap();
        let file = LandmarkFile::read(&path).unwrap();
        assert_eq!(
            (file.format, shown(&file)),
            (format, vec!["=a, b [1.0, -2.5e-7, NaN, NaN, 1.234, 4000000000.0]".to_owned()])
        );
        assert_eq!(file.samples[0].as_ref().unwrap().scale.is_some(), format == Format::Tps);
    }
}

proptest! {
    #![proptest_config(Config { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn mangled_files_give_an_error_or_whole_points(
        (text, name) in prop::sample::select(vec![(WIDE, "f.csv"), (LONG, "f.csv"), (TPS, "f.tps"), (PTS, "f.pts")]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, "[-,;=:{}\"\n\r\t .0-9xyzé]{0,3}|LM=|POINTS=9|SCALE=|inf|1e999|99999999999999999999"), 1..6),
    ) {
        let mut text: Vec<char> = text.chars().collect();
        for (place, removed, inserted) in edits {
            let start = place.index(text.len() + 1);
            text.splice(start..(start + removed).min(text.len()), inserted.chars());
        }
        let samples = LandmarkFile::parse(&String::from_iter(text), name).map_or(Vec::new(), |file| file.samples);
        for sample in samples.iter().flatten() {
            let is_whole = |point: ndarray::ArrayView1<f64>| point.iter().all(|v| v.is_finite()) || point.iter().all(|v| v.is_nan());
            prop_assert!(!sample.name.is_empty() && sample.points.outer_iter().all(is_whole));
        }
    }
}
