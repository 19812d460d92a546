//! Training meshes as one view of the shared space, and a vector of that view as a closed mesh.
//!
//! A row holds a solid's principal scores, and then its place and size, so that a prediction comes back in
//! the training meshes' coordinates.

use levelset_dct::{Mesh, SolidDescriptor, SolidFrame, SolidFrameOptions, SolidPose};
use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, Axis, aview1, concatenate, s};
use rayon::prelude::*;
use shape_numerics::{Keep, Pca};

/// The components kept. Each adds some 100 kB to a model, and a 10-D space cannot use many more.
const KEEP: Keep = Keep::VarianceUpTo { share: 0.99, components: 30 };

/// The components come from at most this many meshes, and no more are held as coefficients at a time.
const BATCH: usize = 400;

/// The centre's three coordinates and the logarithm of the size.
const POSE_COLUMNS: usize = 4;

/// What is wrong with the training solids.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SolidsError {
    /// There is no mesh, or one encloses no volume.
    #[error(transparent)]
    Mesh(#[from] levelset_dct::Error),
    /// The meshes' coordinates are too large to compute with.
    #[error("the solids cannot be compared: {0}")]
    Numerics(#[from] shape_numerics::Error),
}

/// How solids map to rows of scores. The columns have mean 0 and, on average, variance 1.
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "Stored", into = "Stored")
)]
pub(crate) struct SolidCodec(Stored);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Stored {
    descriptor: SolidDescriptor,
    /// The mean coefficients, and their change for a unit of each score.
    mean: Vec<f32>,
    components: Vec<Vec<f32>>,
    /// The same for the pose columns.
    mean_pose: [f64; POSE_COLUMNS],
    pose_units: [f64; POSE_COLUMNS],
}

impl SolidCodec {
    /// The codec, and a row of scores for each mesh.
    pub(crate) fn fit(meshes: &[Mesh]) -> Result<(Self, Array2<f64>), SolidsError> {
        let descriptor =
            SolidDescriptor::new(SolidFrame::for_meshes(meshes, &SolidFrameOptions::default())?)?;
        let (pca, shapes, poses) = project(&descriptor, meshes)?;
        let mean_pose = poses.mean_axis(Axis(0)).expect("the frame had a mesh");
        let radius = descriptor.frame().radius;
        let length = radius * mean_pose[3].exp();
        let units = [length, length, length, 1.0];
        let moves = (poses - &mean_pose) / aview1(&units);
        let weight = pose_weight(moves.view(), pca.total_variance(), radius);
        let scores = concatenate![Axis(1), shapes, moves * weight];
        shape_numerics::check_finite(scores.view())?;
        // Solids that are all alike differ by round-off, which must not be blown up.
        let spread = scores.pow2().mean().unwrap_or(0.0).sqrt().max(1.0);
        let stored = Stored {
            descriptor,
            mean: pca.mean().iter().map(|&value| value as f32).collect(),
            components: pca
                .components()
                .outer_iter()
                .map(|row| row.iter().map(|value| (spread * value) as f32).collect())
                .collect(),
            mean_pose: std::array::from_fn(|column| mean_pose[column]),
            pose_units: units.map(|unit| unit * spread / weight),
        };
        Ok((Self(stored), scores / spread))
    }

    /// The length of a row of scores.
    pub(crate) fn dimensions(&self) -> usize {
        self.0.components.len() + POSE_COLUMNS
    }

    /// The closed surface for a row of [`dimensions`](Self::dimensions) scores.
    pub(crate) fn decode(&self, scores: ArrayView1<'_, f64>) -> Result<Mesh, SolidsError> {
        let Stored { descriptor, mean, components, mean_pose, pose_units } = &self.0;
        let (shape, moves) = scores.split_at(Axis(0), self.dimensions() - POSE_COLUMNS);
        let mut coefficients = Array1::from(mean.clone());
        for (component, &score) in components.iter().zip(shape) {
            coefficients.scaled_add(score as f32, &aview1(component));
        }
        let coefficients: Array3<f32> = coefficients
            .into_shape_with_order(descriptor.frame().harmonics)
            .expect("a checked size");
        let [x, y, z, log_scale] =
            std::array::from_fn(|column| mean_pose[column] + pose_units[column] * moves[column]);
        Ok(descriptor
            .mesh(coefficients.view(), &SolidPose { centre: [x, y, z], scale: log_scale.exp() })?)
    }
}

/// The principal components of the meshes' coefficients, each mesh's scores on them, and its pose columns.
fn project(
    descriptor: &SolidDescriptor,
    meshes: &[Mesh],
) -> Result<(Pca, Array2<f64>, Array2<f64>), SolidsError> {
    // Interleaved batches, so that the first is spread over the whole set.
    let batches = meshes.len().div_ceil(BATCH);
    let describe = |batch: usize| {
        describe_all(descriptor, meshes, (batch..meshes.len()).step_by(batches).collect())
    };
    let first = describe(0)?;
    let pca = Pca::fit(first.0.view(), KEEP)?;
    let mut shapes = Array2::zeros((meshes.len(), pca.variances().len()));
    let mut poses = Array2::zeros((meshes.len(), POSE_COLUMNS));
    for (batch, described) in
        std::iter::once(Ok(first)).chain((1..batches).map(describe)).enumerate()
    {
        let (coefficients, batch_poses) = described?;
        shapes.slice_mut(s![batch..;batches, ..]).assign(&pca.project(coefficients.view()));
        poses.slice_mut(s![batch..;batches, ..]).assign(&batch_poses);
    }
    Ok((pca, shapes, poses))
}

