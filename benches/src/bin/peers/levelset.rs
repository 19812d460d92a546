//! The tasks of `levelset-dct`.

use levelset_dct::{Dct, Real, Scratch, signed_distance, signed_distance_into};
use ndarray::{Array1, ArrayD};
use ndarray_npy::{ReadableElement, WritableElement};

use crate::exchange::{Exchange, Outcome};

/// The signed distance in `f32`, into a new array and into a used one.
pub(crate) fn distance(exchange: &Exchange) -> Outcome {
    let mask: ArrayD<bool> = exchange.read("mask")?;
    let mut distance = exchange.time("seconds", || signed_distance::<f32, _>(mask.view()))??;
    let spacing = vec![1.0; mask.ndim()];
    exchange.time("reusing_seconds", || {
        signed_distance_into(mask.view(), &spacing, distance.view_mut())
    })??;
    exchange.write("value", &distance)
}

/// The transform of an array to one of another size: forward if that is smaller, else inverse.
pub(crate) fn cosine<T: Real + ReadableElement + WritableElement>(exchange: &Exchange) -> Outcome {
    let from: ArrayD<T> = exchange.read("values")?;
    let size: Array1<i64> = exchange.read("size")?;
    let mut to = ArrayD::zeros(size.iter().map(|&length| length as usize).collect::<Vec<_>>());
    let mut scratch = Scratch::default();
    if to.len() < from.len() {
        let plan = Dct::new(from.raw_dim(), to.raw_dim())?;
        exchange
            .time("seconds", || plan.forward_into(from.view(), to.view_mut(), &mut scratch))??;
    } else {
        let plan = Dct::new(to.raw_dim(), from.raw_dim())?;
        exchange
            .time("seconds", || plan.inverse_into(from.view(), to.view_mut(), &mut scratch))??;
    }
    exchange.write("value", &to)
}
