//! The `show` command: what a model holds, and its latent space as a page.

use std::path::{Path, PathBuf};

use clap::Args;
use rayon::prelude::*;
use serde_json::json;
use shape_spaces::io::{self, ModelKind};
use shape_spaces::{Model, ModelFile};

use crate::recovery::estimate_text;
use crate::training::describe_parameters;
use crate::{Result, output, page, pictures};

/// Places along each side of the map at which the page knows the shape.
const PLACES: usize = 40;
/// Room around the training shapes, as a share of their extent.
const MARGIN: f64 = 0.12;

#[derive(Args)]
pub(crate) struct Show {
    /// A model of either kind
    model: PathBuf,
    /// Also write a page: a silhouette model's latent space, or a landmark model's modes
    #[arg(short, long, value_name = "PAGE.html")]
    output: Option<PathBuf>,
}

impl Show {
    pub(crate) fn run(&self) -> Result {
        if let Some(page) = &self.output {
            output::prepare_file(page, [&self.model])?;
        }
        if io::model_kind(&self.model)? == ModelKind::Landmarks {
            return crate::landmarks::show(&self.model, self.output.as_deref());
        }
        let model = Model::load(&self.model)?;
        say!("{}", summary(&model));
        if let Some(page) = &self.output {
            write_page(page, &self.model, &model)?;
            say!("wrote {}", page.display());
        }
        Ok(())
    }
}

/// What a model holds, and how it took each parameter column.
pub(crate) fn summary(model: &Model) -> String {
    [vec![model.to_string()], describe_parameters(model)].concat().join("\n")
}

/// Writes the page of the model that was read from `file`.
pub(crate) fn write_page(path: &Path, file: &Path, model: &Model) -> Result {
    let map = model.map();
    let points = map.points();
    let [across, down] = [0, 1].map(|axis| {
        let values = points.column(axis);
        let (low, high) =
            (values.fold(f64::MAX, |a, &b| a.min(b)), values.fold(f64::MIN, |a, &b| a.max(b)));
        let extent = (high - low).max(f64::EPSILON);
        (low - MARGIN * extent, (1.0 + 2.0 * MARGIN) * extent)
    });
    let place = |index: usize| {
        let position = |(start, extent): (f64, f64), cell: usize| {
            start + extent * (cell as f64 + 0.5) / PLACES as f64
        };
        map.at([position(across, index % PLACES), position(down, index / PLACES)])
    };
    let thousandths = |share: f64| (1000.0 * share).round() as i32;
    let describe = |index| {
        let place = place(index)?;
        let parameters: Vec<_> = place.parameters.iter().map(estimate_text).collect();
        Ok(json!([
            thousandths(place.variance),
            pictures::outline(place.level_set.view()),
            parameters
        ]))
    };
    let on_map = |(start, extent): (f64, f64), value: f64| thousandths((value - start) / extent);
    let data = json!({
        "side": PLACES,
        "places": (0..PLACES * PLACES).into_par_iter().map(describe).collect::<Result<Vec<_>>>()?,
        "points": points.rows().into_iter().map(|point| [on_map(across, point[0]), on_map(down, point[1])]).collect::<Vec<_>>(),
        "names": model.parameter_columns().iter().map(|column| &column.name).collect::<Vec<_>>(),
    });
    let (rows, columns) = place(0)?.level_set.dim();
    let body = format!(
        include_str!("map.html"),
        width = 4 * columns,
        height = 4 * rows,
        summary = page::escape(&summary(model)),
        script = page::script(&data, include_str!("map.js")),
    );
    page::write(path, &file.file_name().unwrap_or_default().to_string_lossy(), &body)
}
