use shape_spaces::io;
use shape_spaces::ndarray::{Array2, Array3};
use shape_synth::{PhotoOptions, photo};

use crate::{Desk, assert_holds, number};

fn trained() -> Desk {
    let desk = Desk::with_plates(16);
    desk.run("train masks --params params.csv -o model");
    desk
}

#[test]
fn an_unreadable_photo_is_named_and_the_rest_are_written() {
    let desk = trained();
    desk.write("photos/p3.png", "not a picture");
    desk.fails(
        "segment model photos --boxes boxes.csv -o out",
        &["p3.png", "1 of 16 inputs failed"],
    );
    assert_eq!(desk.path("out/masks").read_dir().unwrap().count(), 15);
    assert!(desk.overlap("out/masks/p4.png", "masks/p4.png") > 0.85);
    let header = desk.table("out/results.csv").header().join(",");
    assert!(
        header.starts_with("name,object,rank,confidence,pose_x,")
            && header.ends_with("disc_angle,disc_angle_sd")
    );
}

#[test]
fn boxes_are_clipped_or_refused_and_several_are_several_objects() {
    let desk = trained();
    desk.run("segment model photos/p0.png --box -20,-20,130,130 -o out");
    desk.run("segment model photos/p0.png --box 0,0,120,96 -o out");
    desk.fails("segment model photos/p0.png --box 500,0,50,50 -o out", &["p0.png", "too little"]);
    desk.fails("segment model photos/p0.png --box 50,50,2,2 -o out", &["p0.png", "box"]);
    desk.write("three.csv", "name,x,y,w,h\np0,0,0,90,90\np0,500,0,9,9\np0,20,5,90,90\n");
    desk.fails("segment model photos/p0.png --boxes three.csv -o out", &["object 2"]);
    assert_holds(&desk.text("out/results.csv"), &["p0,1,1,", "p0,3,1,"]);
    assert!(desk.path("out/masks/p0.object3.png").exists());
}

#[test]
fn a_photo_without_the_object_has_low_confidence() {
    let desk = trained();
    let empty = photo(Array2::from_elem((9, 9), false).view(), &PhotoOptions::default(), 5);
    io::write_photo(desk.path("some/z-clutter.png"), empty.pixels.view()).unwrap();
    io::write_photo(desk.path("some/z-grey.png"), Array3::from_elem((96, 120, 1), 128).view())
        .unwrap();
    desk.copy("photos/p0.png", "some/p0.png");
    desk.write(
        "boxes.csv",
        desk.text("boxes.csv") + "z-clutter,60,40,180,150\nz-grey,20,10,80,70\n",
    );
    desk.run("segment model some --boxes boxes.csv --hypotheses 1 -o out");
    let [real, clutter, grey] =
        [0, 1, 2].map(|row| number(&desk.table("out/results.csv"), row, "confidence"));
    assert!(real > 0.5 && clutter.max(grey) < 0.5, "{real} {clutter} {grey}");
}

#[test]
fn a_large_photo_gives_a_mask_of_its_size() {
    let desk = trained();
    let small = io::read_photo(desk.path("photos/p0.png")).unwrap();
    let large =
        Array3::from_shape_fn((96 * 46, 120 * 46, 1), |(y, x, _)| small[[y / 46, x / 46, 0]]);
    desk.write("large.pgm", [b"P5 5520 4416 255\n", large.as_slice().unwrap()].concat());
    desk.run("segment model large.pgm --box 0,0,5520,4416 --report -o out");
    assert_eq!(desk.mask("out/masks/large.png").dim(), (4416, 5520));
}

#[test]
fn frames_are_tracked_in_natural_order() {
    let desk = trained();
    let mut options = PhotoOptions::default();
    (options.fill, options.clutter) = (0.4, 4);
    let mut first_box = None;
    for frame in 7..13 {
        options.centre = Some([6.0 * f64::from(frame) + 80.0, 120.0]);
        let photo = photo(desk.mask("masks/p0.png").view(), &options, 3);
        first_box.get_or_insert(photo.loose_bounds(0.05));
        io::write_photo(desk.path(&format!("video/f{frame}.png")), photo.pixels.view()).unwrap();
        io::write_mask(desk.path("last.png"), photo.mask.view()).unwrap();
    }
    let [x, y, width, height] = first_box.unwrap();
    desk.run(&format!("segment model video --track --box {x},{y},{width},{height} -o out"));
    assert_eq!(desk.table("out/results.csv").text(0, 0), "f7");
    assert!(desk.overlap("out/masks/f12.png", "last.png") > 0.85);
}

