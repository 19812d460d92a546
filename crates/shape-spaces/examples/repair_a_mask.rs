//! Trains on a folder of masks, saves the model, and repairs one mask with it:
//! `repair_a_mask MASKS DAMAGED.png REPAIRED.png`. Without arguments it says how to call it.

use shape_spaces::{Examples, Model, ModelFile, SearchOptions, TrainOptions, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, damaged, repaired] = &arguments[..] else {
        println!("usage: repair_a_mask MASKS DAMAGED.png REPAIRED.png");
        return Ok(());
    };
    let files = io::list_files(&[folder], io::IMAGE_EXTENSIONS)?;
    let masks = files.iter().map(|file| Ok(io::read_mask(&file.path, &[])?.pixels));
    let masks = masks.collect::<io::Result<Vec<_>>>()?;
    let model = Model::fit(&Examples::new(&masks), &TrainOptions::default())?;
    model.save(format!("{repaired}.model"))?;

    let found =
        model.repair(io::read_mask(damaged, &[])?.pixels.view(), &SearchOptions::default())?;
    io::write_mask(repaired, found.best().mask().view())?;
    println!("the model supplied {:.0}% of the mask", 100.0 * found.best().filled_share);
    Ok(())
}
