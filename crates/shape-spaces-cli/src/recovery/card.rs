//! One object in the report: its hypotheses side by side, each over the input.

use std::fmt::Write;

use base64::Engine;
use shape_spaces::ndarray::{ArrayView2, ArrayView3, Axis, s};
use shape_spaces::{Estimate, Found, Model, io};

use crate::console::rounded;
use crate::{Result, page, pictures};

pub(super) const INTRODUCTION: &str =
    "Least confident first. Yellow is the final mask, and blue is the model's own shape.";

/// The longer side of a picture, in pixels.
const SIDE: usize = 256;
/// More parameters than this are folded away, so that the pictures stay in sight.
const PARAMETERS_IN_SIGHT: usize = 8;

pub(super) fn draw(
    model: &Model,
    title: &str,
    found: &Found,
    input: ArrayView3<'_, u8>,
) -> Result<String> {
    let masks: Vec<_> =
        found.hypotheses.iter().map(|hypothesis| [hypothesis.shape(), hypothesis.mask()]).collect();
    let [rows, columns] = pictures::bounds_around(
        &Vec::from_iter(masks.iter().flatten().map(|mask| mask.view())),
        0.2,
    );
    let longer = rows.len().max(columns.len());
    let [height, width] =
        [&rows, &columns].map(|range| (range.len() * SIDE.min(longer)).div_ceil(longer));
    let preview =
        io::resize_photo(input.slice(s![rows.clone(), columns.clone(), ..]), height, width)?;
    let preview =
        base64::engine::general_purpose::STANDARD.encode(io::encode_jpeg(preview.view())?);
    let outline = |mask: ArrayView2<'_, bool>| -> Result<String> {
        let part = pictures::as_photo(mask.slice(s![rows.clone(), columns.clone()]));
        let shares = io::resize_photo(part.view(), height, width)?.remove_axis(Axis(2));
        Ok(pictures::outline(shares.mapv(|share| f32::from(share) - 127.5).view()))
    };

    let title = page::escape(title);
    let mut html = format!(
        "<h2>{title}</h2><div class=\"row\" style=\"--input:url(data:image/jpeg;base64,{preview})\">"
    );
    for ((hypothesis, [own, mask]), rank) in found.hypotheses.iter().zip(&masks).zip(1..) {
        let facts = [
            vec![format!("rank {rank}, confidence"), format!("{:.2}", hypothesis.confidence)],
            vec![
                "supplied by the model".to_owned(),
                format!("{:.0}%", 100.0 * hypothesis.filled_share),
            ],
        ];
        let estimates = model.parameter_columns().iter().zip(&hypothesis.parameters);
        let mut rows: Vec<_> = estimates
            .map(|(column, estimate)| vec![column.name.clone(), estimate_text(estimate)])
            .collect();
        let folded = match rows.len() {
            ..=PARAMETERS_IN_SIGHT => String::new(),
            count => format!(
                "<details><summary>{count} parameters</summary>{}</details>",
                page::table(rows.drain(..))
            ),
        };
        write!(
            html,
            "<figure><svg class=\"outlined\" viewBox=\"0 0 {} {}\" width=\"{}\" role=\"img\" aria-label=\"Rank {rank}\">\
             <path class=\"own\" d=\"{}\"/><path class=\"final\" d=\"{}\"/></svg>{}{folded}</figure>",
            4 * width,
            4 * height,
            SIDE * width / width.max(height),
            outline(own.view())?,
            outline(mask.view())?,
            page::table(facts.into_iter().chain(rows)),
        )?;
    }
    Ok(html + "</div>")
}

pub(crate) fn estimate_text(estimate: &Estimate) -> String {
    match estimate {
        Estimate::Number { value, sd } => format!("{} ± {}", rounded(*value), rounded(*sd)),
        Estimate::Category { label, probability } => {
            format!("{label} ({:.0}%)", 100.0 * probability)
        }
    }
}
