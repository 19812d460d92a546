//! Figures 6 and 7: how well a latent space reproduces distances and shapes.

use gplvm::{Gplvm, Options};
use levelset_dct::{Descriptor, Frame, FrameOptions, Pose, signed_distance};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis, stack};
use shape_numerics::{Keep, Pca};

use crate::sets::Set;
use crate::{Outcome, mean, overlap, print_header, print_row};

const DIMENSIONS: [usize; 3] = [2, 4, 10];

/// The band around the contour in which the energy is evaluated, in cells.
const BAND: f32 = 3.0;

pub(crate) fn report(sets: &[Set]) -> Outcome {
    let columns = ["Set", "Mean error, pixels", "Near the contour", "Mean of each shape's largest"];
    print_header(
        "Figure 6: a distance generated from 2-D, against the true distance to its own contour",
        &columns,
    );
    for set in sets {
        print_row(set.name, distance_errors(set)?.map(|error| format!("{error:.2}")));
    }
    let columns = ["Set and method", "2-D", "4-D", "10-D"];
    print_header("Figure 7: IoU of generated shapes, training / unseen", &columns);
    for set in sets {
        let (plain, squashed) =
            (Shapes::new(set, None)?, Shapes::new(set, FrameOptions::default().squash)?);
        let methods: [(&str, &Shapes<'_>, Method); 3] = [
            ("PCA", &plain, by_pca),
            ("PCA, squashed", &squashed, by_pca),
            ("GP-LVM, squashed", &squashed, by_gplvm),
        ];
        for (name, shapes, method) in methods {
            let cell = |dimensions| {
                shapes
                    .accuracy(method, dimensions)
                    .map(|[seen, unseen]| format!("{seen:.3} / {unseen:.3}"))
            };
            print_row(
                &format!("{}, {name}", set.name),
                DIMENSIONS.map(cell).into_iter().collect::<Outcome<Vec<_>>>()?,
            );
        }
    }
    Ok(())
}

/// Learns a space of some dimensions from the first rows, and reproduces those and the second rows from it.
type Method = fn([ArrayView2<'_, f64>; 2], usize) -> Outcome<[Array2<f64>; 2]>;

fn by_pca(rows: [ArrayView2<'_, f64>; 2], dimensions: usize) -> Outcome<[Array2<f64>; 2]> {
    let pca = Pca::fit(rows[0], Keep::Components(dimensions))?;
    Ok(rows.map(|rows| pca.reconstruct(pca.project(rows).view())))
}

fn by_gplvm(
    [seen, unseen]: [ArrayView2<'_, f64>; 2],
    dimensions: usize,
) -> Outcome<[Array2<f64>; 2]> {
    let model = Gplvm::fit(seen, &Options::new(dimensions))?;
    Ok([model.decode(model.latents())?.mean, model.decode(model.encode(unseen)?.view())?.mean])
}

/// A set's training and unseen masks under one descriptor.
struct Shapes<'a> {
    descriptor: Descriptor,
    groups: [Group<'a>; 2],
}

struct Group<'a> {
    masks: &'a [Array2<bool>],
    poses: Vec<Pose>,
    coefficients: Array2<f64>,
}

impl<'a> Shapes<'a> {
    fn new(set: &'a Set, squash: Option<f64>) -> Outcome<Self> {
        let mut options = FrameOptions::default();
        options.squash = squash;
        let descriptor = Descriptor::new(Frame::for_masks(
            &set.masks.iter().map(|mask| mask.view()).collect::<Vec<_>>(),
            &options,
        )?)?;
        let group = |masks: &'a [Array2<bool>]| -> Outcome<_> {
            let described = masks
                .iter()
                .map(|mask| descriptor.describe(mask.view()))
                .collect::<Result<Vec<_>, _>>()?;
            let rows: Vec<_> = described.iter().map(|shape| shape.coefficients.flatten()).collect();
            let coefficients =
                stack(Axis(0), &rows.iter().map(|row| row.view()).collect::<Vec<_>>())?
                    .mapv(f64::from);
            Ok(Group {
                masks,
                poses: described.iter().map(|shape| shape.pose).collect(),
                coefficients,
            })
        };
        let groups = [group(&set.masks)?, group(&set.unseen)?];
        Ok(Self { descriptor, groups })
    }

    fn generate(&self, method: Method, dimensions: usize) -> Outcome<[Array2<f64>; 2]> {
        method(self.groups.each_ref().map(|group| group.coefficients.view()), dimensions)
    }

    fn coefficients(&self, row: ArrayView1<'_, f64>) -> Outcome<Array2<f32>> {
        Ok(row
            .mapv(|value| value as f32)
            .into_shape_with_order(self.descriptor.frame().harmonics)?)
    }

    /// The mean IoU with the original masks, at their own size.
    fn accuracy(&self, method: Method, dimensions: usize) -> Outcome<[f64; 2]> {
        let mut overlaps = [Vec::new(), Vec::new()];
        for ((group, generated), overlaps) in
            self.groups.iter().zip(self.generate(method, dimensions)?).zip(&mut overlaps)
        {
            for ((mask, pose), row) in group.masks.iter().zip(&group.poses).zip(generated.rows()) {
                overlaps.push(overlap(
                    mask,
                    &self.descriptor.mask(self.coefficients(row)?.view(), pose, mask.dim())?,
                ));
            }
        }
        Ok(overlaps.map(mean))
    }
}

/// The mean error over the grid, that in the band, and the largest, each averaged over the training shapes.
fn distance_errors(set: &Set) -> Outcome<[f64; 3]> {
    let shapes = Shapes::new(set, None)?;
    let [generated, _] = shapes.generate(by_gplvm, 2)?;
    let mut errors = Vec::new();
    for (row, pose) in generated.rows().into_iter().zip(&shapes.groups[0].poses) {
        let level_set = shapes.descriptor.dct().inverse(shapes.coefficients(row)?.view())?;
        let exact: Array2<f32> = signed_distance(level_set.mapv(|level| level > 0.0).view())?;
        let pixels = (&level_set - &exact).mapv(|cells| pose.scale * f64::from(cells.abs()));
        let in_band = pixels
            .iter()
            .zip(&exact)
            .filter(|(_, distance)| distance.abs() < BAND)
            .map(|(&error, _)| error);
        errors.push([
            mean(pixels.iter().copied()),
            mean(in_band),
            pixels.fold(0.0, |a, &b| b.max(a)),
        ]);
    }
    Ok([0, 1, 2].map(|kind| mean(errors.iter().map(|errors| errors[kind]))))
}
