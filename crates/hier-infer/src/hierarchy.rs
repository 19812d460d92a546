//! Learning the levels, and the similarity space beside them (sections 2.1 and 2.2).

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use gplvm::GpOptions;
use ndarray::{ArrayView1, ArrayView2};
use rayon::prelude::*;
use shape_similarity::{Neighbours, SimilaritySpace};
use shared_gplvm::{Gp, Observer, Progress, SharedGplvm, View, unobserved};

use crate::{Error, Level, Options};

/// A peak of a similarity function is higher than this many nearest samples.
const NEIGHBOURS: usize = 8;

/// The least noise of a map between spaces, as a share of its signal. The points of one space are a
/// noise-free function of another's, and a map that threads them all swings wildly between them.
const MAP_NOISE_FLOOR: f64 = 1e-3;

/// A map has three hyperparameters, which settle in this many steps.
const MAP_ITERATIONS: usize = 12;

/// Latent spaces of falling dimension that several views share, and the similarity space that
/// tells where a shape's look-alikes lie in them.
#[derive(Debug, Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "crate::stored::StoredHierarchy", into = "crate::stored::StoredHierarchy")
)]
pub struct Hierarchy {
    pub(crate) levels: Vec<Level>,
    pub(crate) similarity: SimilaritySpace,
    /// From the finest level to the similarity space.
    pub(crate) to_similarity: Gp,
    pub(crate) neighbours: Neighbours,
}

impl Hierarchy {
    /// Learns from views of the same samples, of which the first is the shapes, and from the
    /// similarity of every pair of shapes.
    ///
    /// # Errors
    /// The arrays are empty, not finite or of unequal rows, all samples are alike, or an option is
    /// out of range.
    pub fn fit(
        views: &[View<'_>],
        similarities: ArrayView2<'_, f64>,
        options: &Options,
    ) -> Result<Self, Error> {
        Self::fit_with_progress(views, similarities, options, &unobserved)
    }

    /// [`fit`](Self::fit), reporting each step to an observer that may cancel.
    ///
    /// # Errors
    /// As for `fit`, or [`Error::Cancelled`].
    pub fn fit_with_progress(
        views: &[View<'_>],
        similarities: ArrayView2<'_, f64>,
        options: &Options,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        let dimensions = &options.levels;
        if dimensions.last().is_none_or(|&last| last == 0) || !dimensions.is_sorted_by(|a, b| a > b)
        {
            return Err(Error::Levels(dimensions.clone()));
        }
        let shapes = views.first().ok_or(shared_gplvm::Error::Empty("the list of views"))?.data;
        let (steps, cancelled) = (AtomicUsize::new(0), AtomicBool::new(false));
        let total = (dimensions.len() + 1) * options.iterations;
        let count_step = |_: Progress| {
            let done = (steps.fetch_add(1, Relaxed) + 1).min(total);
            if observer(Progress::new("learning the latent spaces", done, total)).is_break() {
                cancelled.store(true, Relaxed);
            }
            if cancelled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let space = space_options(dimensions[0], options);
        let (levels, similarity) = rayon::join(
            || fit_levels(views, options, &count_step),
            || SimilaritySpace::fit_with_progress(shapes, similarities, &space, &count_step),
        );
        if cancelled.into_inner() {
            return Err(Error::Cancelled);
        }
        let (levels, similarity) = (levels?, similarity?);
        Ok(Self {
            to_similarity: fit_map(levels[0].latents(), similarity.latents(), options)?,
            neighbours: Neighbours::nearest(levels[0].latents(), NEIGHBOURS),
            levels,
            similarity,
        })
    }

    /// The levels, finest first.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The level of most dimensions, in which searches begin and end.
    pub fn finest(&self) -> &Level {
        &self.levels[0]
    }

    /// Equation 3: the training samples at the peaks of the similarity function of a point of the
    /// finest level, highest first.
    ///
    /// # Errors
    /// The point has the wrong length or is not finite.
    pub fn look_alikes(&self, latent: ArrayView1<'_, f64>) -> Result<Vec<usize>, Error> {
        let similarity = self.similarity.similarity(self.to_similarity.mean(latent)?.view())?;
        Ok(self.neighbours.peaks(similarity.view())?)
    }
}

fn space_options(dimensions: usize, options: &Options) -> shared_gplvm::Options {
    let mut space = shared_gplvm::Options::new(dimensions);
    space.iterations = options.iterations;
    space.inducing_points = options.inducing_points;
    space
}

fn fit_levels(
    views: &[View<'_>],
    options: &Options,
    observer: Observer<'_>,
) -> Result<Vec<Level>, Error> {
    let mut finest = space_options(options.levels[0], options);
    finest.back_constraint = options.back_constraint;
    let finest = SharedGplvm::fit_with_progress(views, &finest, observer)?;
    let (latents, maps) = (finest.latents().to_owned(), finest.views().to_vec());
    let mut levels = vec![Level { latents, views: maps, to_finer: None }];
    for &dimensions in &options.levels[1..] {
        let finer = &levels[levels.len() - 1];
        if dimensions >= finer.dimensions() {
            continue;
        }
        let mut embedded = View::new(finer.latents(), 1.0);
        embedded.noise_floor = MAP_NOISE_FLOOR;
        let space = space_options(dimensions, options);
        let space = SharedGplvm::fit_with_progress(&[embedded], &space, observer)?;
        let maps = views.par_iter().map(|view| fit_map(space.latents(), view.data, options));
        let level = Level {
            latents: space.latents().to_owned(),
            views: maps.collect::<Result<_, _>>()?,
            to_finer: Some(space.view(0).clone()),
        };
        levels.push(level);
    }
    Ok(levels)
}

fn fit_map(
    from: ArrayView2<'_, f64>,
    to: ArrayView2<'_, f64>,
    options: &Options,
) -> Result<Gp, Error> {
    let mut map = GpOptions::default();
    map.iterations = MAP_ITERATIONS;
    map.noise_floor = MAP_NOISE_FLOOR;
    map.inducing_points = options.inducing_points;
    Ok(Gp::fit(from, to, &map)?)
}
