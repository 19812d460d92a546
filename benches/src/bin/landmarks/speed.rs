//! Training and fitting on one thread, beside Procrustes alignment and PCA in NumPy.

use std::hint::black_box;
use std::path::Path;
use std::process::Command;

use cpu_time::ProcessTime;
use ispm::{Method, Model, Options, Samples};
use ndarray::{Array3, Axis};

use crate::{Outcome, print_header, print_row};

const MODES: usize = 10;
const REPEATS: usize = 5;
const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers/procrustes_pca.py");

pub(crate) fn run(all: &Array3<f64>, path: &Path) -> Outcome {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let count = all.len_of(Axis(0));
    let is_complete =
        |&sample: &usize| all.index_axis(Axis(0), sample).iter().all(|value| !value.is_nan());
    let complete = all.select(Axis(0), &(0..count).filter(is_complete).collect::<Vec<_>>());
    let tenth = all.slice(ndarray::s![..count / 10, .., ..]).to_owned();
    let tenfold = ndarray::concatenate(Axis(0), &[all.view(); 10])?;

    let peer = peer(path)?;
    print_header(
        &["Model", "Samples", "Modes", "Training, ms", "A fit, µs", "Residual, %", "NumPy / ours"]
            .map(String::from),
    );
    let row =
        |name: &str, samples: &Array3<f64>, modes: usize, [train, fit, residual]: [f64; 3]| {
            let comparable = samples.dim() == complete.dim();
            let ratios = if comparable {
                format!("{:.2}, {:.2}", peer[0] / train, peer[1] / fit)
            } else {
                String::new()
            };
            let [train, fit, residual] = [(train * 1e3, 0), (fit * 1e6, 1), (residual * 1e2, 3)]
                .map(|(value, digits)| format!("{value:.digits$}"));
            print_row(&[
                name.to_owned(),
                samples.len_of(Axis(0)).to_string(),
                modes.to_string(),
                train,
                fit,
                residual,
                ratios,
            ]);
        };
    row("NumPy", &complete, MODES, peer);
    for (method, samples, modes) in [
        (Some(Method::Flat), &complete, Some(MODES)),
        (Some(Method::Paper), &complete, Some(MODES)),
        (None, &complete, Some(MODES)),
        (None, &tenth, Some(MODES)),
        (None, all, Some(MODES)),
        (None, &tenfold, Some(MODES)),
        (None, all, None),
    ] {
        let mut options = Options::default();
        (options.method, options.modes) = (method, modes);
        let (train, model) =
            least_time(|| Ok(Model::fit(&Samples::new(samples.view()), &options)?))?;
        let tested = samples.slice(ndarray::s![..count.min(samples.len_of(Axis(0))), .., ..]);
        let (fits, residuals) = least_time(|| {
            tested
                .outer_iter()
                .map(|view| Ok(model.fit_sample(view)?.residual))
                .sum::<Outcome<f64>>()
        })?;
        let [fit, residual] = [fits, residuals].map(|sum| sum / tested.len_of(Axis(0)) as f64);
        row(&model.method().to_string(), samples, model.modes(), [train, fit, residual]);
    }
    Ok(())
}

/// The least processor time of several runs, in seconds, and the last result.
fn least_time<T>(work: impl Fn() -> Outcome<T>) -> Outcome<(f64, T)> {
    let timed = || {
        let start = ProcessTime::now();
        work().map(|result| (start.elapsed().as_secs_f64(), black_box(result)))
    };
    (1..REPEATS)
        .try_fold(timed()?, |(least, _), _| timed().map(|(time, result)| (time.min(least), result)))
}

/// The peer's seconds to train, its seconds for one fit, and its mean residual.
fn peer(path: &Path) -> Outcome<[f64; 3]> {
    let output = Command::new("python3")
        .arg(PEER)
        .arg(path)
        .arg(MODES.to_string())
        .env("OMP_NUM_THREADS", "1")
        .env("OPENBLAS_NUM_THREADS", "1")
        .output()?;
    let figures: Vec<f64> = String::from_utf8(output.stdout)?
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    figures.try_into().map_err(|_| {
        format!("the NumPy script failed: {}", String::from_utf8_lossy(&output.stderr)).into()
    })
}
