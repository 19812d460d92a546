//! What `segment` and `fit` write: masks and solids as they are found, the table and report in order.

use std::path::{Path, PathBuf};

use shape_spaces::io::{self, TableWriter};
use shape_spaces::ndarray::{Array2, Array3};
use shape_spaces::{ColumnKind, Estimate, Found, Model, Pose, RESULT_COLUMNS};

use super::{Shared, card};
use crate::page::Report;
use crate::{Result, output};

const MASKS: &str = "masks";
const SOLIDS: &str = "solids";
const TABLE: &str = "results.csv";

/// What is kept of one object once its files are written.
pub(super) struct Entry {
    name: String,
    object: usize,
    rows: Vec<Row>,
    card: Option<String>,
}

struct Row {
    confidence: f64,
    pose: Pose,
    mask_area: usize,
    filled_share: f64,
    parameters: Vec<Estimate>,
}

impl Shared {
    /// Writes one object's own files, from any thread. `picture` is the input as the report shows it.
    pub(super) fn write_object(
        &self,
        model: &Model,
        name: &str,
        object: usize,
        found: &Found,
        picture: Option<&Array3<u8>>,
    ) -> Result<Entry> {
        let Shared { output, report, .. } = self;
        let stem = if object == 1 { name.to_owned() } else { format!("{name}.object{object}") };
        let best = found.best();
        let mask = best.mask();
        let solid = best.solid().map_err(|error| format!("{stem}: {error}"))?;
        io::write_mask(output.join(MASKS).join(format!("{stem}.png")), mask.view())?;
        if let Some(solid) = solid {
            io::write_obj(
                output.join(SOLIDS).join(format!("{stem}.obj")),
                solid.vertices(),
                solid.triangles(),
            )?;
        }
        let card = picture
            .filter(|_| *report)
            .map(|picture| card::draw(model, &stem, found, picture.view()));
        let rows = found.hypotheses.iter().enumerate().map(|(rank, hypothesis)| Row {
            confidence: hypothesis.confidence,
            pose: hypothesis.pose,
            mask_area: if rank == 0 { area(&mask) } else { area(&hypothesis.mask()) },
            filled_share: hypothesis.filled_share,
            parameters: hypothesis.parameters.clone(),
        });
        Ok(Entry { name: name.to_owned(), object, rows: rows.collect(), card: card.transpose()? })
    }
}

fn area(mask: &Array2<bool>) -> usize {
    mask.fold(0, |count, &inside| count + usize::from(inside))
}

pub(super) struct Results {
    folder: PathBuf,
    table: TableWriter,
    report: Option<Report>,
    objects: usize,
}

impl Results {
    pub(super) fn create(
        shared: &Shared,
        model: &Model,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self> {
        let mut entries = vec![MASKS, TABLE];
        entries.extend(model.has_solids().then_some(SOLIDS));
        entries.extend(Report::ENTRIES.into_iter().filter(|_| shared.report));
        output::prepare_folder(&shared.output, &entries, inputs)?;
        let parameters = model.parameter_columns().iter().flat_map(|column| {
            let doubt = if column.kind == ColumnKind::Category { "probability" } else { "sd" };
            [column.name.clone(), format!("{}_{doubt}", column.name)]
        });
        let header = RESULT_COLUMNS.map(String::from).into_iter().chain(parameters);
        Ok(Self {
            folder: shared.output.clone(),
            table: TableWriter::create(shared.output.join(TABLE), header)?,
            report: shared.report.then(|| Report::new(&shared.output)).transpose()?,
            objects: 0,
        })
    }

    pub(super) fn add(&mut self, entry: Entry) -> Result {
        for (row, rank) in entry.rows.iter().zip(1..) {
            let Pose { x, y, scale, angle, mirrored } = row.pose;
            let table = self.table.text(&entry.name);
            let counts = [entry.object as f64, f64::from(rank), row.confidence];
            let pose = [x, y, scale, angle.to_degrees(), f64::from(mirrored)];
            for number in
                counts.into_iter().chain(pose).chain([row.mask_area as f64, row.filled_share])
            {
                table.number(number);
            }
            for estimate in &row.parameters {
                match estimate {
                    Estimate::Number { value, sd } => table.number(*value).number(*sd),
                    Estimate::Category { label, probability } => {
                        table.text(label).number(*probability)
                    }
                };
            }
            table.end_row()?;
        }
        if let (Some(report), Some(card)) = (&mut self.report, &entry.card) {
            report.add(entry.rows[0].confidence, card)?;
        }
        self.objects += 1;
        Ok(())
    }

    /// A batch in which every input failed leaves an earlier run's table and report.
    pub(super) fn finish(self) -> Result {
        if self.objects == 0 {
            return Ok(());
        }
        self.table.finish()?;
        let plural = if self.objects == 1 { "" } else { "s" };
        say!("wrote {} mask{plural} and {TABLE} to {}", self.objects, self.folder.display());
        if let Some(report) = self.report {
            say!("wrote {}", report.finish("Results", card::INTRODUCTION)?.display());
        }
        Ok(())
    }
}
