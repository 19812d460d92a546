//! From columns of any kind to one matrix, and from a prediction of its rows back.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView1, ArrayView2, s};

use super::choose::{Evidence, MOST_LABELS, labels, point_of};
use super::parameters::Column;
use super::{ColumnKind, Estimate, ParameterColumn, ParameterError, Parameters, Values};

/// Where an object is in its image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// The centroid.
    pub x: f64,
    pub y: f64,
    /// The RMS radius in pixels.
    pub radius: f64,
    /// The unit directions, in the image, of the model's x and y axes.
    pub axes: [[f64; 2]; 2],
}

impl Placement {
    pub(crate) fn upright(x: f64, y: f64, radius: f64) -> Self {
        Self { x, y, radius, axes: [[1.0, 0.0], [0.0, 1.0]] }
    }

    /// What a value of this kind is measured from, and in what unit.
    fn origin_and_unit(&self, kind: ColumnKind) -> (f64, f64) {
        match kind {
            ColumnKind::Length => (0.0, self.radius),
            ColumnKind::Area => (0.0, self.radius * self.radius),
            ColumnKind::ImageX => (self.x, self.radius),
            ColumnKind::ImageY => (self.y, self.radius),
            _ => (0.0, 1.0),
        }
    }

    pub(crate) fn to_relative(self, kind: ColumnKind, value: f64) -> f64 {
        let (origin, unit) = self.origin_and_unit(kind);
        (value - origin) / unit
    }

    pub(crate) fn to_absolute(self, kind: ColumnKind, relative: f64) -> f64 {
        let (origin, unit) = self.origin_and_unit(kind);
        origin + unit * relative
    }
}

/// How the columns map to the matrix. Its columns have mean 0 and, on average, variance 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Codec {
    columns: Vec<ParameterColumn>,
    left_out: Vec<String>,
    /// For each column: a constant's value, or where an angle's turn starts.
    anchors: Vec<f64>,
    /// For each dimension of the matrix, what was subtracted and what it was then divided by.
    centres: Vec<f64>,
    scales: Vec<f64>,
}

impl Codec {
    /// The codec and its matrix, in which a blank is NaN. `shapes` has a row for each mask, in any
    /// coordinates in which like shapes are near. The matrix may have no columns.
    pub(crate) fn fit(
        parameters: &Parameters,
        placements: &[Placement],
        shapes: ArrayView2<'_, f64>,
    ) -> Result<(Self, Array2<f64>), ParameterError> {
        parameters.check(placements.len())?;
        let placements =
            placements.iter().enumerate().map(|(row, &at)| parameters.uncropped(row, at));
        let placements = &placements.collect::<Vec<_>>();
        let evidence = Evidence::new(placements, shapes);
        let (mut codec, mut kept) = (Self::default(), Vec::new());
        for column in &parameters.columns {
            match column.kind.unwrap_or_else(|| evidence.kind_of(column)) {
                ColumnKind::LeftOut => codec.left_out.push(column.name.clone()),
                kind => {
                    codec.add(column, kind)?;
                    kept.push(&column.values);
                }
            }
        }
        let mut matrix = codec.expand(&kept, placements);
        codec.standardise(&mut matrix);
        Ok((codec, matrix))
    }

    fn add(&mut self, column: &Column, kind: ColumnKind) -> Result<(), ParameterError> {
        let Column { name, values, .. } = column;
        let labels = if kind == ColumnKind::Category { labels(values) } else { Vec::new() };
        let lowest = match values {
            _ if kind == ColumnKind::Category => {
                (1..=MOST_LABELS).contains(&labels.len()).then_some(0.0)
            }
            Values::Numbers(values) => {
                values.iter().copied().filter(|v| !v.is_nan()).reduce(f64::min)
            }
            Values::Text(_) => None,
        };
        let lowest =
            lowest.ok_or_else(|| ParameterError::WrongKind { name: name.clone(), kind })?;
        self.anchors.push(match kind.period() {
            Some(period) if lowest < 0.0 => -period / 2.0,
            Some(_) => 0.0,
            None => lowest,
        });
        self.columns.push(ParameterColumn {
            name: name.clone(),
            kind,
            blanks: values.blanks(),
            labels,
        });
        Ok(())
    }

    /// The learned columns, in the order of [`decode`](Self::decode)'s estimates.
    pub(crate) fn columns(&self) -> &[ParameterColumn] {
        &self.columns
    }

