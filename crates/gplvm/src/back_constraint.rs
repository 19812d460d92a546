//! Latents as a smooth function of one view.
//!
//! The function is a sum of RBF bumps on the view's rows. Optimising its weights directly is badly
//! conditioned, so the latents move in an orthonormal basis of the values that it can take.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use shape_numerics::{Keep, Pca, matmul};

use crate::error::check_positive;
use crate::expansion::Expansion;
use crate::kernel::Points;
use crate::rows::{centre, variances};
use crate::{Error, well_spread_rows};

/// The most bumps, which keeps the cost linear in the rows.
const MAX_CENTRES: usize = 500;
/// The share of the bumps' variance that the basis spans. The rest would take huge weights, and
/// the function would no longer be smooth between the rows.
const SPANNED_SHARE: f64 = 0.999_999;

pub(crate) struct BackConstraint {
    centres: Array2<f64>,
    length_scales: Array1<f64>,
    mean_bump: Array1<f64>,
    /// Takes the centred bumps to the basis.
    to_basis: Array2<f64>,
    /// Orthonormal columns of zero mean, with a row for each sample.
    pub(crate) basis: Array2<f64>,
}

impl BackConstraint {
    pub(crate) fn new(data: ArrayView2<'_, f64>, width: f64) -> Result<Self, Error> {
        check_positive("the back-constraint's width", width)?;
        let length = width * variances(data).sum().sqrt();
        if !length.is_normal() {
            return Err(Error::NoVariation);
        }
        let length_scales = Array1::from_elem(data.ncols(), length);
        let centres = data.select(Axis(0), &well_spread_rows(data, MAX_CENTRES));
        let bumps =
            Points::new(centres.view(), &length_scales).cross(&Points::new(data, &length_scales));
        let pca = Pca::fit(bumps.view(), Keep::Variance(SPANNED_SHARE))?;
        let norms = (&pca.variances() * (data.nrows() - 1) as f64).sqrt();
        let (to_basis, basis) =
            (&pca.components().t() / &norms, pca.project(bumps.view()) / &norms);
        Ok(Self { centres, length_scales, mean_bump: pca.mean().to_owned(), to_basis, basis })
    }

    /// The function whose values on the rows are nearest to `latents`.
    pub(crate) fn nearest_map(&self, latents: ArrayView2<'_, f64>) -> Expansion {
        let (mean, centred) = centre(latents);
        let weights = matmul(self.to_basis.view(), matmul(self.basis.t(), centred.view()).view());
        let offset = mean - self.mean_bump.dot(&weights);
        Expansion::new(self.centres.clone(), self.length_scales.clone(), weights, offset)
    }
}
