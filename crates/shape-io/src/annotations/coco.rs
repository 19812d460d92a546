//! COCO data sets, and the lists of results that segmenters write in the same terms.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::{self, MapAccess, SeqAccess, value::MapAccessDeserializer};

use super::{Annotation, Id, Region};
use crate::pairing::without_folder_and_extension;
use crate::{Error, Result};

#[derive(Deserialize)]
pub(super) struct Dataset {
    #[serde(default)]
    images: Vec<Image>,
    #[serde(default)]
    categories: Vec<Category>,
    annotations: Vec<Object>,
}

#[derive(Deserialize)]
struct Image {
    id: Id,
    file_name: String,
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
struct Category {
    id: Id,
    name: String,
}

#[derive(Deserialize)]
pub(super) struct Object {
    image_id: Option<Id>,
    category_id: Option<Id>,
    segmentation: Option<Outline>,
}

enum Outline {
    Polygons(Vec<Vec<f64>>),
    Runs(RunLengths),
}

#[derive(Deserialize)]
struct RunLengths {
    size: [usize; 2],
    counts: Counts,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Counts {
    Packed(String),
    Plain(Vec<u32>),
}

/// By hand, since a derived untagged enum would first copy every coordinate at four times its size.
impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: de::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Outline;

            fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str("a list of polygons, or run lengths")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Outline, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Outline::Polygons)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Outline, A::Error> {
                RunLengths::deserialize(MapAccessDeserializer::new(map)).map(Outline::Runs)
            }
        }
        deserializer.deserialize_any(Visitor)
    }
}

impl Dataset {
    pub(super) fn of_results(annotations: Vec<Object>) -> Self {
        Self { images: Vec::new(), categories: Vec::new(), annotations }
    }
}

/// Objects with only a box are left. Where the file lists no images, an image is named by its
/// identifier, or else as the file is.
pub(super) fn objects(dataset: Dataset, file_name: &str) -> Result<Vec<Annotation>> {
    let images: HashMap<_, _> = dataset.images.iter().map(|image| (&image.id, image)).collect();
    let labels: HashMap<_, _> =
        dataset.categories.iter().map(|kind| (&kind.id, &kind.name)).collect();
    let mut uses = HashMap::new();
    for image in &dataset.images {
        *uses.entry(without_folder_and_extension(&image.file_name)).or_insert(0) += 1;
    }
    // `day1/001.jpg` and `day2/001.jpg` are two images, and keep their folders to stay so.
    let name_of = |path: &str| match without_folder_and_extension(path) {
        name if uses.get(name) <= Some(&1) => name.to_owned(),
        _ => without_folder_and_extension(&path.replace(['/', '\\'], "_")).to_owned(),
    };
    let mut objects = Vec::new();
    for Object { image_id, category_id, segmentation } in dataset.annotations {
        let image = image_id.as_ref().and_then(|id| images.get(id));
        let id = image_id.as_ref().map_or(file_name, |id| &id.0);
        let ([rows, columns], regions) = match (segmentation, image) {
            (None, _) => continue,
            (Some(Outline::Polygons(polygons)), _) if polygons.iter().all(Vec::is_empty) => {
                continue;
            }
            (Some(Outline::Polygons(polygons)), Some(image)) => {
                let size = [image.height as usize, image.width as usize];
                (
                    size,
                    polygons
                        .iter()
                        .map(|flat| Region::Polygon(flat.as_chunks().0.to_vec()))
                        .collect(),
                )
            }
            (Some(Outline::Polygons(_)), None) => {
                return Err(Error::invalid(format!(
                    "the image {id} has polygons, but no size under \"images\""
                )));
            }
            (Some(Outline::Runs(RunLengths { size, counts })), _) => match counts {
                Counts::Packed(text) => (size, vec![Region::PackedRuns(text)]),
                Counts::Plain(runs) => (size, vec![Region::Runs(runs)]),
            },
        };
        let label = category_id.as_ref().map(|id| labels.get(id).copied().unwrap_or(&id.0).clone());
        objects.push(Annotation {
            image: name_of(image.map_or(id, |image| &image.file_name)),
            label: label.unwrap_or_default(),
            label_id: category_id.map(|id| id.0),
            rows,
            columns,
            regions,
        });
    }
    Ok(objects)
}
