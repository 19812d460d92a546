//! Writes a sheet of synthetic photos as a PPM image: `cargo run -p shape-synth --example gallery > sheet.ppm`.

use std::io::Write;

use shape_synth::cars::{View, cars};
use shape_synth::ndarray::{Array3, s};
use shape_synth::{PhotoOptions, eyes, figures, photo, plates};

const COLUMNS: usize = 5;

fn main() -> std::io::Result<()> {
    let cars = cars(COLUMNS, 1);
    let rows = [
        figures::star_jumps(COLUMNS, 256, 1).masks,
        figures::walkers(COLUMNS, 256, 1).masks,
        cars.iter().map(|car| car.silhouette(View::Side, 300)).collect(),
        cars.iter().map(|car| car.silhouette(View::Back, 300)).collect(),
        eyes::glances(COLUMNS, 300, 1).masks,
        plates::plates(COLUMNS, 200, 1).masks,
    ];
    let mut options = PhotoOptions::default();
    let (height, width) = options.shape;
    let mut sheet = Array3::zeros((rows.len() * height, COLUMNS * width, 3));
    for (index, mask) in rows.iter().flatten().enumerate() {
        options.occlusion = if index % COLUMNS == 0 { 0.2 } else { 0.0 };
        let (top, left) = (index / COLUMNS * height, index % COLUMNS * width);
        sheet
            .slice_mut(s![top..top + height, left..left + width, ..])
            .assign(&photo(mask.view(), &options, index as u64).pixels);
    }
    let mut out = std::io::stdout().lock();
    writeln!(out, "P6 {} {} 255", COLUMNS * width, rows.len() * height)?;
    out.write_all(sheet.as_slice().expect("standard layout"))
}
