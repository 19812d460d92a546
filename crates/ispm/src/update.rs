//! One round of expectation-maximisation.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use rayon::prelude::*;
use shape_numerics::{Cholesky, Store, matmul, matmul_into};

use crate::Error;
use crate::basis::{Basis, LEAST_NOISE, NO_STRETCH, back_project, energy, stack_rows};
use crate::observation::Observation;
use crate::pose::Matrix;
use crate::refine::POSE_FREEDOM;
use crate::solve::Specimen;

/// The most that a field's Gaussian prior weighs, in samples. It holds the depths that no view
/// shows, and the cap keeps weak modes from fading to nothing.
const MOST_RIDGE: f64 = 0.2;

/// However many parameters there are, this share of the coordinates counts towards the noise.
const LEAST_FREE_SHARE: f64 = 0.05;

/// The view terms' own ridge, for each view. Without it, huge terms can code shapes as tiny turns.
const VIEW_RIDGE: f64 = 1e-4;

/// Shapes alone shift a rigid fit's angles by up to about this, in radians. View terms along a
/// direction that varies less would learn the shapes.
const LEAST_TURN: f64 = 0.03;

/// The share added to a diagonal so that rounding cannot make its matrix indefinite.
const ROUNDING: f64 = 1e-12;

/// Views summed in one matrix product. A block stays in the cache.
const BLOCK: usize = 128;

/// Steps every specimen, then re-estimates the noise, the stretch and the fields.
pub(crate) fn update(basis: &mut Basis, specimens: &mut [Specimen]) -> Result<(), Error> {
    let posteriors: Vec<_> =
        specimens.par_iter_mut().map(|specimen| Posterior::after_step(basis, specimen)).collect();
    update_variances(basis, specimens, &posteriors);
    let terms: Vec<_> = specimens
        .iter()
        .zip(&posteriors)
        .flat_map(|(specimen, posterior)| Term::each(basis, specimen, posterior))
        .collect();
    basis.fields = solve_fields(basis, &terms)?;
    if !basis.modes().is_empty() {
        whiten(basis, specimens, &posteriors)?;
    }
    Ok(())
}

struct Posterior {
    shape_covariance: Array2<f64>,
    stretch_variance: f64,
    /// Each view's squared residual.
    misfits: Vec<f64>,
}

impl Posterior {
    fn after_step(basis: &Basis, specimen: &mut Specimen) -> Self {
        let step = specimen.step(basis);
        specimen.advance(&step, 1.0);
        Self {
            shape_covariance: step.shape_covariance(basis.noise),
            stretch_variance: step.stretch_variance(basis.noise),
            misfits: specimen.misfits(basis),
        }
    }
}

/// Divides each sum of squares by the degrees of freedom that it really has (MacKay's update).
fn update_variances(basis: &mut Basis, specimens: &[Specimen], posteriors: &[Posterior]) {
    let views = || specimens.iter().flat_map(|specimen| specimen.views.iter().zip(&specimen.poses));
    let sum = |measure: fn(&Posterior) -> f64| posteriors.iter().map(measure).sum::<f64>();
    let count = views().count() as f64;
    let stretch_freedom =
        (2.0 * count - sum(|posterior| posterior.stretch_variance) / basis.stretch).max(0.0);
    let shape_freedom =
        sum(|posterior| posterior.shape_covariance.diag().mapv(|variance| 1.0 - variance).sum());
    let coordinates = 2.0 * views().map(|(view, _)| view.extent.present).sum::<usize>() as f64;
    let fitted =
        POSE_FREEDOM as f64 * count + stretch_freedom + shape_freedom + basis.fields.len() as f64;
    let freedom = (coordinates - fitted).max(LEAST_FREE_SHARE * coordinates);
    basis.noise = (sum(|posterior| posterior.misfits.iter().sum()) / freedom).max(LEAST_NOISE);
    if basis.stretch > NO_STRETCH {
        let stretch: f64 = views().map(|(_, pose)| energy(&pose.stretch())).sum();
        basis.stretch = (stretch / stretch_freedom.max(1.0)).max(NO_STRETCH);
    }
}

