//! Settings of training and of the search.

use crate::Error;

/// The most hypotheses of one search.
const MOST_HYPOTHESES: usize = 100;

/// Options of [`Model::fit`](crate::Model::fit).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrainOptions {
    /// The dimensions of the latent spaces, falling. Few or simple shapes get fewer. Default `[10, 4, 2]`.
    pub levels: Vec<usize>,
    /// The latent spaces learn from at most this many well-spread examples, from 2 up. The time of
    /// training grows with its cube. Default 256.
    pub latent_examples: usize,
    /// Whether to turn and mirror the masks to match each other. Default `None`: only if they
    /// come in mixed orientations and have neither parameters nor solids, whose meaning it could change.
    pub align: Option<bool>,
    /// Steps in learning the appearance from photos. Default `None`: 8 for each photo, within 100
    /// to 2000.
    pub appearance_steps: Option<usize>,
    /// Seeds the learning of appearance. Nothing else is random. Default 0.
    pub seed: u64,
}

impl Default for TrainOptions {
    fn default() -> Self {
        Self {
            levels: vec![10, 4, 2],
            latent_examples: 256,
            align: None,
            appearance_steps: None,
            seed: 0,
        }
    }
}

/// How a search starts and where its parameters come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub enum Method {
    /// Starts from the best of a scan over the training shapes, and reads the parameters from the
    /// final mask.
    #[default]
    Refined,
    /// The paper's search alone, for comparison: it starts from the centre of the latent space,
    /// upright, and reads the parameters from the latent point.
    Paper,
}

/// Options of a search.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The most hypotheses to return, from 1 to 100. Default 3.
    pub hypotheses: usize,
    /// Default [`Method::Refined`].
    pub method: Method,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { hypotheses: 3, method: Method::default() }
    }
}

impl SearchOptions {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let valid = (1..=MOST_HYPOTHESES).contains(&self.hypotheses);
        valid.then_some(()).ok_or(Error::Option("the number of hypotheses must be from 1 to 100"))
    }
}
