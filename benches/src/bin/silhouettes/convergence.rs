//! Tables 1 and 2, and the gaze error: segmenting photos with and without the hierarchy.

use cpu_time::ProcessTime;
use shape_segment::{Found, Hypothesis, Method, Model, SearchOptions};
use shape_synth::eyes::SCREEN_DISTANCE;

use crate::sets::{Set, point_error};
use crate::{Outcome, mean, overlap, print_header, print_row};

const LEVELS: [&[usize]; 3] = [&[10, 4, 2], &[10], &[2]];
const METHODS: [(Method, &str); 2] =
    [(Method::Paper, "the paper's search"), (Method::Refined, "the default search")];

/// The mean results over a set's photos.
struct Run {
    shape: f64,
    mask: f64,
    milliseconds: f64,
    /// In the parameters' own unit, for points in a plane.
    point_error: f64,
}

pub(crate) fn report(sets: &[Set]) -> Outcome {
    let mut rows = Vec::new();
    for set in sets {
        let models =
            LEVELS.map(|levels| set.train(levels)).into_iter().collect::<Outcome<Vec<_>>>()?;
        for (method, search) in METHODS {
            let runs =
                models.iter().map(|model| run(set, model, method)).collect::<Outcome<Vec<_>>>()?;
            rows.push((format!("{}, {search}", set.name), runs));
        }
    }
    let table = |title: &str, set: &str, cell: fn(&Run) -> String| {
        print_header(title, &["Set and search", "10-4-2", "10-D alone", "2-D alone"]);
        for (name, runs) in rows.iter().filter(|(name, _)| name.starts_with(set)) {
            print_row(name, runs.iter().map(cell));
        }
    };
    table("Table 1: IoU of the model's own shape, and in brackets of the final mask", "", |run| {
        format!("{:.3} ({:.3})", run.shape, run.mask)
    });
    table("Table 2: processor milliseconds for a photo", "", |run| {
        format!("{:.1}", run.milliseconds)
    });
    table("Gaze error", "Eyes", |run| {
        format!(
            "{:.1} mm, {:.2}°",
            run.point_error,
            (run.point_error / SCREEN_DISTANCE).atan().to_degrees()
        )
    });
    Ok(())
}

fn run(set: &Set, model: &Model, method: Method) -> Outcome<Run> {
    let mut options = SearchOptions::default();
    options.method = method;
    let start = ProcessTime::now();
    let found = set.segment(model, &options)?;
    let milliseconds = 1e3 * start.elapsed().as_secs_f64() / found.len() as f64;
    let best = || found.iter().map(Found::best);
    let accuracy = |outline: fn(&Hypothesis) -> _| {
        mean(best().zip(&set.photos).map(|(best, photo)| overlap(&outline(best), &photo.mask)))
    };
    let point_error =
        mean(best().zip(set.truth.rows()).map(|(best, truth)| point_error(best, truth, 2)));
    Ok(Run {
        shape: accuracy(Hypothesis::shape),
        mask: accuracy(Hypothesis::mask),
        milliseconds,
        point_error,
    })
}
