//! Our side of the comparison that `benches/peers/run.py` drives: `peers TASK FOLDER`.

mod exchange;
mod gp;
mod limits;

use exchange::{Exchange, Outcome};

fn main() -> Outcome {
    let (task, exchange) = Exchange::from_arguments()?;
    match task.as_str() {
        "limits" => limits::measure(&exchange),
        "gp-likelihood" => gp::likelihood(&exchange),
        "gp-regression" => gp::regression(&exchange),
        "gplvm" => gp::latent_space(&exchange),
        _ => Err(format!("there is no task {task}").into()),
    }
}
