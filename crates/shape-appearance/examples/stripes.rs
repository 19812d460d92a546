//! Learns to find a striped disc whose two greys also make up the background.

use ndarray::{Array2, Array3};
use shape_appearance::{Appearance, AppearanceOptions, CutOptions, Error, Prior, Window, cut};

fn scene(x: f32, radius: f32) -> (Array3<u8>, Array2<bool>) {
    let mask =
        Array2::from_shape_fn((80, 96), |(r, c)| (c as f32 - x).hypot(r as f32 - 40.0) < radius);
    let photo = Array3::from_shape_fn((80, 96, 1), |(r, c, _)| {
        let light = if mask[[r, c]] { c % 4 < 2 } else { r > c };
        if light { 170 } else { 70 }
    });
    (photo, mask)
}

fn main() -> Result<(), Error> {
    let scenes: Vec<_> = (0..10).map(|i| scene(34.0 + 3.0 * i as f32, 18.0 + i as f32)).collect();
    let examples: Vec<_> = scenes.iter().map(|(photo, mask)| (photo.view(), mask.view())).collect();
    let appearance =
        Appearance::fit(&examples, &AppearanceOptions::default(), &shape_appearance::unobserved)?;

    let (photo, truth) = scene(56.5, 20.5);
    let log_odds =
        appearance.log_odds(photo.view(), &Window::whole(truth.dim()), Prior::Anywhere)?;
    let level = cut(photo.mapv(f32::from).view(), log_odds.view(), &CutOptions::default())?;
    let wrong = level.iter().zip(&truth).filter(|&(&level, &inside)| (level > 0.0) != inside);
    println!("{} of {} pixels are wrong", wrong.count(), truth.len());
    Ok(())
}