/// One view's part in the equations for the fields.
struct Term<'a> {
    view: &'a Observation,
    matrix: Matrix,
    offset: [f64; 2],
    /// The weight of each field.
    weights: Vec<f64>,
    shape_covariance: &'a Array2<f64>,
    /// Lower for a view that fits badly, as under Cauchy noise. About 1 on average.
    trust: f64,
}

impl<'a> Term<'a> {
    fn each(
        basis: &Basis,
        specimen: &'a Specimen,
        posterior: &'a Posterior,
    ) -> impl Iterator<Item = Self> {
        specimen.views.iter().zip(&specimen.poses).zip(&posterior.misfits).map(
            move |((view, pose), misfit)| Self {
                view,
                matrix: pose.matrix(),
                offset: pose.camera().offset,
                weights: basis.weights(&specimen.shape, pose),
                shape_covariance: &posterior.shape_covariance,
                trust: 2.0 / (1.0 + misfit / (2.0 * view.extent.present as f64 * basis.noise)),
            },
        )
    }

    /// The expected products of the weights, row by row.
    fn weight_moments(&self) -> Vec<f64> {
        let (size, modes) = (self.weights.len(), self.shape_covariance.nrows());
        let mut moments = Vec::with_capacity(size * size);
        self.weights.iter().for_each(|a| moments.extend(self.weights.iter().map(|b| a * b)));
        for (row, covariances) in moments
            .chunks_exact_mut(size)
            .skip(size - modes)
            .zip(self.shape_covariance.outer_iter())
        {
            row[size - modes..]
                .iter_mut()
                .zip(covariances)
                .for_each(|(moment, covariance)| *moment += covariance);
        }
        moments
    }

    /// The trusted products of the camera's columns, row by row.
    fn camera_moments(&self) -> [f64; 9] {
        let [x, y] = self.matrix;
        std::array::from_fn(|i| self.trust * (x[i / 3] * x[i % 3] + y[i / 3] * y[i % 3]))
    }

    /// The trusted observation, less the offset, through the camera's transpose.
    fn back_projection(&self) -> Vec<f64> {
        let count = self.view.image.len() / 2;
        let mut origin = vec![self.offset[0]; 2 * count];
        origin[count..].fill(self.offset[1]);
        back_project(
            &self.view.minus(origin),
            &self.matrix.map(|row| row.map(|value| self.trust * value)),
        )
    }
}

/// The sum over the terms of the outer product of two of their vectors, of the given lengths.
fn sum_products<A: AsRef<[f64]>, B: AsRef<[f64]>>(
    terms: &[&Term],
    (rows, columns): (usize, usize),
    vectors: impl Fn(&Term) -> (A, B) + Sync,
) -> Array2<f64> {
    let part = |terms: &[&Term]| {
        let mut sum = Array2::zeros((rows, columns));
        for block in terms.chunks(BLOCK) {
            let (left, right): (Vec<A>, Vec<B>) = block.iter().map(|term| vectors(term)).unzip();
            matmul_into(
                sum.view_mut(),
                stack_rows(&left, rows).t(),
                stack_rows(&right, columns).view(),
                1.0,
                Store::Add,
            );
        }
        sum
    };
    // Parts are added in order, so that the result does not depend on the threads.
    let parts: Vec<_> = terms.par_chunks(4 * BLOCK).map(part).collect();
    parts.iter().fold(Array2::zeros((rows, columns)), |sum, part| sum + part)
}

/// The matrix of one landmark's equations, over the x, y and z of each field.
fn landmark_matrix(terms: &[&Term], fields: usize) -> Array2<f64> {
    let sums = sum_products(terms, (fields * fields, 9), |term| {
        (term.weight_moments(), term.camera_moments())
    });
    Array2::from_shape_fn((3 * fields, 3 * fields), |(i, j)| {
        sums[[i / 3 * fields + j / 3, i % 3 * 3 + j % 3]]
    })
}

