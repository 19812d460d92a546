//! The `fit` command: whole shapes from flawed masks and probability maps.

use std::path::PathBuf;

use clap::Args;
use shape_spaces::io::{self, MaskSource, Segmentation};
use shape_spaces::ndarray::Axis;
use shape_spaces::{Model, ModelFile};

use super::Shared;
use super::results::Results;
use crate::{Result, batch, explain, pictures};

#[derive(Args)]
pub(crate) struct Fit {
    /// A model from `train`
    model: PathBuf,
    /// Masks, probability maps (mid-grey is unknown), COCO or LabelMe files, or folders of them
    #[arg(required = true)]
    masks: Vec<PathBuf>,
    /// The object's grey level, #rrggbb colour or annotation label, where there are several
    #[arg(long = "label", value_name = "LABEL")]
    labels: Vec<String>,
    #[command(flatten)]
    shared: Shared,
}

impl Fit {
    pub(crate) fn run(&self) -> Result {
        let model = Model::load(&self.model)?;
        let sources = io::list_masks(&self.masks, &self.labels).map_err(explain)?;
        let inputs = sources.iter().map(|source| &source.path).chain([&self.model]);
        let mut results = Results::create(&self.shared, &model, inputs)?;
        let options = self.shared.search_options();
        let fit = |source: &MaskSource| {
            let input = source.read_segmentation().map_err(explain)?;
            let found = match &input {
                Segmentation::Mask(mask) => model.repair(mask.view(), &options),
                Segmentation::Probabilities(map) => model.complete(map.view(), &options),
            };
            let found = found.map_err(|error| format!("{source}: {error}"))?;
            let picture = self.shared.report.then(|| match &input {
                Segmentation::Mask(mask) => pictures::as_photo(mask.view()),
                Segmentation::Probabilities(map) => {
                    map.mapv(|p| (255.0 * p) as u8).insert_axis(Axis(2))
                }
            });
            self.shared.write_object(&model, &source.name, source.object, &found, picture.as_ref())
        };
        let outcome = batch::run("fitting", &sources, fit, |_, entry| results.add(entry))?;
        results.finish()?;
        outcome.into_result()
    }
}
