//! The data: training shapes, and photos of unseen ones.

use ndarray::Array2;
use shape_segment::{
    Examples, Found, Mesh, Model, Parameters, Rect, SearchOptions, Start, TrainOptions,
};
use shape_synth::cars::View;
use shape_synth::{Photo, PhotoOptions, Samples, eyes, figures, photo};

use crate::Outcome;

const TRAINING_SEED: u64 = 1;
const TEST_SEED: u64 = 2;
const TEST_SHAPES: usize = 50;

/// How far out each side of a photo's box is, as a share of the object's size.
const BOX_SLACK: f64 = 0.05;

pub(crate) struct Set {
    pub(crate) name: &'static str,
    pub(crate) masks: Vec<Array2<bool>>,
    targets: Targets,
    pub(crate) unseen: Vec<Array2<bool>>,
    /// The parameters of the unseen shapes. Cars have none.
    pub(crate) truth: Array2<f64>,
    pub(crate) photos: Vec<Photo>,
}

enum Targets {
    Parameters(Parameters),
    Solids(Vec<Mesh>),
}

impl Set {
    fn of_samples(
        name: &'static str,
        training: Samples,
        test: Samples,
        scene: &PhotoOptions,
    ) -> Outcome<Self> {
        let targets = Targets::Parameters(Parameters::from_array(
            &training.names,
            training.parameters.view(),
        )?);
        let photos = photos(&test.masks, scene);
        Ok(Self {
            name,
            masks: training.masks,
            targets,
            unseen: test.masks,
            truth: test.parameters,
            photos,
        })
    }

    /// A model with these levels. It sees no photos, so its evidence is the paper's: colour histograms.
    pub(crate) fn train(&self, levels: &[usize]) -> Outcome<Model> {
        let own_solids: Vec<usize> = (0..self.masks.len()).collect();
        let examples = match &self.targets {
            Targets::Parameters(parameters) => {
                Examples::new(&self.masks).with_parameters(parameters)
            }
            Targets::Solids(meshes) => Examples::new(&self.masks).with_solids(meshes, &own_solids),
        };
        let mut options = TrainOptions::default();
        options.levels = levels.to_vec();
        Ok(Model::fit(&examples, &options)?)
    }

    /// Segments each photo from a loose box.
    pub(crate) fn segment(&self, model: &Model, options: &SearchOptions) -> Outcome<Vec<Found>> {
        let segment = |photo: &Photo| {
            let [x, y, width, height] = photo.loose_bounds(BOX_SLACK);
            model.segment(photo.pixels.view(), Start::Box(Rect { x, y, width, height }), options)
        };
        Ok(self.photos.iter().map(segment).collect::<Result<_, _>>()?)
    }
}

fn photos(masks: &[Array2<bool>], scene: &PhotoOptions) -> Vec<Photo> {
    (0..).zip(masks).map(|(seed, mask)| photo(mask.view(), scene, seed)).collect()
}

/// The default clutter and noise, at the paper's size of image.
fn scene() -> PhotoOptions {
    let mut scene = PhotoOptions::default();
    scene.shape = (480, 640);
    scene
}

pub(crate) fn star_jumps() -> Outcome<Set> {
    let [training, test] = [(200, TRAINING_SEED), (TEST_SHAPES, TEST_SEED)]
        .map(|(count, seed)| figures::star_jumps(count, 400, seed));
    Set::of_samples("Star jumps", training, test, &scene())
}

pub(crate) fn walkers() -> Outcome<Set> {
    let [training, test] = [(600, TRAINING_SEED), (TEST_SHAPES, TEST_SEED)]
        .map(|(count, seed)| figures::walkers(count, 400, seed));
    Set::of_samples("Walkers", training, test, &scene())
}

pub(crate) fn eyes() -> Outcome<Set> {
    let mut scene = scene();
    scene.colours = [[225, 220, 210]; 2];
    Set::of_samples(
        "Eyes",
        eyes::calibration(520, TRAINING_SEED),
        eyes::glances(TEST_SHAPES, 520, TEST_SEED),
        &scene,
    )
}

pub(crate) fn cars() -> Outcome<Set> {
    let cars = [(100, TRAINING_SEED), (TEST_SHAPES, TEST_SEED)]
        .map(|(count, seed)| shape_synth::cars::cars(count, seed));
    let [masks, unseen] = cars
        .each_ref()
        .map(|cars| cars.iter().map(|car| car.silhouette(View::Side, 520)).collect::<Vec<_>>());
    let [training, _] = cars;
    let meshes = training
        .into_iter()
        .map(|car| Mesh::new(car.vertices, car.triangles))
        .collect::<Result<_, _>>()?;
    let (targets, photos) = (Targets::Solids(meshes), photos(&unseen, &scene()));
    Ok(Set { name: "Cars", masks, targets, unseen, truth: Array2::zeros((TEST_SHAPES, 0)), photos })
}

/// The mean distance between a hypothesis's points and the true ones, each of `axes` parameters.
pub(crate) fn point_error(
    found: &shape_segment::Hypothesis,
    truth: ndarray::ArrayView1<'_, f64>,
    axes: usize,
) -> f64 {
    let errors = found
        .parameters
        .iter()
        .zip(truth)
        .map(|(found, truth)| found.number().unwrap_or(f64::NAN) - truth);
    let squares: Vec<f64> = errors.map(|error| error * error).collect();
    crate::mean(squares.chunks(axes).map(|point| point.iter().sum::<f64>().sqrt()))
}
