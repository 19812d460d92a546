//! Random crops of the training photos, as varied as the boxes and photos met later.

use ndarray::Array2;
use rand::Rng;

use super::example::Example;
use super::features::{Crop, SIDE, flat_prior, placed, window_for};
use crate::Window;

/// The share of crops from anywhere in the photo, which teach the search without a box.
const SEARCH_SHARE: f64 = 0.1;
/// The share of crops whose box misses the object, so that a box alone does not conjure one up.
const MISPLACED_SHARE: f64 = 0.03;
/// The share of crops whose prior is a fitted shape.
const FITTED_SHARE: f64 = 0.4;
/// The share of crops in which something hides part of the object.
const OCCLUDED_SHARE: f64 = 0.15;
/// The most that a crop is turned, in radians.
const TURN: f64 = 0.2;

/// A crop and the true coverage of its pixels. `look_alike` is the thumbnail of another example,
/// which stands in for a fitted shape: near the truth, and wrong in its details.
pub(super) fn draw(
    example: &Example,
    mean_prior: &[f32],
    look_alike: &Array2<f32>,
    random: &mut impl Rng,
) -> (Crop, Vec<f32>) {
    let (sin, cos) = random.random_range(-TURN..TURN).sin_cos();
    let outline = example.outline.iter().map(|&[x, y]| [cos * x + sin * y, cos * y - sin * x]);
    let object = Window::around_points(outline).expect("examples are not empty");
    let kind: f64 = random.random();
    let fitted = kind > 1.0 - FITTED_SHARE;
    let window = window_for(&if kind < SEARCH_SHARE {
        anywhere(&object, random)
    } else if kind < SEARCH_SHARE + MISPLACED_SHARE {
        misplaced(&object, random)
    } else {
        loose(&object, random)
    });
    let prior = if kind < SEARCH_SHARE {
        flat_prior()
    } else if fitted {
        placed(look_alike.view(), &object, &window)
    } else {
        mean_prior.to_vec()
    };

    let to_patch = |point: [f64; 2]| {
        let [x, y] = window.sample_to_image(point);
        example.window.image_to_sample([cos * x - sin * y, sin * x + cos * y]).map(|v| v as f32)
    };
    let origin = to_patch([0.0, 0.0]);
    let [across, down] =
        [[1.0, 0.0], [0.0, 1.0]].map(to_patch).map(|[x, y]| [x - origin[0], y - origin[1]]);
    let recolour = Recolour::new(random);
    let (mut colours, mut truth) = (vec![[0.0; 3]; SIDE * SIDE], vec![0.0; SIDE * SIDE]);
    shape_numerics::vectorised(
        #[inline(always)]
        || {
            for (i, (colour, truth)) in colours.iter_mut().zip(&mut truth).enumerate() {
                let (row, column) = ((i / SIDE) as f32, (i % SIDE) as f32);
                let at = |k: usize| origin[k] + column * across[k] + row * down[k];
                let [red, green, blue, coverage] = example.sample([at(0), at(1)]);
                (*colour, *truth) = (recolour.apply([red, green, blue]), coverage / 255.0);
            }
        },
    );
    if random.random_bool(OCCLUDED_SHARE) {
        occlude(&mut colours, random);
    }
    let mut crop = Crop { colours, prior, fitted };
    if random.random() {
        crop.mirror();
        truth.chunks_mut(SIDE).for_each(<[_]>::reverse);
    }
    (crop, truth)
}

/// Paints a bar or a block over a crop, in any colour, with a trace of texture from elsewhere in it.
/// The truth stays whole, so the network learns to see the object behind it.
fn occlude(colours: &mut [[f32; 3]], random: &mut impl Rng) {
    let side = SIDE as f32;
    let [x, y] = [0; 2].map(|_| side * random.random_range(0.2..0.8));
    let (sin, cos) = random.random_range(0.0..std::f32::consts::PI).sin_cos();
    let (length, width) =
        (side * random.random_range(0.2..1.5), side * random.random_range(0.02..0.11));
    let tint = [0; 3].map(|_| random.random_range(0.0..255.0));
    let (texture, source) = (random.random_range(0.0..0.4), colours.to_vec());
    let shift = random.random_range(0..source.len());
    for (i, colour) in colours.iter_mut().enumerate() {
        let (across, down) = ((i % SIDE) as f32 - x, (i / SIDE) as f32 - y);
        if (across * cos + down * sin).abs() < length && (down * cos - across * sin).abs() < width {
            let other = source[(i + shift) % source.len()];
            *colour = [0, 1, 2].map(|k| tint[k] + texture * (other[k] - tint[k]));
        }
    }
}

/// A box as a person or a detector draws it: mostly a little too large, at times much.
fn loose(object: &Window, random: &mut impl Rng) -> Window {
    let most = if random.random_bool(0.1) { 0.35 } else { 0.13 };
    object.with_sides_out([0; 4].map(|_| random.random_range(-0.03..most)))
}

/// A box that holds at most a quarter of the object's.
fn misplaced(object: &Window, random: &mut impl Rng) -> Window {
    let [x, y] =
        [0; 2].map(|_| random.random_range(0.5..1.2) * if random.random() { 1.0 } else { -1.0 });
    Window { left: object.left + x * object.width, top: object.top + y * object.height, ..*object }
}

/// A window in which the object is small, off centre and perhaps cut.
fn anywhere(object: &Window, random: &mut impl Rng) -> Window {
    let side = object.width.max(object.height) * random.random_range(1.1..3.0);
    let (width, height) = (side * random.random_range(0.8..1.25), side);
    let [x, y] = [0; 2].map(|_| random.random_range(0.2..0.8));
    let left = object.left + object.width / 2.0 - x * width;
    Window { left, top: object.top + object.height / 2.0 - y * height, width, height, ..*object }
}

/// A change of exposure, white balance, saturation and tone curve.
struct Recolour {
    gains: [f32; 3],
    saturation: f32,
    bend: f32,
}

impl Recolour {
    fn new(random: &mut impl Rng) -> Self {
        let exposure = random.random_range(0.7..1.2);
        Self {
            gains: [0; 3].map(|_| exposure * random.random_range(0.88..1.12)),
            // Some crops are grey, so that a model trained in colour works on grey photos.
            saturation: if random.random_bool(0.05) { 0.0 } else { random.random_range(0.6..1.4) },
            bend: random.random_range(-0.7..0.7),
        }
    }

    #[inline(always)]
    fn apply(&self, colour: [f32; 3]) -> [f32; 3] {
        let [r, g, b] = [0, 1, 2].map(|k| colour[k] * self.gains[k]);
        let grey = (r + g + b) / 3.0;
        [r, g, b].map(|value| {
            let value = (grey + self.saturation * (value - grey)).clamp(0.0, 255.0);
            value + self.bend * value * (1.0 - value / 255.0)
        })
    }
}