/// The coefficients and the pose columns of the meshes at `indices`, a row each.
fn describe_all(
    descriptor: &SolidDescriptor,
    meshes: &[Mesh],
    indices: Vec<usize>,
) -> Result<(Array2<f64>, Array2<f64>), SolidsError> {
    let described: Vec<_> =
        indices.par_iter().map(|&index| descriptor.describe(&meshes[index])).collect();
    let mut coefficients =
        Array2::zeros((indices.len(), descriptor.frame().harmonics.iter().product()));
    let mut poses = Array2::zeros((indices.len(), POSE_COLUMNS));
    for (row, (index, described)) in indices.into_iter().zip(described).enumerate() {
        let (SolidPose { centre: [x, y, z], scale }, values) = described
            .map_err(|cause| levelset_dct::Error::InMesh { index, cause: Box::new(cause) })?;
        coefficients.row_mut(row).assign(&values.flatten().mapv(f64::from));
        poses.row_mut(row).assign(&aview1(&[x, y, z, scale.ln()]));
    }
    Ok((coefficients, poses))
}

/// Weighs a move of the solid like the change that it would make to its level set: a move by its own radius shifts
/// some `4 radius²` voxels by `radius` each. Meshes saved at arbitrary places or sizes would swamp their shapes
/// so, and get only as much variance as those have.
fn pose_weight(moves: ArrayView2<'_, f64>, shape_variance: f64, radius: f64) -> f64 {
    let variance = moves.pow2().sum() / moves.nrows() as f64;
    (2.0 * radius * radius).min((shape_variance.max(1.0) / variance).sqrt())
}

impl TryFrom<Stored> for SolidCodec {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let size: usize = stored.descriptor.frame().harmonics.iter().product();
        let is_sound =
            |row: &Vec<f32>| row.len() == size && row.iter().all(|value| value.is_finite());
        let poses_are_finite =
            stored.mean_pose.iter().chain(&stored.pose_units).all(|value| value.is_finite());
        if is_sound(&stored.mean) && stored.components.iter().all(is_sound) && poses_are_finite {
            Ok(Self(stored))
        } else {
            Err("the solids' components are not finite, or do not fit their grid")
        }
    }
}

impl From<SolidCodec> for Stored {
    fn from(codec: SolidCodec) -> Self {
        codec.0
    }
}

#[cfg(test)]
mod tests {
    use levelset_dct::Lattice;

    use super::*;

    /// Cars, the `i`th scaled and moved by `place(i)`.
    fn cars(count: usize, place: impl Fn(usize) -> (f64, f64)) -> Vec<Mesh> {
        let placed =
            shape_synth::cars::cars(count, 1).into_iter().enumerate().map(|(index, car)| {
                let (scale, shift) = place(index);
                Mesh::new(
                    car.vertices.iter().map(|point| point.map(|at| scale * at + shift)).collect(),
                    car.triangles,
                )
            });
        placed.collect::<Result<_, _>>().unwrap()
    }

    #[test]
    fn scores_give_back_the_meshes_in_their_own_coordinates() {
        let together = |_: usize| (1.0, 0.0);
        let scattered = |index: usize| (10.0_f64.powi(index as i32 % 3), 500.0 * index as f64);
        for (count, place) in
            [(6, &together as &dyn Fn(usize) -> (f64, f64)), (6, &scattered), (1, &together)]
        {
            let meshes = cars(count, place);
            let (codec, scores) = SolidCodec::fit(&meshes).unwrap();
            assert_eq!(scores.dim(), (count, codec.dimensions()));
            for (index, (mesh, row)) in meshes.iter().zip(scores.rows()).enumerate() {
                let (decoded, (scale, shift)) = (codec.decode(row).unwrap(), place(index));
                let lattice = Lattice::new([70, 140, 190], [shift; 3], 0.031 * scale).unwrap();
                let (truth, found) = (mesh.voxels(&lattice), decoded.voxels(&lattice));
                let count =
                    |voxels: Array3<bool>| voxels.iter().filter(|&&inside| inside).count() as f64;
                let overlap = count(&truth & &found) / count(&truth | &found);
                assert!(decoded.is_closed() && overlap > 0.95, "car {index}: {overlap}");
            }
        }
    }

    #[test]
    fn a_mesh_without_volume_is_named_and_a_corrupt_codec_refused() {
        let mut meshes = cars(2, |_| (1.0, 0.0));
        let (SolidCodec(mut stored), _) = SolidCodec::fit(&meshes).unwrap();
        stored.components[0].pop();
        assert!(SolidCodec::try_from(stored).is_err());
        meshes.push(
            Mesh::new(vec![[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], vec![[0, 1, 2]])
                .unwrap(),
        );
        assert_eq!(
            SolidCodec::fit(&meshes).unwrap_err().to_string(),
            "mesh 2: the mesh encloses no volume"
        );
    }
}
