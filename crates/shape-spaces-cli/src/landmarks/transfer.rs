//! `landmarks transfer`.

use std::path::PathBuf;

use clap::Args;
use shape_spaces::ModelFile;
use shape_spaces::io::landmarks::{Format, LandmarkWriter, Sample};
use shape_spaces::ispm::{Method, Model};

use super::input::{self, Entry};
use crate::{Result, batch, console, output};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A model from `landmarks train`
    pub(super) model: PathBuf,
    /// The samples whose shapes to draw
    #[arg(long, value_name = "FILE")]
    pub(super) shapes: PathBuf,
    /// The samples whose views to draw them in: one for each shape, or one for all
    #[arg(long, value_name = "FILE")]
    pub(super) views: PathBuf,
    /// The file to write: a wide table, or .tps or .pts by its extension
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: PathBuf,
}

pub(super) fn run(arguments: &Arguments) -> Result {
    let model = Model::load(&arguments.model)?;
    let files = [input::list(&[&arguments.shapes])?, input::list(&[&arguments.views])?];
    output::prepare_file(
        &arguments.output,
        files.iter().flatten().map(|file| &file.path).chain([&arguments.model]),
    )?;
    let [shapes, views] = files.map(|files| input::read(&files));
    if let Some(error) = [&shapes, &views]
        .into_iter()
        .find_map(|entries| entries[0].as_ref().err().filter(|_| entries.len() == 1))
    {
        return Err(error.to_string().into());
    }
    if views.len() != 1 && views.len() != shapes.len() {
        let (shapes, views) = (shapes.len(), views.len());
        return Err(format!("there are {shapes} shapes and {views} views; give one view for each shape, or one for all").into());
    }
    if model.method() == Method::Flat {
        console::note("the model is flat, so a view gives only a place, a size and a roll");
    }

    let fit = |entry: &Result<Entry>| -> Result<_> {
        let entry = entry.as_ref().map_err(ToString::to_string)?;
        Ok((
            entry.sample.name.clone(),
            model.fit_sample(entry.sample.points.view()).map_err(|error| entry.fault(error))?,
        ))
    };
    let pairs: Vec<_> = shapes.iter().zip(views.iter().cycle()).collect();
    let transfer = |&(shape, view): &(_, _)| {
        let ((name, shape), (_, view)) = (fit(shape)?, fit(view)?);
        Ok(Sample::new(name, model.transfer(&shape, &view.pose)?))
    };
    let mut writer = LandmarkWriter::create(
        &arguments.output,
        Format::of_path(&arguments.output),
        model.landmarks(),
    )?;
    let outcome =
        batch::run("transferring", &pairs, transfer, |_, sample| Ok(writer.write(&sample)?))?;
    if outcome.failed < outcome.total {
        writer.finish()?;
        say!("Wrote {} samples to {}", outcome.total - outcome.failed, arguments.output.display());
    }
    outcome.into_result()
}
