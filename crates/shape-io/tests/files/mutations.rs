//! Seeded fuzzing: no change to a sound file may make its reader panic. `MUTATIONS=100000` runs longer.

use std::path::Path;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use shape_io::*;

use crate::{Scratch, annotations, meshes};

const TOKENS: &[&str] = &[
    ",",
    ";",
    "\t",
    "\"",
    "\n",
    "\r",
    "-",
    "0",
    "/",
    ".",
    "é",
    "[",
    "]",
    "null",
    "nan",
    "1e308",
    "-1e308",
    "4294967295",
    "18446744073709551615",
    "oooooooooo",
    "\u{feff}",
];

/// Reads mutants of `sound`. Some must be accepted and some refused, or they would prove little.
fn fuzz(name: &str, sound: &[u8], read: impl Fn(&Path) -> Result<()>) {
    let rounds = std::env::var("MUTATIONS").map_or(500, |count| count.parse().unwrap());
    let (scratch, mut random) = (Scratch::new(), rand_pcg::Pcg64::seed_from_u64(1));
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut bytes = sound.to_vec();
        for _ in 0..random.random_range(1..4) {
            let start = random.random_range(0..=bytes.len());
            let end = bytes.len().min(start + random.random_range(0..6));
            let insert = match random.random_range(0..4) {
                0 => vec![random.random(); end - start],
                1 => bytes[start.saturating_sub(20)..start].to_vec(),
                _ => TOKENS.choose(&mut random).unwrap().as_bytes().to_vec(),
            };
            bytes.splice(start..end, insert);
        }
        accepted += usize::from(read(&scratch.write(name, bytes)).is_ok());
    }
    assert!(0 < accepted && accepted < rounds, "{name}: {accepted} of {rounds}");
}

#[test]
fn tables() {
    let sound =
        "Title\nname;x;y;w;h;kind\n\"a;é_m\";1,5;1.234,5;3;4;b\n\nb_m.png;1,234;-2;7;1e3;\n";
    fuzz("a.csv", sound.as_bytes(), |path| {
        let table = Table::read(path)?;
        (0..table.header().len()).for_each(|column| _ = table.column(column));
        pair_names(&table.texts(0), table.header());
        read_boxes(path).map(drop)
    });
}

#[test]
fn annotations() {
    for sound in [annotations::COCO, annotations::LABELME] {
        fuzz("a.json", sound.as_bytes(), |path| {
            list_masks(&[path], &["cow".into()])?
                .iter()
                .try_for_each(|mask| mask.read_mask().map(drop))
        });
    }
}

#[test]
fn meshes() {
    let binary = meshes::binary_stl();
    for (name, sound) in
        [("a.obj", meshes::OBJ.as_bytes()), ("a.stl", meshes::STL.as_bytes()), ("b.stl", &binary)]
    {
        fuzz(name, sound, |path| read_mesh(path).map(drop));
    }
}

#[test]
fn masks() {
    let text = b"P2 4 4 255 0 0 0 0 0 255 128 0 0 255 255 0 0 0 7 0 0 0 0 0";
    let disc =
        ndarray::Array3::from_shape_fn((16, 16, 3), |(y, x, _)| if x * y > 50 { 255 } else { 0 });
    for sound in [&text[..], &encode_jpeg(disc.view()).unwrap()] {
        fuzz("a.png", sound, |path| {
            read_segmentation(path, &[]).and(read_mask(path, &[])).map(drop)
        });
    }
}
