//! Testing a fold's model, and the baselines, on one held-out sample.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use levelset_dct::Pose;
use ndarray::{Array2, Zip};

use super::thumbnail::{RADIUS, Thumbnail, moved, overlap};
use super::{Known, Score};
use crate::columns::{Placement, Values};
use crate::{ColumnKind, Error, Estimate, Model, ParameterColumn, Rect, SearchOptions, Start};

/// The share of an object that the test of completion hides.
const HIDDEN_SHARE: f64 = 0.25;
/// That test is slow, and this many evenly spaced samples settle its mean.
const MOST_COMPLETIONS: usize = 400;
/// How far each side of a box is too far out, as a share of the box.
const BOX_SLACK: f64 = 0.05;
const UNMEASURED: Score = Score { model: f64::NAN, nearest: f64::NAN, mean: f64::NAN };

pub(super) struct Trial {
    pub sample: usize,
    pub own_shape: Score,
    pub completed: Score,
    pub from_photo: Score,
    /// For each parameter, the error of rank 1, and the least of any rank.
    pub errors: Vec<Score>,
    pub least_errors: Vec<f64>,
}

pub(super) struct Fold<'a> {
    known: &'a Known<'a>,
    model: &'a Model,
    trained: &'a [usize],
    search: &'a SearchOptions,
    mean_shape: Array2<bool>,
    columns: Vec<Recorded<'a>>,
}

/// A parameter as it was recorded.
struct Recorded<'a> {
    column: &'a ParameterColumn,
    values: &'a Values,
    /// The training rows' mean or commonest value.
    typical: Option<Estimate>,
}

impl<'a> Fold<'a> {
    pub(super) fn new(
        known: &'a Known<'a>,
        model: &'a Model,
        trained: &'a [usize],
        columns: &'a [ParameterColumn],
        search: &'a SearchOptions,
    ) -> Self {
        let recorded = |column: &'a ParameterColumn| {
            let values = &known
                .examples
                .parameters?
                .columns
                .iter()
                .find(|own| own.name == column.name)?
                .values;
            let recorded = Recorded { column, values, typical: None };
            Some(Recorded { typical: recorded.typical_of(trained), ..recorded })
        };
        let mean_shape =
            Thumbnail::mean(trained.iter().map(|&row| &known.thumbnails[row])).to_mask();
        Self {
            known,
            model,
            trained,
            search,
            mean_shape,
            columns: columns.iter().filter_map(recorded).collect(),
        }
    }

    pub(super) fn test(&self, sample: usize) -> Result<Trial, Error> {
        let Known { examples, poses, thumbnails } = self.known;
        let (mask, pose, thumbnail) =
            (&examples.masks[sample], &poses[sample], &thumbnails[sample]);
        let mean_shape = moved(self.mean_shape.view(), &Thumbnail::pose(), pose, mask.dim());

        let found = self.model.repair(mask.view(), self.search)?;
        let nearest = self
            .trained
            .iter()
            .min_by_key(|&&row| thumbnail.distance(&thumbnails[row]).to_bits())
            .map_or(0, |&row| row);
        let own_shape = Score {
            model: overlap(&found.best().shape(), mask),
            nearest: overlap(&self.in_place(nearest, sample), mask),
            mean: overlap(&mean_shape, mask),
        };
        let (mut errors, mut least_errors) = (Vec::new(), Vec::new());
        for recorded in &self.columns {
            let index = self
                .model
                .parameter_columns()
                .iter()
                .position(|own| own.name == recorded.column.name);
            let of_ranks = found.hypotheses.iter().map(|hypothesis| {
                let estimate = index
                    .map(|index| self.uncropped(sample, recorded, &hypothesis.parameters[index]));
                recorded.error(sample, estimate.as_ref())
            });
            let of_ranks: Vec<_> = of_ranks.collect();
            let (nearest, mean) = (
                recorded.error(sample, recorded.value(nearest).as_ref()),
                recorded.error(sample, recorded.typical.as_ref()),
            );
            errors.push(Score { model: of_ranks[0], nearest, mean });
            least_errors.push(of_ranks.into_iter().fold(f64::NAN, f64::min));
        }

        Ok(Trial {
            sample,
            own_shape,
            completed: self.test_completion(sample, &mean_shape)?,
            from_photo: self.test_photo(sample)?,
            errors,
            least_errors,
        })
    }

    /// A training mask at the place and size of `sample`.
    fn in_place(&self, row: usize, sample: usize) -> Array2<bool> {
        let Known { examples, poses, .. } = self.known;
        moved(examples.masks[row].view(), &poses[row], &poses[sample], examples.masks[sample].dim())
    }

    fn rank_one(&self) -> SearchOptions {
        SearchOptions { hypotheses: 1, ..*self.search }
    }

    fn test_completion(&self, sample: usize, mean_shape: &Array2<bool>) -> Result<Score, Error> {
        let Known { examples, poses, thumbnails } = self.known;
        if !sample.is_multiple_of(examples.masks.len().div_ceil(MOST_COMPLETIONS)) {
            return Ok(UNMEASURED);
        }
        let (mask, pose, thumbnail) =
            (&examples.masks[sample], &poses[sample], &thumbnails[sample]);
        let seen = unhidden(mask, sample);
        let evidence = Zip::from(mask)
            .and(&seen)
            .map_collect(|&inside, &seen| if seen { f32::from(inside) } else { 0.5 });
        let seen_cells = Thumbnail::of(seen.view(), pose);
        let nearest = self
            .trained
            .iter()
            .min_by_key(|&&row| thumbnail.mismatch(&thumbnails[row], &seen_cells))
            .map_or(0, |&row| row);
        let filled_from = |shape: &Array2<bool>| {
            overlap(
                &Zip::from(mask)
                    .and(&seen)
                    .and(shape)
                    .map_collect(|&own, &seen, &other| if seen { own } else { other }),
                mask,
            )
        };
        Ok(Score {
            model: overlap(
                &self.model.complete(evidence.view(), &self.rank_one())?.best().mask(),
                mask,
            ),
            nearest: filled_from(&self.in_place(nearest, sample)),
            mean: filled_from(mean_shape),
        })
    }

    fn test_photo(&self, sample: usize) -> Result<Score, Error> {
        let Some(photos) = self.known.examples.photos else { return Ok(UNMEASURED) };
        let mask = &self.known.examples.masks[sample];
        let (tight, mean) = (bounds(mask), bounds(&self.mean_shape));
        let [across, down] = [tight.width, tight.height].map(|side| (BOX_SLACK * side).max(2.0));
        let loose = Rect {
            x: tight.x - across,
            y: tight.y - down,
            width: tight.width + 2.0 * across,
            height: tight.height + 2.0 * down,
        };
        let found =
            self.model.segment(photos[sample].view(), Start::Box(loose), &self.rank_one())?;
        let pose_of = |rect: Rect| {
            Pose::new(
                rect.x + rect.width / 2.0,
                rect.y + rect.height / 2.0,
                (rect.width * rect.height).sqrt(),
            )
        };
        let mean_in_box =
            moved(self.mean_shape.view(), &pose_of(mean), &pose_of(tight), mask.dim());
        Ok(Score {
            model: overlap(&found.best().mask(), mask),
            mean: overlap(&mean_in_box, mask),
            ..UNMEASURED
        })
    }

    /// An estimate from a mask, as it is in the image that the parameters were measured in.
    fn uncropped(&self, sample: usize, recorded: &Recorded<'_>, estimate: &Estimate) -> Estimate {
        let (Some(value), Some(table)) = (estimate.number(), self.known.examples.parameters) else {
            return estimate.clone();
        };
        let (pose, kind) = (self.known.poses[sample], recorded.column.kind);
        let placement = Placement::upright(pose.x, pose.y, pose.scale * RADIUS);
        number(
            table
                .uncropped(sample, placement)
                .to_absolute(kind, placement.to_relative(kind, value)),
        )
    }
}

