//! Our side of the comparison that `benches/peers/run.py` drives: `peers TASK FOLDER`.

mod exchange;
mod gp;
mod levelset;
mod limits;

use exchange::{Exchange, Outcome};

fn main() -> Outcome {
    let (task, exchange) = Exchange::from_arguments()?;
    match task.as_str() {
        "limits" => limits::measure(&exchange),
        "distance" => levelset::distance(&exchange),
        "cosine-f32" => levelset::cosine::<f32>(&exchange),
        "cosine-f64" => levelset::cosine::<f64>(&exchange),
        "gp-likelihood" => gp::likelihood(&exchange),
        "gp-regression" => gp::regression(&exchange),
        "gplvm" => gp::latent_space(&exchange),
        _ => Err(format!("there is no task {task}").into()),
    }
}
