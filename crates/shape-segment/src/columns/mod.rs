//! Parameters as people record them, and their passage to and from one matrix of like numbers.

mod choose;
mod codec;
mod parameters;
#[cfg(test)]
mod tests;

pub(crate) use codec::{Codec, Placement};
pub(crate) use parameters::Values;
pub use parameters::{Crop, Parameters};

/// The columns that a table of results has before the parameters. No parameter may be so named.
pub const RESULT_COLUMNS: [&str; 11] = [
    "name",
    "object",
    "rank",
    "confidence",
    "pose_x",
    "pose_y",
    "pose_scale",
    "pose_angle",
    "pose_mirrored",
    "mask_area",
    "filled_share",
];

/// How a parameter column is learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum ColumnKind {
    /// A number that does not depend on where the object is in the image, or how large.
    Number,
    /// The same number in every row.
    Constant,
    /// An angle that wraps after 360.
    Degrees,
    /// An angle that wraps after 2π.
    Radians,
    /// One of a few labels.
    Category,
    /// A number that grows with the object's size in pixels.
    Length,
    /// A number that grows with the square of the object's size in pixels.
    Area,
    /// The x of a point in the image, which moves with the object.
    ImageX,
    /// The y of a point in the image. It turns with the `ImageX` column just before it.
    ImageY,
    /// Not learned, and absent from results: all blank, an identifier or free text.
    LeftOut,
}

impl std::fmt::Display for ColumnKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Number => "plain number",
            Self::Constant => "constant",
            Self::Degrees => "angle in degrees",
            Self::Radians => "angle in radians",
            Self::Category => "category",
            Self::Length => "length that scales with the object",
            Self::Area => "area that scales with the object",
            Self::ImageX => "x in the image",
            Self::ImageY => "y in the image",
            Self::LeftOut => "left out (blank, identifier or free text)",
        })
    }
}

impl ColumnKind {
    /// After how much an angle wraps.
    pub(crate) fn period(self) -> Option<f64> {
        match self {
            Self::Degrees => Some(360.0),
            Self::Radians => Some(std::f64::consts::TAU),
            _ => None,
        }
    }

    /// How far apart two values are: for an angle, the short way round.
    pub(crate) fn distance(self, a: f64, b: f64) -> f64 {
        match self.period() {
            Some(period) => ((a - b + period / 2.0).rem_euclid(period) - period / 2.0).abs(),
            None => (a - b).abs(),
        }
    }
}

/// How training took one parameter column.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ParameterColumn {
    /// The column's name.
    pub name: String,
    /// How it is learned.
    pub kind: ColumnKind,
    /// The training rows in which it was blank.
    pub blanks: usize,
    /// A category's labels. Empty for other kinds.
    pub labels: Vec<String>,
}

/// One recovered parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Estimate {
    /// A number in the column's own unit.
    Number {
        /// The most likely value.
        value: f64,
        /// Its standard deviation.
        sd: f64,
    },
    /// One of a category's labels.
    Category {
        /// The most likely label.
        label: String,
        /// Its probability, from 0 to 1.
        probability: f64,
    },
}

impl Estimate {
    /// The value, if this is a number.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number { value, .. } => Some(*value),
            Self::Category { .. } => None,
        }
    }
}

/// What is wrong with the parameters.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ParameterError {
    /// The name is one of [`RESULT_COLUMNS`], or that of another parameter or of its spread.
    #[error("the parameter \"{0}\" would clash with another column of the results; rename it")]
    NameTaken(String),
    /// There must be one name for each column of the array.
    #[error("{names} names for {columns} parameter columns")]
    NameCount {
        /// The names given.
        names: usize,
        /// The array's columns.
        columns: usize,
    },
    /// There must be one row for each mask.
    #[error("the parameter \"{name}\" has {rows} rows, for {masks} masks")]
    RowCount {
        /// The column.
        name: String,
        /// Its rows.
        rows: usize,
        /// The masks.
        masks: usize,
    },
    /// NaN marks a blank, but infinity means nothing.
    #[error("the parameter \"{name}\" is infinite or too large in row {row}")]
    Infinite {
        /// The column.
        name: String,
        /// The row, from 0.
        row: usize,
    },
    /// A kind was given for a column that does not exist.
    #[error("there is no parameter \"{0}\"")]
    NoSuchColumn(String),
    /// The column's values do not bear the kind that was given.
    #[error("the values of the parameter \"{name}\" cannot be taken as: {kind}")]
    WrongKind {
        /// The column.
        name: String,
        /// The kind given.
        kind: ColumnKind,
    },
}
