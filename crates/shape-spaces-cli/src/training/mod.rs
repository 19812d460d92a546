//! The files that a model learns from, and the `train` command.

mod evaluate;
mod parameters;
mod sample;

use std::path::{Path, PathBuf};

use clap::Args;
pub(crate) use evaluate::Evaluate;
pub(crate) use parameters::describe as describe_parameters;
use shape_spaces::io::{self, MaskSource, NamedFile};
use shape_spaces::ndarray::{Array2, Array3};
use shape_spaces::{ColumnKind, Examples, Mesh, Model, ModelFile, Parameters, TrainOptions};

use crate::{Error, Result, batch, console, explain, join, output};

#[derive(Args)]
pub(crate) struct Train {
    #[command(flatten)]
    files: TrainingFiles,
    /// The model file to write
    #[arg(short, long, value_name = "MODEL")]
    output: PathBuf,
}

#[derive(Args)]
pub(crate) struct TrainingFiles {
    /// Masks: images, COCO or LabelMe files, or folders of them
    #[arg(required = true)]
    pub masks: Vec<PathBuf>,
    /// The masks' photos, to learn what the object looks like
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// A table with a row of parameters for each mask
    #[arg(long, value_name = "CSV")]
    params: Option<PathBuf>,
    /// OBJ or STL meshes. The mask NAME or NAME@VIEW shows the solid NAME
    #[arg(long, value_name = "DIR", conflicts_with = "params")]
    solids: Option<PathBuf>,
    /// The object's grey level, #rrggbb colour or annotation label, where there are several
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
    /// How to take a column: number, degrees, radians, category, length, area, x, y or ignore
    #[arg(long = "kind", value_name = "COLUMN=KIND", requires = "params", value_parser = parameters::parse_kind)]
    kinds: Vec<(String, ColumnKind)>,
    /// Turn and mirror the masks to match each other, even where there are parameters or solids
    #[arg(long)]
    align: bool,
}

/// The training files, read and joined.
pub(crate) struct TrainingSet {
    pub sources: Vec<MaskSource>,
    masks: Vec<Array2<bool>>,
    photos: Vec<Array3<u8>>,
    parameters: Option<Parameters>,
    solids: Vec<Mesh>,
    solid_of_mask: Vec<usize>,
}

impl Train {
    pub(crate) fn run(&self) -> Result {
        let set = self.files.read(Some(&self.output))?;
        let model =
            Model::fit_with_progress(&set.examples(), &self.files.options(), &console::observer())
                .map_err(|error| set.locate(error))?;
        model.save(&self.output)?;
        say!("{}\nwrote {}", crate::show::summary(&model), self.output.display());
        Ok(())
    }
}

impl TrainingFiles {
    pub(crate) fn options(&self) -> TrainOptions {
        let mut options = TrainOptions::default();
        if self.align {
            options.align = Some(true);
        }
        options
    }

    /// Checks all names, and that `output` is none of the files, before any image is read.
    pub(crate) fn read(&self, output: Option<&Path>) -> Result<TrainingSet> {
        let sources = io::list_masks(&self.masks, &self.labels).map_err(explain)?;
        let parameters = self
            .params
            .as_ref()
            .map(|path| parameters::read(path, &sources, &self.kinds))
            .transpose()?;
        let photos = self
            .images
            .as_ref()
            .map_or(Ok(Vec::new()), |folder| photo_of_each(folder, &sources))?;
        let (solids, solid_of_mask) = self
            .solids
            .as_ref()
            .map_or(Ok(Default::default()), |folder| solid_of_each(folder, &sources))?;
        if let Some(output) = output {
            let masks = sources.iter().map(|source| &source.path);
            output::prepare_file(output, masks.chain(&photos).chain(&solids).chain(&self.params))?;
        }

        let rows = Vec::from_iter(0..sources.len());
        let read =
            |&row: &usize| sample::read(&sources[row], photos.get(row).map(PathBuf::as_path));
        let samples = batch::collect("reading masks", &rows, read)?;
        let dark = io::list_some(
            sources
                .iter()
                .zip(&samples)
                .filter(|(_, sample)| sample.was_dark_on_light)
                .map(|(source, _)| &source.name),
        );
        if !dark.is_empty() {
            console::note(format!(
                "taken as a dark object on a light background (--label chooses otherwise): {dark}"
            ));
        }
        let parameters = parameters
            .map(|table| table.with_crops(samples.iter().map(|sample| sample.crop).collect()));
        let (masks, photos): (_, Vec<_>) =
            samples.into_iter().map(|sample| (sample.mask, sample.photo)).unzip();
        let solids = batch::collect("reading solids", &solids, |path| {
            let io::Mesh { vertices, triangles } = io::read_mesh(path)?;
            Ok(Mesh::new(vertices, triangles)
                .map_err(|error| format!("{}: {error}", path.display()))?)
        })?;
        Ok(TrainingSet {
            sources,
            masks,
            photos: photos.into_iter().flatten().collect(),
            parameters,
            solids,
            solid_of_mask,
        })
    }
}

impl TrainingSet {
    pub(crate) fn examples(&self) -> Examples<'_> {
        let mut examples = Examples::new(&self.masks);
        if !self.photos.is_empty() {
            examples = examples.with_photos(&self.photos);
        }
        if let Some(parameters) = &self.parameters {
            examples = examples.with_parameters(parameters);
        }
        if !self.solids.is_empty() {
            examples = examples.with_solids(&self.solids, &self.solid_of_mask);
        }
        examples
    }

    /// Names the file, where the error is about one example.
    pub(crate) fn locate(&self, error: shape_spaces::Error) -> Error {
        match error.example() {
            Some((row, cause)) => format!("{}: {cause}", self.sources[row]).into(),
            None => error.into(),
        }
    }
}

/// The photos may lie in the same folder as their masks.
fn photo_of_each(folder: &Path, masks: &[MaskSource]) -> Result<Vec<PathBuf>> {
    let mask_files: std::collections::HashSet<_> =
        masks.iter().filter_map(|mask| mask.path.canonicalize().ok()).collect();
    let mut photos = io::list_files(&[folder], io::IMAGE_EXTENSIONS)?;
    photos.retain(|photo| !photo.path.canonicalize().is_ok_and(|path| mask_files.contains(&path)));
    let names: Vec<_> = masks.iter().map(|mask| &mask.name).collect();
    let found = join::one_each(&names, &names_of(&photos), "photo", folder)?;
    Ok(found.into_iter().map(|index| photos[index].path.clone()).collect())
}

/// The solids that some mask shows, and which of them each mask shows.
fn solid_of_each(folder: &Path, masks: &[MaskSource]) -> Result<(Vec<PathBuf>, Vec<usize>)> {
    let solids = io::list_files(&[folder], io::MESH_EXTENSIONS)?;
    let known: std::collections::HashSet<_> = names_of(&solids).into_iter().collect();
    let names = masks.iter().map(|mask| match mask.name.rsplit_once('@') {
        Some((solid, _view)) if !known.contains(mask.name.as_str()) => solid,
        _ => &mask.name,
    });
    let found = join::one_each(&Vec::from_iter(names), &names_of(&solids), "solid", folder)?;
    let mut used = found.clone();
    used.sort_unstable();
    used.dedup();
    let solid_of_mask =
        found.iter().map(|index| used.partition_point(|other| other < index)).collect();
    Ok((used.into_iter().map(|index| solids[index].path.clone()).collect(), solid_of_mask))
}

fn names_of(files: &[NamedFile]) -> Vec<&str> {
    files.iter().map(|file| file.name.as_str()).collect()
}
