//! LabelMe's file for one image.

use std::collections::HashMap;

use serde::Deserialize;

use super::{Annotation, Id, Region};
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document {
    shapes: Vec<Shape>,
    image_height: f64,
    image_width: f64,
}

#[derive(Deserialize)]
struct Shape {
    label: String,
    points: Vec<[f64; 2]>,
    group_id: Option<Id>,
    shape_type: Option<String>,
    mask: Option<String>,
}

/// Shapes that share a label and a group are one object, and any other shape is one by itself.
/// Points and lines enclose nothing, and are left.
pub(super) fn objects(document: Document, name: &str) -> Result<Vec<Annotation>> {
    let mut objects = Vec::<Annotation>::new();
    let mut groups = HashMap::new();
    for Shape { label, points, group_id, shape_type, mask } in document.shapes {
        let region = match (shape_type.as_deref().unwrap_or("polygon"), &points[..], mask) {
            ("point" | "points" | "line" | "linestrip", ..) => continue,
            ("mask", &[corner, ..], Some(png)) => Region::Patch(png, corner),
            ("rectangle", &[[x0, y0], [x1, y1]], _) => {
                Region::Polygon(vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]])
            }
            ("circle", &[centre, rim], _) => circle(centre, rim),
            ("polygon" | "rectangle" | "rotation" | "oriented_rectangle", ..) => {
                Region::Polygon(points)
            }
            (kind, ..) => {
                return Err(Error::invalid(format!(
                    "cannot draw the {kind} of {} points labelled {label}",
                    points.len()
                )));
            }
        };
        let next = objects.len();
        let index =
            group_id.map_or(next, |group| *groups.entry((label.clone(), group)).or_insert(next));
        if index == next {
            let (rows, columns) = (document.image_height as usize, document.image_width as usize);
            objects.push(Annotation {
                image: name.to_owned(),
                label,
                label_id: None,
                rows,
                columns,
                regions: Vec::new(),
            });
        }
        objects[index].regions.push(region);
    }
    Ok(objects)
}

fn circle([x, y]: [f64; 2], rim: [f64; 2]) -> Region {
    /// Within a tenth of a pixel of the circle up to a radius of 1300.
    const CORNERS: u32 = 256;
    let radius = (rim[0] - x).hypot(rim[1] - y);
    let directions =
        (0..CORNERS).map(|i| (std::f64::consts::TAU * f64::from(i) / f64::from(CORNERS)).sin_cos());
    Region::Polygon(directions.map(|(sin, cos)| [x + radius * cos, y + radius * sin]).collect())
}
