//! The `segment` command: whole shapes from photos.

use std::path::{Path, PathBuf};

use clap::Args;
use shape_spaces::io::{self, NamedFile};
use shape_spaces::{Found, Model, ModelFile, Rect, Start};

use super::Shared;
use super::results::Results;
use crate::batch::{self, Outcome};
use crate::{Result, console};

#[derive(Args)]
pub(crate) struct Segment {
    /// A model from `train`
    model: PathBuf,
    /// Photos, or folders of them
    #[arg(required = true)]
    photos: Vec<PathBuf>,
    /// A table of boxes: name, x, y, width, height. Several rows for one photo are several objects
    #[arg(long, value_name = "CSV", conflicts_with_all = ["one_box", "track"])]
    boxes: Option<PathBuf>,
    /// One box for every photo, or with --track for the first. Without a box the object is searched for
    #[arg(long = "box", value_name = "X,Y,W,H", value_parser = parse_box, allow_hyphen_values = true)]
    one_box: Option<Rect>,
    /// The photos are the frames of a video: start each from the result of the one before
    #[arg(long)]
    track: bool,
    #[command(flatten)]
    shared: Shared,
}

impl Segment {
    pub(crate) fn run(&self) -> Result {
        let model = Model::load(&self.model)?;
        let photos = io::list_photos(&self.photos)?;
        let boxes = match &self.boxes {
            Some(path) => boxes_of_each(path, &photos)?,
            None => vec![vec![self.one_box]; photos.len()],
        };
        let inputs = photos.iter().map(|photo| &photo.path).chain([&self.model]).chain(&self.boxes);
        let mut results = Results::create(&self.shared, &model, inputs)?;
        let outcome = if self.track {
            self.follow(&model, &photos, &mut results)?
        } else {
            self.segment_each(&model, &Vec::from_iter(photos.into_iter().zip(boxes)), &mut results)?
        };
        results.finish()?;
        outcome.into_result()
    }

    fn segment_each(
        &self,
        model: &Model,
        photos: &[(NamedFile, Vec<Option<Rect>>)],
        results: &mut Results,
    ) -> Result<Outcome> {
        let options = self.shared.search_options();
        let segment = |(file, boxes): &(NamedFile, Vec<Option<Rect>>)| {
            let photo = io::read_photo(&file.path)?;
            let objects = boxes.iter().zip(1..).map(|(bounds, object)| {
                let found = model.segment(
                    photo.view(),
                    bounds.map_or(Start::Anywhere, Start::Box),
                    &options,
                );
                let found = found.map_err(|error| {
                    format!("{}, object {object}: {error}", file.path.display())
                })?;
                self.shared.write_object(model, &file.name, object, &found, Some(&photo))
            });
            Ok(objects.collect::<Vec<_>>())
        };
        // One bad box fails its photo, but the photo's other objects are written.
        let mut partly_failed = 0;
        let outcome = batch::run("segmenting", photos, segment, |_, objects| {
            partly_failed += usize::from(objects.iter().any(Result::is_err));
            objects
                .into_iter()
                .filter_map(|entry| entry.map_err(console::error).ok())
                .try_for_each(|entry| results.add(entry))
        })?;
        Ok(Outcome { failed: outcome.failed + partly_failed, ..outcome })
    }

    /// Each frame is read while the one before it is searched.
    fn follow(
        &self,
        model: &Model,
        frames: &[NamedFile],
        results: &mut Results,
    ) -> Result<Outcome> {
        let options = self.shared.search_options();
        let bar = console::progress_bar("tracking", frames.len());
        let read = |index: usize| frames.get(index).map(|frame| io::read_photo(&frame.path));
        let (mut last, mut upcoming, mut failed) = (None::<Found>, read(0), 0);
        for (index, frame) in frames.iter().enumerate() {
            let Some(photo) = upcoming.take() else { break };
            let step = || {
                let photo = photo?;
                let start = last.as_ref().map(Start::Previous).or(self.one_box.map(Start::Box));
                let found = model.segment(photo.view(), start.unwrap_or(Start::Anywhere), &options);
                let found = found.map_err(|error| format!("{}: {error}", frame.path.display()))?;
                self.shared.write_object(model, &frame.name, 1, last.insert(found), Some(&photo))
            };
            let entry;
            (entry, upcoming) = rayon::join(step, || read(index + 1));
            match entry {
                Ok(entry) => results.add(entry)?,
                Err(error) => {
                    bar.suspend(|| console::error(error));
                    failed += 1;
                }
            }
            bar.inc(1);
        }
        Ok(Outcome { total: frames.len(), failed })
    }
}

fn parse_box(text: &str) -> std::result::Result<Rect, &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .map(rect)
        .ok_or("a box is four numbers: X,Y,W,H")
}

fn rect([x, y, width, height]: [f64; 4]) -> Rect {
    Rect { x, y, width, height }
}

/// Each photo's objects. One without a box is searched for.
fn boxes_of_each(path: &Path, photos: &[NamedFile]) -> Result<Vec<Vec<Option<Rect>>>> {
    let boxes = io::read_boxes(path)?;
    let names: Vec<_> = photos.iter().map(|photo| &photo.name).collect();
    let pairing = io::pair_names(&names, &Vec::from_iter(boxes.iter().map(|row| &row.name)));
    let unused = io::list_some(pairing.unused.iter().map(|&row| &boxes[row].name));
    let unboxed = io::list_some(
        names
            .iter()
            .zip(&pairing.partners)
            .filter(|(_, rows)| rows.is_empty())
            .map(|(name, _)| name),
    );
    let path = path.display();
    if pairing.unused.len() == boxes.len() {
        return Err(format!(
            "{path}: no row names a photo; the rows are {unused}; the photos are {unboxed}"
        )
        .into());
    }
    if !unused.is_empty() {
        console::note(format!("{path}: no photo for the boxes named {unused}"));
    }
    if !unboxed.is_empty() {
        console::note(format!("{path}: no box for {unboxed}, so the whole photo is searched"));
    }
    let objects = |rows: Vec<usize>| match rows[..] {
        [] => vec![None],
        _ => rows.iter().map(|&row| boxes[row].bounds.map(rect)).collect(),
    };
    Ok(pairing.partners.into_iter().map(objects).collect())
}
