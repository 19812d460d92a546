use std::fmt;

/// The kinds of model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The flexible shape model: Procrustes alignment and PCA. For data with no change of view.
    Flat,
    /// The paper's ISPM: a coupled-view model of shapes aligned to two basis views.
    Paper,
    /// The same model with all shapes and cameras estimated together.
    Refined,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Flat => "flat",
            Self::Paper => "paper",
            Self::Refined => "refined",
        })
    }
}

/// Options of [`Model::fit`](crate::Model::fit).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The kind of model. By default [`Method::Refined`] if the samples foreshorten as a turning
    /// object does, and otherwise [`Method::Flat`].
    pub method: Option<Method>,
    /// How many shape modes to keep, if the data bears that many. By default the fewest that hold
    /// 98% of the variance above the noise, and at most 20.
    pub modes: Option<usize>,
    /// The most rounds of each iterative stage. Default 100.
    pub max_rounds: usize,
    /// Options of [`Method::Paper`].
    pub paper: PaperOptions,
}

impl Default for Options {
    fn default() -> Self {
        Self { method: None, modes: None, max_rounds: 100, paper: PaperOptions::default() }
    }
}

/// The choices within the paper's method.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PaperOptions {
    /// Fix the geometry on a subset of points that RANSAC finds, as the paper does with six. By
    /// default all points are used, which is more accurate.
    pub stable: Option<affine_multiview::StableOptions>,
    /// Whether to enforce shape correspondence (section 3). On by default.
    pub correspondence: bool,
    /// Start from the best pair of samples, as the paper does, not from two virtual views. Off by
    /// default.
    pub real_references: bool,
}

impl Default for PaperOptions {
    fn default() -> Self {
        Self { stable: None, correspondence: true, real_references: false }
    }
}
