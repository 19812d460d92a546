//! Seeded fuzzing of the model loaders behind the checksum, where only validation guards them.
//! A mutant is refused, or it can be used without a panic. `MUTATIONS=10000` runs longer.

use std::path::Path;

use rand::seq::IteratorRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};
use shape_spaces::ndarray::{Array2, Array3};
use shape_spaces::{Model, ModelFile, Rect, SearchOptions, Start, ispm};

/// Changes one value, found by a random descent so that small fields are hit as often as arrays.
fn mutate_value(value: &mut Value, random: &mut Pcg64) {
    match value {
        Value::Object(fields) => fields
            .values_mut()
            .choose(random)
            .into_iter()
            .for_each(|field| mutate_value(field, random)),
        Value::Array(items) if !items.is_empty() => match random.random_range(0..8) {
            0 => items.truncate(items.len() / 2),
            1 => items.push(items[0].clone()),
            2 => items.clear(),
            _ => {
                let index = random.random_range(0..items.len());
                mutate_value(&mut items[index], random);
            }
        },
        Value::Number(number) if number.is_u64() => {
            let count = number.as_u64().unwrap();
            *value = json!(
                [0, 1, count + 1, 2 * count, 4000, 1 << 31, u64::MAX][random.random_range(0..7)]
            );
        }
        Value::Number(_) => {
            *value = json!([0.0, -1.0, 1e-300, 1e-30, 9e5, 1e30, -1e300][random.random_range(0..7)])
        }
        Value::Bool(flag) => *flag = !*flag,
        _ => *value = Value::Null,
    }
}

/// Overwrites a few bytes of the body, often with NaN or a huge length, and mends the checksum.
fn mutate_bytes(bytes: &mut [u8], random: &mut Pcg64) {
    const HEADER: usize = 24;
    let reach = (bytes.len() - HEADER - 8) >> random.random_range(0..10);
    let offset = random.random_range(0..=reach);
    let start = if random.random() { HEADER + offset } else { bytes.len() - 8 - offset };
    bytes[start..start + random.random_range(1..=8)]
        .fill([0xff, 0x7f, 0, random.random()][random.random_range(0..4)]);
    let checksum = crc32fast::hash(&bytes[12..]);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
}

fn fuzz<M: ModelFile>(fixture: &str, exercise: impl Fn(&M)) {
    let fixtures =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/shape-spaces-cli/tests/fixtures");
    let model = M::load(fixtures.join(fixture)).unwrap();
    let (bytes, value) = (model.to_bytes().unwrap(), serde_json::to_value(&model).unwrap());
    let rounds = std::env::var("MUTATIONS").map_or(150, |count| count.parse().unwrap());
    let (mut opened, mut panicked) = (0, Vec::new());
    for seed in 0..rounds {
        let random = &mut Pcg64::seed_from_u64(seed);
        let attempt = std::panic::AssertUnwindSafe(|| {
            let mutant = if seed % 2 == 0 {
                let mut value = value.clone();
                mutate_value(&mut value, random);
                serde_json::from_value(value).ok()
            } else {
                let mut bytes = bytes.clone();
                mutate_bytes(&mut bytes, random);
                M::from_bytes(&bytes).ok()
            };
            opened += mutant.iter().map(&exercise).count() as u64;
        });
        panicked.extend(std::panic::catch_unwind(attempt).err().map(|_| seed));
    }
    assert!(panicked.is_empty(), "these seeds panic: {panicked:?}");
    assert!(0 < opened && opened < rounds, "{opened} of {rounds} mutants opened");
}

fn use_silhouettes(model: &Model) {
    let mask = Array2::from_shape_fn((40, 50), |(y, x)| y.abs_diff(20) < 9 && x.abs_diff(25) < 18);
    let photo = Array3::from_shape_fn((40, 50, 3), |(y, x, _)| 200 * u8::from(mask[[y, x]]));
    let (options, rect) =
        (SearchOptions::default(), Rect { x: 5.0, y: 8.0, width: 40.0, height: 24.0 });
    let results = [
        model.repair(mask.view(), &options),
        model.segment(photo.view(), Start::Box(rect), &options),
    ];
    for found in results.iter().flatten() {
        assert_eq!(found.best().mask().dim(), mask.dim());
        _ = (found.best().shape(), found.best().solid());
    }
    _ = (model.to_string(), model.map().points(), model.map().at([0.0; 2]));
}

#[test]
fn a_model_with_photos_and_parameters() {
    fuzz("silhouettes-photos-v1/model", use_silhouettes);
}

#[test]
fn a_model_with_solids() {
    fuzz("silhouettes-solids-v1/model", use_silhouettes);
}

#[test]
fn landmark_models() {
    let use_landmarks = |model: &ispm::Model| {
        let points = Array2::from_shape_fn((model.landmarks(), 2), |(point, axis)| {
            ((point * (axis + 2)) as f64).sin()
        });
        if let Ok(fit) = model.fit_sample(points.view()) {
            _ = (model.transfer(&fit, &fit.pose), model.aligned(&fit));
        }
        _ = (model.shape_3d(&vec![0.0; model.modes()]), model.mode_spreads(), model.noise());
    };
    for method in ["flat", "paper", "refined"] {
        fuzz(&format!("landmarks-v1/{method}.model"), use_landmarks);
    }
}
