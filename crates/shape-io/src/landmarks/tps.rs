//! `.tps`: for each specimen `LM=N`, its points, and then lines of `KEY=value`.

use super::plain::{count, lines, number, point, quoted};
use super::{Format, LandmarkFile, Sample, numbered, three_dimensions};
use crate::{Error, NamedFile, Result, limits, list_some};

/// How tpsDig marks a missing landmark.
const MISSING: [f64; 2] = [-1.0; 2];

pub(super) fn parse(text: &str, stem: &str) -> Result<LandmarkFile> {
    let mut records: Vec<Record> = Vec::new();
    for (line, text) in lines(text) {
        let entry = text
            .split_once('=')
            .map(|(key, value)| (key.trim().to_ascii_uppercase(), value.trim()));
        match (entry, records.last_mut()) {
            (Some((key, _)), _) if key == "LM3" => return Err(three_dimensions().at_line(line)),
            (Some((key, value)), _) if key == "LM" => {
                limits::check(records.len() + 1, limits::SAMPLES, "specimens")?;
                records.push(Record::new(value, line));
            }
            (entry, Some(record)) => {
                let outcome = match entry {
                    Some((key, value)) => record.take_entry(&key, value, line),
                    None => record.take_point(text, line),
                };
                record.fault = record.fault.take().or(outcome.err());
            }
            (_, None) => {
                return Err(
                    Error::invalid(format!("expected LM=, found {}", quoted(text))).at_line(line)
                );
            }
        }
    }
    if records.is_empty() {
        return Err(Error::invalid("there is no specimen: a .tps file starts with LM="));
    }
    let name =
        |(index, record): (usize, &Record)| record.name().unwrap_or_else(|| numbered(stem, index));
    let names: Vec<String> = records.iter().enumerate().map(name).collect();
    let notes = notes(&records, &names);
    Ok(LandmarkFile {
        format: Format::Tps,
        samples: records.into_iter().zip(names).map(Record::into_sample).collect(),
        notes,
    })
}

fn notes(records: &[Record], names: &[String]) -> Vec<String> {
    let mut notes = Vec::new();
    let curve_points: usize = records.iter().map(|record| record.curve_points).sum();
    if curve_points > 0 {
        notes.push(format!("{curve_points} curve points are not landmarks, and were left out"));
    }
    let unscaled = records.iter().filter(|record| record.scale.is_none()).count();
    if unscaled > 0 {
        notes.push(format!(
            "{unscaled} of {} specimens have no SCALE, and so no size",
            records.len()
        ));
    }
    let doubtful = records
        .iter()
        .zip(names)
        .filter(|(record, _)| record.points.contains(&MISSING) && record.spans_the_mark());
    let doubtful = list_some(doubtful.map(|(_, name)| name));
    if !doubtful.is_empty() {
        notes.push(format!("-1 -1 was read as a place, since other x and y are negative too; write \"nan nan\" if it is missing: {doubtful}"));
    }
    notes
}

/// One specimen's lines.
#[derive(Default)]
struct Record<'a> {
    line: usize,
    stated: usize,
    points: Vec<[f64; 2]>,
    /// Whether a `KEY=value` line has ended the landmarks.
    past_landmarks: bool,
    curve_points: usize,
    /// The points that the last `POINTS=` has still to deliver.
    curve_points_due: usize,
    id: &'a str,
    image: &'a str,
    scale: Option<f64>,
    /// The first thing that is wrong.
    fault: Option<Error>,
}

impl<'a> Record<'a> {
    fn new(stated: &str, line: usize) -> Self {
        let within_limit =
            |stated| limits::check(stated, limits::LANDMARKS, "landmarks").map(|()| stated);
        match count(stated, line).and_then(within_limit) {
            Ok(stated) => Self { line, stated, ..Self::default() },
            Err(error) => Self { line, fault: Some(error.at_line(line)), ..Self::default() },
        }
    }

    fn take_entry(&mut self, key: &str, value: &'a str, line: usize) -> Result<()> {
        self.past_landmarks = !self.points.is_empty() || key == "POINTS";
        match key {
            "ID" => self.id = value,
            "IMAGE" => self.image = value,
            "POINTS" => self.curve_points_due = count(value, line)?,
            "SCALE" => self.scale = Some(number(value, line)?).filter(|&scale| scale > 0.0),
            _ => {}
        }
        Ok(())
    }

    fn take_point(&mut self, text: &str, line: usize) -> Result<()> {
        if self.curve_points_due > 0 {
            self.curve_points_due -= 1;
            self.curve_points += 1;
        } else if self.past_landmarks || self.points.len() == self.stated {
            return Err(Error::invalid(format!(
                "{} is beyond the stated number of points",
                quoted(text)
            ))
            .at_line(line));
        } else {
            self.points.push(point(text, line)?);
        }
        Ok(())
    }

    fn name(&self) -> Option<String> {
        let image = self.image.rsplit(['/', '\\']).next().map(|file| NamedFile::new(file).name);
        [Some(self.id.to_owned()), image].into_iter().flatten().find(|name| !name.is_empty())
    }

    /// Whether other points are negative in x and in y, so that `-1 -1` can be a real place.
    fn spans_the_mark(&self) -> bool {
        [0, 1]
            .iter()
            .all(|&axis| self.points.iter().any(|point| *point != MISSING && point[axis] < 0.0))
    }

    fn into_sample((mut record, name): (Self, String)) -> Result<Sample> {
        if let Some(fault) = record.fault {
            return Err(fault);
        }
        if record.points.len() != record.stated {
            let message = format!(
                "LM is {}, but {} points follow for {name}",
                record.stated,
                record.points.len()
            );
            return Err(Error::invalid(message).at_line(record.line));
        }
        if !record.spans_the_mark() {
            record
                .points
                .iter_mut()
                .filter(|point| **point == MISSING)
                .for_each(|point| *point = [f64::NAN; 2]);
        }
        Ok(Sample { scale: record.scale, ..Sample::from_pairs(name, record.points) })
    }
}
