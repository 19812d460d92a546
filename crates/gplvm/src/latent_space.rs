//! A latent space with a Gaussian process to each of its views.

use ndarray::{Array2, ArrayView2};
use shape_numerics::Observer;

use crate::back_constraint::BackConstraint;
use crate::encode::{encode, fingerprint};
use crate::error::{check_data, check_positive, check_size, check_values};
use crate::expansion::Expansion;
use crate::objective::{Inputs, Objective};
use crate::rows::variances;
use crate::start::{lower_starting_noise, starting_latents};
use crate::term::Term;
use crate::{Error, Gp, LengthScales, Options, Training, View};

/// Latent points learned from any number of weighted views. This is the machinery under
/// [`Gplvm`](crate::Gplvm) and the `shared-gplvm` crate, which are the simpler ways to use it.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(into = "crate::stored::StoredSpace", try_from = "crate::stored::StoredSpace")
)]
pub struct LatentSpace {
    pub(crate) latents: Array2<f64>,
    pub(crate) views: Vec<Gp>,
    /// For each view, a hash of each training row.
    pub(crate) fingerprints: Vec<Vec<u64>>,
    pub(crate) back_constraint: Option<(usize, Expansion)>,
    pub(crate) training: Option<Training>,
}

impl LatentSpace {
    /// Minimises the weighted sum of the views' negative log marginal likelihoods, over the latents
    /// and each view's hyperparameters.
    ///
    /// # Errors
    /// If a view is empty or not finite, the views differ in their number of rows, all rows are
    /// alike, or an option is out of range.
    pub fn fit(
        views: &[View<'_>],
        options: &Options,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        check_views(views, options)?;
        let mut start = starting_latents(views, options)?;
        let constraint = match options.back_constraint {
            Some(view) => {
                Some((view, BackConstraint::new(views[view].data, options.back_constraint_width)?))
            }
            None => None,
        };
        let mut inputs = Inputs::Free;
        if let Some((view, constraint)) = &constraint {
            start = constraint.nearest_map(start.view()).values(views[*view].data);
            inputs = Inputs::Spanned(constraint.basis.view());
        }

        let spread = variances(start.view());
        if !spread.sum().is_normal() {
            return Err(Error::NoVariation);
        }
        let unit = (spread.sum() / start.ncols() as f64).sqrt();
        let length = spread.sum().sqrt();
        let length_scales = match options.length_scales {
            LengthScales::Shared => vec![length],
            LengthScales::PerDimension => vec![length; start.ncols()],
        };
        let term =
            |view| Term::new(view, start.view(), length_scales.clone(), options.inducing_points);
        let mut terms = views.iter().map(term).collect::<Result<Vec<_>, _>>()?;
        lower_starting_noise(&mut terms, start.view())?;
        let objective = Objective::new(start.view(), inputs, unit, terms);
        let trained =
            objective.minimise(options.iterations, "learning a latent space", observer)?;

        Ok(Self {
            back_constraint: constraint
                .as_ref()
                .map(|(view, constraint)| (*view, constraint.nearest_map(trained.inputs.view()))),
            fingerprints: views
                .iter()
                .map(|view| view.data.outer_iter().map(fingerprint).collect())
                .collect(),
            latents: trained.inputs,
            views: trained.processes,
            training: Some(trained.training),
        })
    }

    /// The latent point of each training row.
    pub fn latents(&self) -> ArrayView2<'_, f64> {
        self.latents.view()
    }

    /// The process from the latent space to each view.
    pub fn views(&self) -> &[Gp] {
        &self.views
    }

    /// The process from the latent space to one view.
    ///
    /// # Errors
    /// If there is no such view.
    pub fn view(&self, view: usize) -> Result<&Gp, Error> {
        self.views.get(view).ok_or(Error::NoSuchView { view, views: self.views.len() })
    }

    /// How training went. `None` for a loaded model.
    pub fn training(&self) -> Option<&Training> {
        self.training.as_ref()
    }

    /// The latent point of each row, seen in one view.
    ///
    /// A back-constrained view is mapped directly. Otherwise a training row gets its training
    /// latent, and any other the point where it is most likely.
    ///
    /// # Errors
    /// If there is no such view, or the rows have the wrong length or are not finite.
    pub fn encode(&self, view: usize, rows: ArrayView2<'_, f64>) -> Result<Array2<f64>, Error> {
        let process = self.view(view)?;
        check_size("columns", process.output_dimensions(), rows.ncols())?;
        check_values("rows to encode", rows)?;
        Ok(match &self.back_constraint {
            Some((constrained, map)) if *constrained == view => map.values(rows),
            _ => encode(process, self.latents(), &self.fingerprints[view], rows),
        })
    }
}

fn check_views(views: &[View<'_>], options: &Options) -> Result<(), Error> {
    let rows = views.first().ok_or(Error::Empty("views"))?.data.nrows();
    for (index, view) in views.iter().enumerate() {
        let checked = check_data("data", view.data)
            .and_then(|()| check_size("rows", rows, view.data.nrows()))
            .and_then(|()| check_positive("the weight", view.weight));
        checked.map_err(|cause| match views.len() {
            1 => cause,
            _ => Error::InView { view: index, cause: Box::new(cause) },
        })?;
    }
    let size = options.inducing_points.map_or(rows, |count| count.min(rows));
    if size > crate::MAX_EXACT_ROWS {
        return Err(Error::TooManyRows(size));
    }
    if views.iter().all(|view| view.data.outer_iter().all(|row| row == view.data.row(0))) {
        return Err(Error::NoVariation);
    }
    match options.back_constraint {
        Some(view) if view >= views.len() => Err(Error::NoSuchView { view, views: views.len() }),
        _ => Ok(()),
    }
}
