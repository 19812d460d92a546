//! The ISPM as section 4 of the paper builds and uses it.

use affine_multiview::{
    AlignOptions, BasisViews, Camera, EpaOptions, ExtendedProcrustes, reference_pair,
    stable_points, virtual_references,
};
use ndarray::{Array2, ArrayView3, Axis, s};
use shape_numerics::{least_squares, matmul, svd};

use crate::basis::{Basis, as_points, to_field};
use crate::coupled::side_by_side;
use crate::observation::Observation;
use crate::solve::Specimen;
use crate::train::Trained;
use crate::{CoupledViewModel, Error, Options, Pose, Samples};

/// The paper's cameras are affine, so a stretch is as likely as anything.
const FREE_STRETCH: f64 = 1.0;

/// What the paper's method needs to fit a sample.
#[derive(Clone, Debug)]
pub(crate) struct Paper {
    pub(crate) views: BasisViews,
    pub(crate) coupled: CoupledViewModel,
    pub(crate) align: AlignOptions,
}

/// Trains on the samples with their missing landmarks filled in. `rigid` gives the 3D frame.
pub(crate) fn train(
    samples: &Samples,
    completed: ArrayView3<f64>,
    rigid: &Basis,
    options: &Options,
) -> Result<Trained, Error> {
    let stable =
        options.paper.stable.as_ref().map(|stable| stable_points(completed, stable)).transpose()?;
    let references = if options.paper.real_references {
        reference_pair(completed)?.map(|sample| completed.index_axis(Axis(0), sample).to_owned())
    } else {
        virtual_references(completed)?
    };
    let mut epa = EpaOptions::default();
    (epa.align.correspondence, epa.max_rounds) = (options.paper.correspondence, options.max_rounds);
    let found = ExtendedProcrustes::align(
        completed,
        &BasisViews::new(references, stable.as_deref())?,
        &epa,
    )?;
    let coupled = CoupledViewModel::fit_groups(&found.aligned, &samples.groups(), options.modes)?;
    let basis = lift(&coupled, rigid)?;
    Ok(Trained {
        basis,
        paper: Some(Paper { views: found.basis, coupled, align: epa.align }),
        stop: found.stop,
    })
}

/// Two basis views are an affine 3D shape, and a CATT is then a camera. This takes the mean and the
/// modes to 3D by the one linear combination of views that takes the mean nearest to `rigid`.
fn lift(coupled: &CoupledViewModel, rigid: &Basis) -> Result<Basis, Error> {
    let mean = side_by_side(coupled.mean.view());
    let centred = &mean - mean.sum_axis(Axis(0)) / mean.nrows() as f64;
    let span = svd(centred.view())?.vt.slice(s![..3, ..]).t().to_owned();
    let upgrade = least_squares(matmul(centred.view(), span.view()).view(), rigid.mean())?;
    let lifting = matmul(span.view(), upgrade.view());
    let mut modes = Array2::zeros((coupled.modes(), rigid.fields.ncols()));
    for (mut field, mode) in modes.outer_iter_mut().zip(coupled.modes.outer_iter()) {
        field.assign(&to_field(matmul(side_by_side(mode).view(), lifting.view()).view()));
    }
    Ok(Basis {
        stretch: FREE_STRETCH,
        ..Basis::rigid(matmul(centred.view(), lifting.view()).view()).extended(modes.view())
    })
}

impl Paper {
    /// Sets a specimen's shape and poses from its complete views: pose alignment, the coupled-view
    /// model, and then the camera that takes that shape's stable points to each view.
    pub(crate) fn estimate(
        &self,
        basis: &Basis,
        specimen: &mut Specimen,
        views: &[Observation],
    ) -> Result<(), Error> {
        specimen.shape.fill(0.0);
        for view in views {
            let parameters = self
                .coupled
                .parameters(&self.views.align(as_points(&view.image, 2), &self.align)?)?;
            specimen
                .shape
                .iter_mut()
                .zip(parameters)
                .for_each(|(mean, value)| *mean += value / views.len() as f64);
        }
        let places = basis.combine(0, &basis.weights(&specimen.shape, &Pose::default()));
        let stable =
            |values: &[f64], axes| as_points(values, axes).select(Axis(0), self.views.stable());
        for (pose, view) in specimen.poses.iter_mut().zip(views) {
            *pose = Pose::from_camera(&Camera::resect(
                stable(&places, 3).view(),
                stable(&view.image, 2).view(),
            )?)?;
        }
        Ok(())
    }
}