    /// The names of the columns that are not learned.
    pub(crate) fn left_out(&self) -> &[String] {
        &self.left_out
    }

    /// The number of the matrix's columns.
    pub(crate) fn dimensions(&self) -> usize {
        self.columns.iter().map(width).sum()
    }

    /// Whether a codec read from a file is safe to use.
    #[cfg(feature = "serde")]
    pub(crate) fn is_valid(&self) -> bool {
        let is_whole = |column: &ParameterColumn| {
            column.kind != ColumnKind::LeftOut
                && column.labels.is_empty() != (column.kind == ColumnKind::Category)
        };
        self.columns.iter().all(is_whole)
            && self.anchors.len() == self.columns.len()
            && [self.centres.len(), self.scales.len()] == [self.dimensions(); 2]
            && self.anchors.iter().chain(&self.centres).chain(&self.scales).all(|v| v.is_finite())
    }

    /// Each column with the first of its dimensions.
    fn starts(&self) -> impl Iterator<Item = (&ParameterColumn, usize)> {
        self.columns.iter().scan(0, |next, column| {
            *next += width(column);
            Some((column, *next - width(column)))
        })
    }

    /// The dimension of the x of each point in the image. Its y is the next.
    fn points(&self) -> Vec<usize> {
        let pairs = self.starts().zip(self.columns.iter().skip(1));
        let points = pairs
            .filter(|((x, _), y)| (x.kind, y.kind) == (ColumnKind::ImageX, ColumnKind::ImageY));
        points.map(|((_, start), _)| start).collect()
    }

    fn expand(&self, values: &[&Values], placements: &[Placement]) -> Array2<f64> {
        let mut matrix = Array2::from_elem((placements.len(), self.dimensions()), f64::NAN);
        let points = self.points();
        for (row, (mut cells, placement)) in
            matrix.rows_mut().into_iter().zip(placements).enumerate()
        {
            for ((column, start), values) in self.starts().zip(values) {
                match (column.kind, column.kind.period(), values) {
                    (ColumnKind::Constant, ..) => {}
                    (ColumnKind::Category, ..) | (_, _, Values::Text(_)) => {
                        let Some(own) = values.label(row) else { continue };
                        for (offset, label) in column.labels.iter().take(width(column)).enumerate()
                        {
                            cells[start + offset] = f64::from(*label == own);
                        }
                    }
                    (_, Some(period), Values::Numbers(values)) => {
                        (cells[start], cells[start + 1]) =
                            (values[row] / period * std::f64::consts::TAU).sin_cos();
                    }
                    (kind, None, Values::Numbers(values)) => {
                        cells[start] = placement.to_relative(kind, values[row])
                    }
                }
            }
            for &x in &points {
                [cells[x], cells[x + 1]] =
                    placement.axes.map(|axis| axis[0] * cells[x] + axis[1] * cells[x + 1]);
            }
        }
        matrix
    }

    /// Dimensions that share a unit are scaled together, so that one that hardly moves stays small.
    /// A family of `n` columns gets the variance of `√n` single ones: more, but not all.
    fn standardise(&mut self, matrix: &mut Array2<f64>) {
        let mut variances = Vec::new();
        for mut dimension in matrix.columns_mut() {
            let centre = mean_of_filled(dimension.iter().copied());
            dimension -= centre;
            self.centres.push(centre);
            variances.push(mean_of_filled(dimension.iter().map(|value| value * value)));
        }
        let families = self.families();
        let scales_with_size = |kind| matches!(kind, ColumnKind::Length | ColumnKind::Area);
        let ratios = self.starts().filter(|(column, _)| scales_with_size(column.kind));
        let ratios: Vec<_> = ratios.map(|(_, start)| start).collect();
        let total_weight: f64 = families.iter().map(|(count, _)| (*count as f64).sqrt()).sum();
        self.scales = vec![1.0; variances.len()];
        for (count, dimensions) in families {
            let wanted = variances.len() as f64 * (count as f64).sqrt() / total_weight;
            let variance: f64 = dimensions.iter().map(|&dimension| variances[dimension]).sum();
            let is_ratio = ratios.contains(&dimensions[0]);
            // Rounding is all that varies in a length that is an exact multiple of the radius.
            let least = if is_ratio { 1e-3 * self.centres[dimensions[0]].abs() } else { 0.0 };
            let scale = (variance / wanted).sqrt().max(least);
            for dimension in dimensions {
                self.scales[dimension] = scale.max(f64::MIN_POSITIVE);
                matrix.slice_mut(s![.., dimension]).mapv_inplace(|v| v / self.scales[dimension]);
            }
        }
    }