#[test]
fn no_output_takes_the_place_of_a_users_file() {
    let desk = trained();
    let before =
        ["masks/p0.png", "model", "params.csv"].map(|name| std::fs::read(desk.path(name)).unwrap());
    desk.fails("fit model masks -o .", &["would overwrite the input"]);
    desk.fails("segment model photos -o .", &["masks is not from an earlier run"]);
    desk.fails("train masks --params params.csv -o ./params.csv", &["would overwrite the input"]);
    desk.fails("show model -o model", &["would overwrite the input"]);
    desk.fails("train masks/p0.png -o model", &[]);
    assert!(
        before
            == ["masks/p0.png", "model", "params.csv"]
                .map(|name| std::fs::read(desk.path(name)).unwrap())
    );
    desk.run("fit model masks/p0.png -o out");
    desk.run("fit model masks/p0.png -o out");
    desk.fails("fit model out/masks -o out", &["would overwrite the input"]);
}

/// A limit on file size stands in for a full disk where its signal is ignored, and is a kill in the
/// middle of saving where it is not.
#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_earlier_model() {
    let desk = trained();
    let before = std::fs::read(desk.path("model")).unwrap();
    for (signal, status) in [("trap '' XFSZ", Some(1)), ("ulimit -c 0", None)] {
        let script = format!("{signal}; ulimit -f 4; exec \"$0\" train masks -o model");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_shape-spaces")]).current_dir(desk.path(""));
        assert_eq!(shell.output().unwrap().status.code(), status);
        assert!(std::fs::read(desk.path("model")).unwrap() == before);
    }
}

#[test]
fn a_faulty_model_says_what_is_wrong() {
    let desk = trained();
    let mut bytes = std::fs::read(desk.path("model")).unwrap();
    desk.write("cut", &bytes[..999]);
    desk.fails("fit cut masks -o out", &["cut: ", "cut short"]);
    bytes[999] ^= 1;
    desk.write("altered", &bytes);
    desk.fails("show altered", &["checksum"]);
    desk.fails("fit params.csv masks -o out", &["not a shape-spaces model"]);
    assert!(!desk.path("out").exists());
}

/// Windows allows no such file names.
#[cfg(unix)]
#[test]
fn names_stay_text_in_tables_and_pages() {
    let desk = Desk::with_plates(8);
    desk.write("params.csv", desk.text("params.csv").replace("left_hole", "</script><b>"));
    desk.run("train masks --params params.csv -o <b>.model");
    desk.copy("masks/p0.png", "odd/=1+1.png");
    desk.copy("masks/p1.png", "odd/<script>.png");
    desk.run("fit <b>.model odd --report -o out");
    desk.run("show <b>.model -o page.html");
    assert_holds(&desk.text("out/results.csv"), &["\n'=1+1,"]);
    let (report, page) = (desk.text("out/report.html"), desk.text("page.html"));
    assert!(report.contains("&lt;script&gt;") && !report.contains("<script>"));
    assert!(
        !report.contains("<b>") && !page.contains("<b>") && page.matches("</script>").count() == 1
    );
}

#[test]
fn a_long_report_has_pages_with_the_least_confident_first() {
    let desk = trained();
    (0..110).for_each(|index| desk.copy("masks/p0.png", &format!("many/m{index}.png")));
    let bar = Array2::from_shape_fn((96, 96), |(y, x)| y.abs_diff(x) < 5 && x.abs_diff(48) < 40);
    io::write_mask(desk.path("many/odd.png"), bar.view()).unwrap();
    desk.run("fit model many --report -o out");
    let (first, second) = (desk.text("out/report.html"), desk.text("out/report-pages/2.html"));
    assert!(first.split("<h2>").nth(1).unwrap().starts_with("odd<"));
    assert_eq!([first, second].map(|page| page.matches("<h2>").count()), [100, 11]);
}
