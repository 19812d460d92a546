//! The table of parameters that a caller gives.

use std::collections::HashSet;

use ndarray::ArrayView2;

use super::{ColumnKind, ParameterError, Placement, RESULT_COLUMNS};

/// Named columns of numbers or text, with a row for each training mask.
///
/// Training chooses each column's [`ColumnKind`] from its values, its name and the masks, unless
/// [`with_kind`](Self::with_kind) gives it.
///
/// ```
/// use shape_segment::{ColumnKind, Parameters};
///
/// let parameters = Parameters::new()
///     .with_numbers("heading", [10.0, 350.0, f64::NAN])
///     .with_text("breed", [Some("arab"), None, Some("shire")])
///     .with_kind("heading", ColumnKind::Degrees)?;
/// # Ok::<(), shape_segment::ParameterError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parameters {
    pub(crate) columns: Vec<Column>,
    crops: Option<Vec<Crop>>,
}

/// Where a training mask lies in the larger image that its parameters were measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crop {
    /// The image column of the mask's first pixel.
    pub left: usize,
    /// The image row of the mask's first pixel.
    pub top: usize,
    /// Image pixels along the side of one mask pixel.
    pub step: std::num::NonZeroUsize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Column {
    pub name: String,
    pub values: Values,
    pub kind: Option<ColumnKind>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Values {
    Numbers(Vec<f64>),
    Text(Vec<Option<String>>),
}

impl Values {
    /// A row's value as a category's label.
    pub(crate) fn label(&self, row: usize) -> Option<String> {
        match self {
            Self::Numbers(values) => (!values[row].is_nan()).then(|| values[row].to_string()),
            Self::Text(values) => values[row].clone(),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Text(values) => values.len(),
        }
    }

    pub(super) fn blanks(&self) -> usize {
        match self {
            Self::Numbers(values) => values.iter().filter(|value| value.is_nan()).count(),
            Self::Text(values) => values.iter().filter(|value| value.is_none()).count(),
        }
    }
}

impl Parameters {
    /// No columns yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A column of numbers for each name, from an array with a row for each mask. NaN is a blank.
    pub fn from_array(
        names: &[impl AsRef<str>],
        values: ArrayView2<'_, f64>,
    ) -> Result<Self, ParameterError> {
        if names.len() != values.ncols() {
            return Err(ParameterError::NameCount { names: names.len(), columns: values.ncols() });
        }
        Ok(names.iter().zip(values.columns()).fold(Self::new(), |table, (name, column)| {
            table.with_numbers(name.as_ref(), column.iter().copied())
        }))
    }

    /// Adds a column of numbers. NaN is a blank.
    pub fn with_numbers(self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.with(name, Values::Numbers(values.into_iter().collect()))
    }

    /// Adds a column of text. `None` is a blank.
    pub fn with_text(
        self,
        name: &str,
        values: impl IntoIterator<Item = Option<impl Into<String>>>,
    ) -> Self {
        self.with(name, Values::Text(values.into_iter().map(|text| text.map(Into::into)).collect()))
    }

    fn with(mut self, name: &str, values: Values) -> Self {
        self.columns.push(Column { name: name.to_owned(), values, kind: None });
        self
    }

    /// Says how a column is to be learned.
    pub fn with_kind(mut self, name: &str, kind: ColumnKind) -> Result<Self, ParameterError> {
        let column = self.columns.iter_mut().find(|column| column.name == name);
        column.ok_or_else(|| ParameterError::NoSuchColumn(name.to_owned()))?.kind = Some(kind);
        Ok(self)
    }

    /// Says, for each row, that its mask was cut out of a larger image and shrunk, so that lengths,
    /// areas and points in the image keep their meaning.
    pub fn with_crops(self, crops: Vec<Crop>) -> Self {
        Self { crops: Some(crops), ..self }
    }

    /// A placement in a row's mask, as it is in the image that the row was measured in.
    pub(crate) fn uncropped(&self, row: usize, placement: Placement) -> Placement {
        let Some(crops) = &self.crops else { return placement };
        let step = crops[row].step.get() as f64;
        let place = |first: usize, position: f64| first as f64 + (position + 0.5) * step - 0.5;
        let (x, y) = (place(crops[row].left, placement.x), place(crops[row].top, placement.y));
        Placement { x, y, radius: placement.radius * step, ..placement }
    }

    /// The given rows, which must exist.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        fn pick<T: Clone>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row].clone()).collect()
        }
        let select = |column: &Column| Column {
            name: column.name.clone(),
            kind: column.kind,
            values: match &column.values {
                Values::Numbers(values) => Values::Numbers(pick(values, rows)),
                Values::Text(values) => Values::Text(pick(values, rows)),
            },
        };
        let crops = self.crops.as_ref().map(|crops| pick(crops, rows));
        Self { columns: self.columns.iter().map(select).collect(), crops }
    }

    pub(crate) fn check(&self, masks: usize) -> Result<(), ParameterError> {
        /// Squares of larger numbers overflow.
        const LARGEST: f64 = 1e150;
        if let Some(rows) = self.crops.as_ref().map(Vec::len).filter(|&rows| rows != masks) {
            return Err(ParameterError::RowCount { name: "crops".to_owned(), rows, masks });
        }
        let mut taken: HashSet<_> = RESULT_COLUMNS.map(String::from).into();
        for Column { name, values, kind } in &self.columns {
            if values.len() != masks {
                return Err(ParameterError::RowCount {
                    name: name.clone(),
                    rows: values.len(),
                    masks,
                });
            }
            if *kind == Some(ColumnKind::LeftOut) {
                continue;
            }
            let lower = name.to_lowercase();
            if !["", "_sd", "_probability"].iter().all(|end| taken.insert(format!("{lower}{end}")))
            {
                return Err(ParameterError::NameTaken(name.clone()));
            }
            if let Values::Numbers(values) = values
                && let Some(row) = values.iter().position(|value| value.abs() > LARGEST)
            {
                return Err(ParameterError::Infinite { name: name.clone(), row });
            }
        }
        Ok(())
    }
}
