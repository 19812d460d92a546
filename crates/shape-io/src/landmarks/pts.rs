//! `.pts`: `version: 1`, `n_points: N`, then the points between braces.

use super::plain::{count, lines, point};
use super::{Format, LandmarkFile, Sample};
use crate::{Error, Result, limits};

pub(super) fn parse(text: &str, stem: &str) -> Result<LandmarkFile> {
    let mut lines = lines(text);
    let mut stated = None;
    for (line, text) in lines.by_ref().take_while(|&(_, text)| text != "{") {
        if let Some((key, value)) = text.split_once(':')
            && key.trim().eq_ignore_ascii_case("n_points")
        {
            stated = Some((line, count(value, line)?));
        }
    }
    let (stated_at, stated) =
        stated.ok_or_else(|| Error::invalid("a .pts file needs \"n_points:\" and then \"{\""))?;
    limits::check(stated, limits::LANDMARKS, "landmarks")
        .map_err(|error| error.at_line(stated_at))?;

    let (mut points, mut found, mut closed) = (Vec::with_capacity(stated), 0, false);
    for (line, text) in lines {
        if closed {
            return Err(Error::invalid("there is text after the closing brace").at_line(line));
        }
        closed = text == "}";
        found += usize::from(!closed);
        if !closed && found <= stated {
            points.push(point(text, line)?);
        }
    }
    if found != stated {
        return Err(Error::invalid(format!("n_points is {stated}, but {found} points follow"))
            .at_line(stated_at));
    }
    if !closed {
        return Err(Error::invalid("the closing brace is missing, so the file may be cut short"));
    }
    Ok(LandmarkFile {
        format: Format::Pts,
        samples: vec![Ok(Sample::from_pairs(stem, points))],
        notes: Vec::new(),
    })
}
