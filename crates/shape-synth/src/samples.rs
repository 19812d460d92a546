use ndarray::Array2;

/// Masks with the parameters that made them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Samples {
    /// The silhouettes.
    pub masks: Vec<Array2<bool>>,
    /// The name of each column of `parameters`.
    pub names: Vec<String>,
    /// A row for each mask.
    pub parameters: Array2<f64>,
}

impl Samples {
    pub(crate) fn collect(
        names: Vec<String>,
        samples: impl Iterator<Item = (Array2<bool>, Vec<f64>)>,
    ) -> Self {
        let (masks, rows): (Vec<_>, Vec<_>) = samples.unzip();
        let parameters =
            Array2::from_shape_fn((rows.len(), names.len()), |(row, column)| rows[row][column]);
        Self { masks, names, parameters }
    }
}
