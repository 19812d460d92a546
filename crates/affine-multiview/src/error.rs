/// Why a set of views could not be used. Indices count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An array does not have one row a point and one column a coordinate.
    #[error("expected {} points of {} coordinates, found {} of {}", expected[0], expected[1], found[0], found[1])]
    Dimensions {
        /// The rows and columns needed.
        expected: [usize; 2],
        /// The rows and columns given.
        found: [usize; 2],
    },
    /// Too few points are present.
    #[error("at least {needed} points are needed, not {found}")]
    TooFewPoints {
        /// The points present.
        found: usize,
        /// The least that will do.
        needed: usize,
    },
    /// Too few views were given.
    #[error("at least {needed} views are needed, not {found}")]
    TooFewViews {
        /// The views given.
        found: usize,
        /// The least that will do.
        needed: usize,
    },
    /// A coordinate is infinite, or is NaN where it does not mark a missing point.
    #[error("coordinate {axis} of point {point} is {value}")]
    NotFinite {
        /// The row.
        point: usize,
        /// The column.
        axis: usize,
        /// What it holds.
        value: f64,
    },
    /// All points of a view are at one place, or so far apart that their distances overflow.
    #[error("the points have no usable spread: their RMS radius is {radius}")]
    NoSpread {
        /// The RMS distance of the points from their centroid.
        radius: f64,
    },
    /// The third singular value of the tracks is no larger than noise would make it.
    #[error(
        "the views show no depth: the points are coplanar, or the view directions are too alike"
    )]
    NoDepth,
    /// A point is missing from every view.
    #[error("point {point} is missing from every view")]
    NeverSeen {
        /// The row.
        point: usize,
    },
    /// A stable point is not among the points.
    #[error("there is no point {point} among {count} points")]
    NoSuchPoint {
        /// The index asked for.
        point: usize,
        /// How many points there are.
        count: usize,
    },
    /// One view of several is at fault.
    #[error("view {view}: {cause}")]
    InView {
        /// Its position among the views.
        view: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A factorisation failed.
    #[error(transparent)]
    Numerics(#[from] shape_numerics::Error),
}

impl Error {
    pub(crate) fn in_view(self, view: usize) -> Self {
        Self::InView { view, cause: Box::new(self) }
    }
}