/// The fields that best explain the views. Landmarks that are never missing share one matrix.
fn solve_fields(basis: &Basis, terms: &[Term]) -> Result<Array2<f64>, Error> {
    let (fields, count) = (basis.fields.nrows(), basis.landmarks());
    let all: Vec<&Term> = terms.iter().collect();
    let mut matrix = landmark_matrix(&all, fields);
    for (i, diagonal) in matrix.diag_mut().iter_mut().enumerate() {
        if (1..basis.first_mode()).contains(&(i / 3)) {
            *diagonal += VIEW_RIDGE * terms.len() as f64;
        }
        *diagonal += (basis.noise * (3 * count) as f64 / energy(basis.field(i / 3)))
            .min(MOST_RIDGE)
            + ROUNDING * *diagonal;
    }
    let targets = sum_products(&all, (fields, 3 * count), |term| {
        (term.weights.clone(), term.back_projection())
    });
    let targets =
        targets.into_shape_with_order((3 * fields, count)).expect("a field is x, y and z in turn");
    let mut solution = Cholesky::new(matrix.view())?.solve(targets.view());

    let mut absent = vec![Vec::new(); count];
    terms.iter().for_each(|term| {
        term.view.missing.iter().for_each(|&landmark| absent[landmark].push(term))
    });
    let solve_gapped = |landmark: usize| {
        let own = &matrix - landmark_matrix(&absent[landmark], fields);
        Ok((landmark, Cholesky::new(own.view())?.solve_vector(targets.column(landmark))))
    };
    let gapped = (0..count).into_par_iter().filter(|&landmark| !absent[landmark].is_empty());
    for (landmark, values) in
        gapped.map(solve_gapped).collect::<Result<Vec<(usize, Array1<f64>)>, Error>>()?
    {
        solution.column_mut(landmark).assign(&values);
    }
    Ok(solution.into_shape_with_order((fields, 3 * count)).expect("a field is x, y and z in turn"))
}

/// The regression of some values on the weights of the mean and the view terms, a row a view.
pub(crate) fn trend(
    weights: ArrayView2<f64>,
    values: ArrayView2<f64>,
) -> Result<Array2<f64>, Error> {
    let mut moments = matmul(weights.t(), weights);
    moments
        .diag_mut()
        .slice_mut(s![1..])
        .mapv_inplace(|moment| moment + LEAST_TURN.powi(2) * weights.nrows() as f64);
    Ok(Cholesky::new(moments.view())?.solve(matmul(weights.t(), values).view()))
}

/// Makes the shape parameters standard normal again, and changes the fields to match. Whatever of
/// them the view predicts moves to the view terms. Plain EM would take hundreds of rounds over this.
fn whiten(
    basis: &mut Basis,
    specimens: &mut [Specimen],
    posteriors: &[Posterior],
) -> Result<(), Error> {
    let (first, modes) = (basis.first_mode(), basis.modes().nrows());
    let mut shapes =
        stack_rows(&specimens.iter().map(|specimen| &specimen.shape).collect::<Vec<_>>(), modes);
    // Tied views share their parameters, so those cannot follow the view.
    let known = if specimens.iter().all(|specimen| specimen.views.len() == 1) { first } else { 1 };
    let design: Vec<_> = specimens
        .iter()
        .map(|specimen| basis.weights(&[], &specimen.poses[0])[..known].to_vec())
        .collect();
    let design = stack_rows(&design, known);
    let trend = trend(design.view(), shapes.view())?;
    shapes -= &matmul(design.view(), trend.view());

    let scatter = posteriors.iter().fold(matmul(shapes.t(), shapes.view()), |sum, posterior| {
        sum + &posterior.shape_covariance
    });
    let mut covariance = scatter / specimens.len() as f64;
    covariance.diag_mut().mapv_inplace(|variance| variance + ROUNDING);
    let root = Cholesky::new(covariance.view())?;
    let (mut fixed, mut varying) = basis.fields.view_mut().split_at(Axis(0), first);
    matmul_into(fixed.slice_mut(s![..known, ..]), trend.view(), varying.view(), 1.0, Store::Add);
    let scaled = matmul(root.lower().t(), varying.view());
    varying.assign(&scaled);
    let white = matmul(shapes.view(), root.solve(root.lower()).view());
    specimens
        .iter_mut()
        .zip(white.outer_iter())
        .for_each(|(specimen, shape)| specimen.shape = shape.to_vec());
    Ok(())
}
