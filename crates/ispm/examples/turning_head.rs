//! Learns a head's expressions from views at unknown angles, and fits one with missing landmarks.

use ispm::ndarray::s;
use ispm::{Model, Options, Pose, Samples};
use shape_synth::heads::{Head, observe};

fn main() -> Result<(), ispm::Error> {
    let views = observe(&Head::random(300, 1), 0.004, 2);
    let model = Model::fit(&Samples::new(views.view()), &Options::default())?;
    println!("a {} model with {} modes", model.method(), model.modes());

    for yaw in [-30.0, 0.0, 30.0] {
        let mut smile = Head { expression: [1.0, 0.0, 0.0], yaw, ..Head::default() }.landmarks();
        smile.slice_mut(s![..3, ..]).fill(f64::NAN);
        let fit = model.fit_sample(smile.view())?;
        let nose = model.transfer(&fit, &Pose::default())?.row(1).to_owned();
        let found = fit.pose.angles().yaw.to_degrees();
        println!(
            "yaw {yaw:3}: found {found:5.1}, shape {:.2?}, hidden nose from the front {nose:.3}",
            fit.shape
        );
    }
    Ok(())
}
