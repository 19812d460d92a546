//! Model files of every format version must still open, and give the answers that they gave.
//!
//! Each folder of `tests/fixtures` named `silhouettes-*` holds a model, an input, and what `fit`
//! made of it. A release that raises the format version adds its folders, and changes no others:
//!
//! ```text
//! cargo test -p shape-spaces-cli write_silhouette_fixtures -- --ignored
//! ```

use std::path::{Path, PathBuf};

use shape_spaces::io;
use shape_synth::cars::{View, cars};

use crate::{Desk, number};

const FILES: [&str; 4] = ["model", "input.png", "results.csv", "mask.png"];

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

#[test]
fn saved_silhouette_models_give_the_same_answers() {
    for version in 1..=io::FORMAT_VERSION {
        for kind in ["photos", "solids"] {
            let (desk, folder) =
                (Desk::new(), fixtures().join(format!("silhouettes-{kind}-v{version}")));
            FILES
                .iter()
                .for_each(|name| desk.write(name, std::fs::read(folder.join(name)).unwrap()));
            desk.run(&command(kind));
            assert!(desk.overlap("out/masks/input.png", "mask.png") > 0.95, "{folder:?}");
            assert_eq!(desk.path("out/solids/input.obj").exists(), kind == "solids");
            let (then, now) = (desk.table("results.csv"), desk.table("out/results.csv"));
            // The search may improve, so answers are the same within a pixel, or a twentieth.
            for name in then.header().iter().filter(|name| !name.ends_with("_sd")).skip(1) {
                let (then, now) = (number(&then, 0, name), number(&now, 0, name));
                assert!(
                    (then - now).abs() <= 1.0_f64.max(0.05 * then.abs()),
                    "{name}: {then}, now {now}"
                );
            }
        }
    }
}

fn command(kind: &str) -> String {
    format!("{} model input.png -o out", if kind == "photos" { "segment" } else { "fit" })
}

#[test]
#[ignore = "writes into the source tree"]
fn write_silhouette_fixtures() {
    let photos = Desk::with_plates(8);
    photos.run("train masks --images photos --params params.csv -o model");
    photos.copy("photos/p0.png", "input.png");

    let solids = Desk::new();
    for (index, car) in cars(4, 1).iter().enumerate() {
        io::write_obj(solids.path(&format!("solids/c{index}.obj")), &car.vertices, &car.triangles)
            .unwrap();
        io::write_mask(
            solids.path(&format!("masks/c{index}.png")),
            car.silhouette(View::Side, 120).view(),
        )
        .unwrap();
    }
    solids.run("train masks --solids solids -o model");
    solids.copy("masks/c0.png", "input.png");

    for (kind, desk) in [("photos", photos), ("solids", solids)] {
        desk.run(&command(kind));
        desk.copy("out/results.csv", "results.csv");
        desk.copy("out/masks/input.png", "mask.png");
        let folder = fixtures().join(format!("silhouettes-{kind}-v{}", io::FORMAT_VERSION));
        for name in FILES {
            io::write_file(folder.join(name), std::fs::read(desk.path(name)).unwrap()).unwrap();
        }
    }
}
