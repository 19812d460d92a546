//! The JSON files of labelling tools and neural segmenters: COCO and LabelMe.

mod coco;
mod labelme;
mod region;

use std::path::Path;

use ndarray::Array2;
use serde::Deserialize;
use serde::de::IgnoredAny;

use self::region::Region;
use crate::error::with_path;
use crate::{Error, NamedFile, Result, limits, read_text};

/// One labelled object, not yet drawn.
#[derive(Clone, Debug)]
pub(crate) struct Annotation {
    /// The name of its image.
    pub image: String,
    pub label: String,
    /// The number that the file has for the label, if any.
    pub label_id: Option<String>,
    rows: usize,
    columns: usize,
    regions: Vec<Region>,
}

impl Annotation {
    pub(crate) fn draw(&self) -> Result<Array2<bool>> {
        region::draw(&self.regions, self.rows, self.columns)
    }
}

/// The objects in a file, or `None` if it is JSON of another kind.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<Annotation>>> {
    /// The keys that tell the formats apart.
    #[derive(Deserialize)]
    struct Keys {
        annotations: Option<IgnoredAny>,
        shapes: Option<IgnoredAny>,
    }
    with_path(path, || {
        let (text, name) = (read_text(path)?, NamedFile::new(path).name);
        limits::check(
            text.bytes().filter(|&byte| byte == b',').count(),
            2 * limits::CELLS,
            "values",
        )?;
        let objects = if text.trim_start().starts_with('[') {
            if !text.contains("\"segmentation\"") {
                return Ok(None);
            }
            coco::objects(coco::Dataset::of_results(parse(&text)?), &name)?
        } else {
            match parse(&text)? {
                Keys { annotations: Some(_), .. } => coco::objects(parse(&text)?, &name)?,
                Keys { shapes: Some(_), .. } => labelme::objects(parse(&text)?, &name)?,
                _ => return Ok(None),
            }
        };
        limits::check(objects.len(), limits::SAMPLES, "objects")?;
        Ok(Some(objects))
    })
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| Error::invalid(format!("not readable as COCO or LabelMe: {error}")))
}

/// An identifier, which tools write as a number or as text.
#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(from = "serde_json::Value")]
struct Id(String);

impl From<serde_json::Value> for Id {
    fn from(value: serde_json::Value) -> Self {
        Self(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }
}