    /// The groups of columns that share a unit: how many columns, and their dimensions.
    fn families(&self) -> Vec<(usize, Vec<usize>)> {
        /// So many differently named points are a skeleton, all in one unit.
        const SKELETON_POINTS: usize = 4;
        #[derive(PartialEq, Eq, PartialOrd, Ord)]
        enum Family {
            Image,
            Point(String),
            Alone(usize),
        }
        let point = |column: &ParameterColumn| {
            point_of(&column.name).filter(|_| column.kind == ColumnKind::Number)
        };
        let names: std::collections::BTreeSet<_> = self.columns.iter().filter_map(point).collect();
        let mut families = BTreeMap::<_, (usize, Vec<usize>)>::new();
        for (column, start) in self.starts().filter(|(column, _)| width(column) > 0) {
            let family = match (column.kind, point(column)) {
                (ColumnKind::ImageX | ColumnKind::ImageY, _) => Family::Image,
                (_, Some(_)) if names.len() >= SKELETON_POINTS => Family::Point(String::new()),
                (_, Some(name)) => Family::Point(name),
                (_, None) => Family::Alone(start),
            };
            let (count, dimensions) = families.entry(family).or_default();
            *count += 1;
            dimensions.extend(start..start + width(column));
        }
        families.into_values().collect()
    }

    /// The estimates for an object at `placement`, from a predicted row of the matrix and the
    /// standard deviation of each of its dimensions.
    pub(crate) fn decode(
        &self,
        mean: ArrayView1<'_, f64>,
        sd: ArrayView1<'_, f64>,
        placement: Placement,
    ) -> Vec<Estimate> {
        let scales = ArrayView1::from(&self.scales);
        let (mut mean, mut sd) = (&mean * &scales + ArrayView1::from(&self.centres), &sd * &scales);
        let [right, down] = placement.axes;
        for x in self.points() {
            [mean[x], mean[x + 1]] = [0, 1].map(|i| right[i] * mean[x] + down[i] * mean[x + 1]);
            [sd[x], sd[x + 1]] = [0, 1].map(|i| (right[i] * sd[x]).hypot(down[i] * sd[x + 1]));
        }
        let estimate = |((column, start), &anchor): ((&ParameterColumn, usize), &f64)| match (
            column.kind,
            column.kind.period(),
        ) {
            (ColumnKind::Constant, _) => Estimate::Number { value: anchor, sd: 0.0 },
            (ColumnKind::Category, _) => {
                likeliest(&column.labels, mean.slice(s![start..start + width(column)]))
            }
            (_, Some(period)) => {
                let (sine, cosine, unit) =
                    (mean[start], mean[start + 1], period / std::f64::consts::TAU);
                let value = anchor + (sine.atan2(cosine) * unit - anchor).rem_euclid(period);
                // A short mean vector means doubt, up to that of an angle drawn at random.
                let spread = unit * sd[start].max(sd[start + 1]) / sine.hypot(cosine);
                Estimate::Number { value, sd: spread.min(period / 12f64.sqrt()) }
            }
            (kind, None) => Estimate::Number {
                value: placement.to_absolute(kind, mean[start]),
                sd: sd[start] * placement.origin_and_unit(kind).1,
            },
        };
        self.starts().zip(&self.anchors).map(estimate).collect()
    }
}

/// How many dimensions of the matrix a column takes.
fn width(column: &ParameterColumn) -> usize {
    match column.kind {
        ColumnKind::Constant | ColumnKind::LeftOut => 0,
        ColumnKind::Category if column.labels.len() < 2 => 0,
        ColumnKind::Category => column.labels.len(),
        ColumnKind::Degrees | ColumnKind::Radians => 2,
        _ => 1,
    }
}

fn mean_of_filled(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .filter(|value| !value.is_nan())
        .fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}

/// The predicted indicators of the labels estimate their probabilities.
fn likeliest(labels: &[String], indicators: ArrayView1<'_, f64>) -> Estimate {
    let total: f64 = indicators.iter().map(|indicator| indicator.max(0.0)).sum();
    let best = indicators.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1));
    let (index, probability) = best
        .map_or((0, 1.0), |(index, best)| (index, best.max(0.0) / total.max(f64::MIN_POSITIVE)));
    Estimate::Category { label: labels[index].clone(), probability }
}
