//! The paper's leave-one-out experiment, on a head with 4 expressions at 11 yaws.

use affine_multiview::StableOptions;
use ispm::{Fit, Method, Model, Options, Samples};
use ndarray::{Array1, Array2, Array3, Axis, aview1};
use shape_synth::heads::{EXPRESSIONS, Head, observe};

use crate::{Outcome, print_header, print_row};

/// Four expressions span three modes.
pub(crate) const MODES: usize = 3;

/// None, as in the paper, and about half a pixel on a head 200 pixels wide.
const NOISES: [f64; 2] = [0.0, 0.004];

fn models() -> Vec<(&'static str, Options)> {
    let options = |method, modes, stable: bool, correspondence| {
        let mut options = Options::default();
        (options.method, options.modes) = (Some(method), Some(modes));
        options.paper.stable = stable.then(StableOptions::default);
        options.paper.real_references = stable;
        options.paper.correspondence = correspondence;
        options
    };
    vec![
        ("Flat, 3 modes", options(Method::Flat, MODES, false, true)),
        ("Flat, 7 modes", options(Method::Flat, MODES + 4, false, true)),
        ("Paper, 6 points, no correspondence", options(Method::Paper, MODES, true, false)),
        ("Paper, 6 points", options(Method::Paper, MODES, true, true)),
        ("Paper, all points, no correspondence", options(Method::Paper, MODES, false, false)),
        ("Paper, all points", options(Method::Paper, MODES, false, true)),
        ("Refined", options(Method::Refined, MODES, false, true)),
    ]
}

pub(crate) fn run() -> Outcome {
    let heads = Head::turning();
    let yaws = heads.len() / EXPRESSIONS.len();
    for noise in NOISES {
        println!("\nLeave-one-out error by yaw, % of the RMS radius; noise {noise}\n");
        let mut header = vec!["Model".to_owned()];
        header.extend(heads[..yaws].iter().map(|head| format!("{}°", head.yaw)));
        header.extend(["Mean", "Leak"].map(String::from));
        print_header(&header);
        let views = observe(&heads, noise, 1);
        for (name, options) in models() {
            let errors = (0..heads.len())
                .map(|left_out| Ok(100.0 * held_out(&views, left_out, &options)?.residual));
            let errors = errors
                .collect::<Outcome<Array1<f64>>>()?
                .into_shape_with_order((EXPRESSIONS.len(), yaws))?;
            let by_yaw = errors.sum_axis(Axis(0)) / EXPRESSIONS.len() as f64;
            let mut row = vec![name.to_owned()];
            row.extend(by_yaw.iter().map(|error| format!("{error:.2}")));
            row.extend(
                [by_yaw.sum() / yaws as f64, leak(&views, &options)?]
                    .map(|figure| format!("{figure:.3}")),
            );
            print_row(&row);
        }
    }
    Ok(())
}

fn held_out(views: &Array3<f64>, left_out: usize, options: &Options) -> Outcome<Fit> {
    let others: Vec<usize> = (0..views.len_of(Axis(0))).filter(|&view| view != left_out).collect();
    let model = Model::fit(&Samples::new(views.select(Axis(0), &others).view()), options)?;
    Ok(model.fit_sample(views.index_axis(Axis(0), left_out))?)
}

/// The spread of the shape parameters within an expression, over their whole spread: 0 if they do
/// not depend on the view.
fn leak(views: &Array3<f64>, options: &Options) -> Outcome<f64> {
    let model = Model::fit(&Samples::new(views.view()), options)?;
    let mut shapes = Array2::zeros((0, model.modes()));
    for view in views.outer_iter() {
        shapes.push_row(aview1(&model.fit_sample(view)?.shape))?;
    }
    let expressions = shapes.axis_chunks_iter(Axis(0), shapes.nrows() / EXPRESSIONS.len());
    let within = expressions.map(|shapes| shapes.var_axis(Axis(0), 0.0).sum()).sum::<f64>()
        / EXPRESSIONS.len() as f64;
    Ok((within / shapes.var_axis(Axis(0), 0.0).sum()).sqrt())
}
