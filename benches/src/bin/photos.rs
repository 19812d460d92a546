//! The cost of a frame of video, and of a large photo beside a small one, on one thread.

use std::error::Error;

use cpu_time::ProcessTime;
use shape_appearance::Window;
use shape_segment::{Examples, Model, Rect, SearchOptions, Start, TrainOptions};
use shape_synth::{Photo, PhotoOptions, figures, photo};

type Outcome<T> = Result<T, Box<dyn Error>>;

const FRAMES: usize = 200;
/// The figure leaves the picture for these frames, and comes back elsewhere.
const ABSENT: std::ops::Range<usize> = 100..103;

fn main() -> Outcome<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let masks = figures::star_jumps(100, 128, 1).masks;
    let photos: Vec<_> = masks
        .iter()
        .zip(0..)
        .map(|(mask, seed)| photo(mask.view(), &PhotoOptions::default(), seed))
        .collect();
    let (photos, masks): (Vec<_>, Vec<_>) =
        photos.into_iter().map(|photo| (photo.pixels, photo.mask)).unzip();
    let mut options = TrainOptions::default();
    options.appearance_steps = Some(200);
    let examples = Examples::new(&masks);
    for (name, examples) in
        [("masks alone", examples), ("masks and photos", examples.with_photos(&photos))]
    {
        let model = Model::fit(&examples, &options)?;
        println!("trained on {name}");
        video(&model)?;
        sizes(&model)?;
    }
    Ok(())
}

fn boxed(scene: &Photo) -> Start<'static> {
    let [x, y, width, height] = scene.loose_bounds(0.05);
    Start::Box(Rect { x, y, width, height })
}

/// The result, and the milliseconds of processor time.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = ProcessTime::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

/// A figure that crosses a cluttered scene, in a new pose in every frame.
fn video(model: &Model) -> Outcome<()> {
    let (mut times, mut overlaps, mut previous) = (Vec::new(), Vec::new(), None);
    for (index, mask) in figures::star_jumps(FRAMES, 256, 2).masks.iter().enumerate() {
        let phase = index as f64 / 20.0 + if index < ABSENT.end { 0.0 } else { 3.0 };
        let x = if ABSENT.contains(&index) { -900.0 } else { 320.0 + 170.0 * phase.sin() };
        let mut options = PhotoOptions::default();
        (options.shape, options.fill, options.centre) = ((480, 640), 0.6, Some([x, 240.0]));
        let frame = photo(mask.view(), &options, 500);
        let start = previous.as_ref().map_or(boxed(&frame), Start::Previous);
        let (result, time) = timed(|| {
            let found = model.segment(frame.pixels.view(), start, &SearchOptions::default());
            found.map(|found| (found.best().mask(), found))
        });
        let (mask, found) = result?;
        times.push(time);
        if !ABSENT.contains(&index) {
            overlaps.push(
                (&mask & &frame.mask).mapv(f64::from).sum()
                    / (&mask | &frame.mask).mapv(f64::from).sum(),
            );
        }
        previous = Some(found);
    }
    times.sort_by(f64::total_cmp);
    let [median, high, worst] = [FRAMES / 2, FRAMES * 95 / 100, FRAMES - 1].map(|rank| times[rank]);
    println!(
        "  640 x 480 frame: median {median:.2} ms, 95th percentile {high:.2} ms, worst {worst:.0} ms"
    );
    let mean = overlaps.iter().sum::<f64>() / overlaps.len() as f64;
    println!(
        "  IoU {mean:.3}, and {:.3} in the frame where the figure comes back",
        overlaps[ABSENT.start]
    );
    Ok(())
}

/// The least of ten runs on one scene at two sizes.
fn sizes(model: &Model) -> Outcome<()> {
    let mask = figures::star_jumps(1, 512, 3).masks.remove(0);
    for shape in [(300, 400), (3000, 4000)] {
        let mut options = PhotoOptions::default();
        options.shape = shape;
        let scene = photo(mask.view(), &options, 501);
        let around = Window::around(scene.mask.view()).ok_or("the figure does not show")?;
        let working = around.grown(0.18).clipped(shape).with_samples((200, 200));
        let (mut search, mut shrinking) = (f64::MAX, f64::MAX);
        for _ in 0..10 {
            let (found, time) = timed(|| {
                model.segment(scene.pixels.view(), boxed(&scene), &SearchOptions::default())
            });
            found?;
            search = search.min(time);
            shrinking = shrinking.min(timed(|| working.crop(scene.pixels.view())).1);
        }
        println!(
            "  {} x {} photo: {search:.1} ms, of which shrinking {shrinking:.1} ms",
            shape.1, shape.0
        );
    }
    Ok(())
}
