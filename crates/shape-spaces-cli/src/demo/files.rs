//! The demo's data, laid out as a user's might be. The tutorial works on the same files.

use std::path::Path;

use shape_spaces::io::{self, TableWriter};
use shape_spaces::ndarray::{Axis, Zip};
use shape_synth::{Photo, PhotoOptions, Samples, figures, photo};

use crate::{Result, batch};

const TRAINING_FIGURES: usize = 240;
const TEST_FIGURES: usize = 24;
const FIGURE_SIZE: usize = 192;
const PHOTO_SIZE: (usize, usize) = (200, 200);
/// The share of the figure that a bar hides in every second test photo.
const OCCLUSION: f64 = 0.2;
/// How far each side of a box is too far out, as a share of the box.
const BOX_SLACK: f64 = 0.05;
/// The parameters that make up one joint.
pub(super) const COORDINATES: usize = 2;

/// A test photo and its truth.
pub(super) struct Case {
    pub name: String,
    pub photo: Photo,
    pub bounds: [f64; 4],
    pub occluded: bool,
    pub joints: Vec<(String, f64)>,
}

pub(super) fn write(folder: &Path) -> Result<Vec<Case>> {
    let training = figures::star_jumps(TRAINING_FIGURES, FIGURE_SIZE, 1);
    let name = |index: usize| format!("figure{index:03}");
    batch::collect("drawing", &Vec::from_iter(0..TRAINING_FIGURES), |&index| {
        let photo = photograph(&training, index, 0.0, 0);
        io::write_mask(folder.join(format!("train/masks/{}.png", name(index))), photo.mask.view())?;
        Ok(io::write_file(
            folder.join(format!("train/images/{}.jpg", name(index))),
            io::encode_jpeg(photo.pixels.view())?,
        )?)
    })?;
    write_parameters(&folder.join("train/params.csv"), &training, name)?;

    let test = figures::star_jumps(TEST_FIGURES, FIGURE_SIZE, 2);
    let name = |index: usize| format!("photo{index:02}");
    write_parameters(&folder.join("truth/params.csv"), &test, name)?;
    let cases = batch::collect("drawing", &Vec::from_iter(0..TEST_FIGURES), |&index| {
        let (name, occluded) = (name(index), index % 2 == 1);
        let photo =
            photograph(&test, index, if occluded { OCCLUSION } else { 0.0 }, TRAINING_FIGURES);
        io::write_file(
            folder.join(format!("photos/{name}.jpg")),
            io::encode_jpeg(photo.pixels.view())?,
        )?;
        io::write_mask(folder.join(format!("truth/masks/{name}.png")), photo.mask.view())?;
        // What another segmenter might give: unsure of what the bar hides.
        let flawed = Zip::from(&photo.mask)
            .and(&photo.occluder)
            .map_collect(|&inside, &hidden| if hidden { 128 } else { 255 * u8::from(inside) });
        io::write_photo(
            folder.join(format!("flawed/{name}.png")),
            flawed.insert_axis(Axis(2)).view(),
        )?;
        let joints = test.names.iter().cloned().zip(test.parameters.row(index).to_vec()).collect();
        Ok(Case {
            name,
            bounds: photo.loose_bounds(BOX_SLACK).map(f64::round),
            photo,
            occluded,
            joints,
        })
    })?;
    let boxes = cases.iter().map(|case| (case.name.clone(), case.bounds.to_vec()));
    write_table(
        &folder.join("boxes.csv"),
        &["x", "y", "width", "height"].map(String::from),
        boxes,
    )?;
    Ok(cases)
}

fn photograph(figures: &Samples, index: usize, occlusion: f64, first_seed: usize) -> Photo {
    let mut options = PhotoOptions::default();
    (options.shape, options.fill, options.occlusion) = (PHOTO_SIZE, 0.8, occlusion);
    photo(figures.masks[index].view(), &options, (first_seed + index) as u64)
}

fn write_parameters(path: &Path, figures: &Samples, name: impl Fn(usize) -> String) -> Result {
    let rows = figures.parameters.rows().into_iter().enumerate();
    write_table(path, &figures.names, rows.map(|(index, row)| (name(index), row.to_vec())))
}

fn write_table(
    path: &Path,
    columns: &[String],
    rows: impl Iterator<Item = (String, Vec<f64>)>,
) -> Result {
    let mut table = TableWriter::create(
        path,
        std::iter::once("name").chain(columns.iter().map(String::as_str)),
    )?;
    for (name, values) in rows {
        values.into_iter().fold(table.text(&name), TableWriter::number).end_row()?;
    }
    Ok(table.finish()?)
}