impl Recorded<'_> {
    fn value(&self, row: usize) -> Option<Estimate> {
        match self.values {
            Values::Numbers(values) if self.column.kind != ColumnKind::Category => {
                Some(values[row]).filter(|value| !value.is_nan()).map(number)
            }
            values => values.label(row).map(|label| Estimate::Category { label, probability: 1.0 }),
        }
    }

    fn typical_of(&self, rows: &[usize]) -> Option<Estimate> {
        if self.column.kind == ColumnKind::Category {
            let mut rows_of_label = BTreeMap::<_, Vec<_>>::new();
            for &row in rows {
                self.values
                    .label(row)
                    .into_iter()
                    .for_each(|label| rows_of_label.entry(label).or_default().push(row));
            }
            return self.value(rows_of_label.values().max_by_key(|rows| rows.len())?[0]);
        }
        let values: Vec<_> = rows.iter().filter_map(|&row| self.value(row)?.number()).collect();
        let mean = |of: &dyn Fn(f64) -> f64| {
            values.iter().map(|&value| of(value)).sum::<f64>() / values.len() as f64
        };
        Some(number(match self.column.kind.period().map(|period| TAU / period) {
            Some(rate) => {
                mean(&|value| (value * rate).sin()).atan2(mean(&|value| (value * rate).cos()))
                    / rate
            }
            None => mean(&|value| value),
        }))
    }

    /// NaN where either is blank.
    fn error(&self, row: usize, estimate: Option<&Estimate>) -> f64 {
        match (self.value(row), estimate) {
            (Some(Estimate::Number { value, .. }), Some(Estimate::Number { value: other, .. })) => {
                self.column.kind.distance(value, *other)
            }
            (
                Some(Estimate::Category { label, .. }),
                Some(Estimate::Category { label: other, .. }),
            ) => f64::from(label != *other),
            _ => f64::NAN,
        }
    }
}

fn number(value: f64) -> Estimate {
    Estimate::Number { value, sd: 0.0 }
}

/// The pixels on the near side of a line that cuts off part of the object. Its direction turns by
/// the golden angle from one sample to the next.
fn unhidden(mask: &Array2<bool>, sample: usize) -> Array2<bool> {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let (sin, cos) = (sample as f64 * GOLDEN_ANGLE).sin_cos();
    let depth = |(y, x): (usize, usize)| cos * x as f64 + sin * y as f64;
    let mut depths: Vec<_> =
        mask.indexed_iter().filter(|&(_, &inside)| inside).map(|(place, _)| depth(place)).collect();
    let last_seen = ((1.0 - HIDDEN_SHARE) * depths.len() as f64) as usize;
    let limit = *depths.select_nth_unstable_by(last_seen, f64::total_cmp).1;
    Array2::from_shape_fn(mask.dim(), |place| depth(place) <= limit)
}

fn bounds(mask: &Array2<bool>) -> Rect {
    let inside = || mask.indexed_iter().filter(|&(_, &inside)| inside).map(|((y, x), _)| [x, y]);
    let [x, y] = [0, 1].map(|axis| inside().map(|point| point[axis]).min().unwrap_or(0) as f64);
    let [right, bottom] =
        [0, 1].map(|axis| inside().map(|point| point[axis]).max().unwrap_or(0) as f64);
    Rect { x, y, width: right + 1.0 - x, height: bottom + 1.0 - y }
}
