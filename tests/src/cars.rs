//! 3D from a silhouette, on synthetic cars. Run with `--nocapture` for the figures of `docs/experiments.md`.

use std::collections::HashSet;
use std::sync::LazyLock;

use levelset_dct::{Descriptor, Frame, FrameOptions, Lattice};
use shape_spaces::ndarray::{Array2, s};
use shape_spaces::{Examples, Found, Mesh, Model, SearchOptions, TrainOptions};
use shape_synth::cars::{Body, Car, View, cars};

const TRAINING_CARS: usize = 100;
const UNSEEN_CARS: usize = 30;

/// The width of a mask, in pixels.
const WIDTH: usize = 300;

/// A model of side and back views together, with the cars that it saw.
struct Garage {
    model: Model,
    cars: Vec<Car>,
    volumes: Vec<Volume>,
}

static GARAGE: LazyLock<Garage> = LazyLock::new(|| {
    let cars = cars(TRAINING_CARS, 1);
    let meshes: Vec<Mesh> = cars.iter().map(mesh).collect();
    let masks: Vec<_> = cars
        .iter()
        .flat_map(|car| [View::Side, View::Back].map(|view| car.silhouette(view, WIDTH)))
        .collect();
    let solid_of_mask: Vec<usize> = (0..masks.len()).map(|mask| mask / 2).collect();
    let model = Model::fit(
        &Examples::new(&masks).with_solids(&meshes, &solid_of_mask),
        &TrainOptions::default(),
    )
    .unwrap();
    Garage { model, cars, volumes: meshes.iter().map(Volume::of).collect() }
});

fn mesh(car: &Car) -> Mesh {
    Mesh::new(car.vertices.clone(), car.triangles.clone()).unwrap()
}

/// The voxels of 3 cm inside a mesh, a bit each. It stays where it stands: nothing is aligned or scaled.
struct Volume(Vec<u64>);

impl Volume {
    fn of(mesh: &Mesh) -> Self {
        let voxels = mesh.voxels(&Lattice::new([76, 72, 200], [0.0, 1.0, 0.0], 0.03).unwrap());
        let word =
            |voxels: &[bool]| voxels.iter().fold(0, |bits, &inside| bits << 1 | u64::from(inside));
        Self(voxels.as_slice().unwrap().chunks(64).map(word).collect())
    }

    fn overlap(&self, other: &Self) -> f64 {
        let pairs = || self.0.iter().zip(&other.0);
        let both: u32 = pairs().map(|(a, b)| (a & b).count_ones()).sum();
        f64::from(both) / f64::from(pairs().map(|(a, b)| (a | b).count_ones()).sum::<u32>())
    }

    /// The body of the training car that it overlaps most.
    fn body(&self) -> Body {
        let overlaps = GARAGE.volumes.iter().map(|volume| self.overlap(volume));
        overlaps.zip(&GARAGE.cars).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1.body
    }
}

fn volumes(found: &Found) -> impl Iterator<Item = Volume> {
    found.hypotheses.iter().map(|hypothesis| {
        let solid = hypothesis.solid().unwrap().unwrap();
        assert!(solid.is_closed());
        Volume::of(&solid)
    })
}

#[test]
fn a_side_view_gives_a_better_solid_than_the_nearest_training_car() {
    let sides: Vec<_> = GARAGE.cars.iter().map(|car| car.silhouette(View::Side, WIDTH)).collect();
    let frame = Frame::for_masks(
        &sides.iter().map(|mask| mask.view()).collect::<Vec<_>>(),
        &FrameOptions::default(),
    )
    .unwrap();
    let descriptor = Descriptor::new(frame).unwrap();
    let level_set = |mask: &Array2<bool>| descriptor.describe(mask.view()).unwrap().level_set;
    let known: Vec<_> = sides.iter().map(level_set).collect();
    let (mut ours, mut nearest, mut oracle) = (0.0, 0.0, 0.0);
    for car in cars(UNSEEN_CARS, 2) {
        let (mask, truth) = (car.silhouette(View::Side, WIDTH), Volume::of(&mesh(&car)));
        let found = GARAGE.model.repair(mask.view(), &SearchOptions::default()).unwrap();
        let own = level_set(&mask);
        let distances = known.iter().map(|other| (other - &own).pow2().sum());
        let most_alike =
            distances.zip(&GARAGE.volumes).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
        ours += truth.overlap(&volumes(&found).next().unwrap()) / UNSEEN_CARS as f64;
        nearest += truth.overlap(most_alike) / UNSEEN_CARS as f64;
        oracle += GARAGE.volumes.iter().map(|volume| truth.overlap(volume)).fold(0.0, f64::max)
            / UNSEEN_CARS as f64;
    }
    println!(
        "volume IoU {ours:.3}; the car of the nearest silhouette {nearest:.3}; the best training car {oracle:.3}"
    );
    assert!(ours >= 0.9 && ours > nearest);
}

/// Nearly every unseen car must get several bodies, and the lower ranks must often add the true one.
fn check_bodies(name: &str, search: impl Fn(&Car) -> Found) {
    let (mut several, mut right, mut first) = (0.0, 0.0, 0.0);
    for car in cars(UNSEEN_CARS, 2) {
        let bodies: Vec<Body> = volumes(&search(&car)).map(|volume| volume.body()).collect();
        let share = |holds: bool| f64::from(holds) / UNSEEN_CARS as f64;
        several += share(bodies.iter().collect::<HashSet<_>>().len() > 1);
        right += share(bodies.contains(&car.body));
        first += share(bodies[0] == car.body);
    }
    println!(
        "{name}: several bodies {several:.2}; the true body at rank 1 {first:.2}, at any rank {right:.2}"
    );
    assert!(several >= 0.9 && right >= first + 0.15);
}

#[test]
fn from_the_back_the_hypotheses_range_over_bodies() {
    let search = |car: &Car| {
        GARAGE
            .model
            .repair(car.silhouette(View::Back, WIDTH).view(), &SearchOptions::default())
            .unwrap()
    };
    check_bodies("from the back", search);
}

#[test]
fn with_the_rear_hidden_the_hypotheses_range_over_bodies() {
    let search = |car: &Car| {
        let mut probabilities = car.silhouette(View::Side, WIDTH).mapv(f32::from);
        // All from 40 cm behind the middle is unknown, and so is the car's length.
        probabilities.slice_mut(s![.., ..WIDTH / 2 - 20]).fill(0.5);
        GARAGE.model.complete(probabilities.view(), &SearchOptions::default()).unwrap()
    };
    check_bodies("with the rear hidden", search);
}
