//! `show` for a landmark model.

use std::fmt::Write;
use std::path::Path;

use shape_spaces::ModelFile;
use shape_spaces::ispm::{Angles, Method, Model, Pose};

use super::percent;
use super::picture::Frame;
use crate::{Result, console, output, page};

/// Modes that are listed and drawn.
const SHOWN_MODES: usize = 20;

/// How far along a mode, and to the side of the mean view, the page goes, in standard deviations.
const MODE_REACH: f64 = 3.0;
const VIEW_REACH: f64 = 2.0;

/// A spread of views below this many degrees gets no picture of its own.
const LEAST_SPREAD: f64 = 2.0;

const FLIP: &str = "<style>#up:checked ~ main svg { transform: scaleY(-1); }</style>\
    <input type=\"checkbox\" id=\"up\"> <label for=\"up\">y runs up, as in .tps files</label>";

/// Prints what a model holds, and draws its modes if a page is asked for.
pub(crate) fn show(path: &Path, page: Option<&Path>) -> Result {
    let model = Model::load(path)?;
    console::table(&facts(&model));
    let row = |(mode, spread)| vec![format!("shape_{mode}"), percent(spread)];
    let modes: Vec<_> = (1..=SHOWN_MODES).zip(model.mode_spreads()).map(row).collect();
    if !modes.is_empty() {
        say!(
            "\nRMS movement of the landmarks for one standard deviation, as a share of the RMS radius:"
        );
        console::table(&modes);
    }
    page.map_or(Ok(()), |page| write_page(path, page))
}

pub(super) fn write_page(model: &Path, page: &Path) -> Result {
    output::prepare_file(page, [model])?;
    let title = format!("Landmark model {}", model.file_name().unwrap_or_default().display());
    page::write(page, &title, &body(&Model::load(model)?)?)?;
    say!("Wrote {}", page.display());
    Ok(())
}

pub(super) fn facts(model: &Model) -> Vec<Vec<String>> {
    let summary = model.summary();
    let mut facts = vec![
        ("landmark model", model.method().to_string()),
        ("landmarks", model.landmarks().to_string()),
        ("samples", summary.samples.to_string()),
        ("modes", model.modes().to_string()),
        ("noise, of the RMS radius", percent(model.noise())),
    ];
    if summary.specimens < summary.samples {
        facts.insert(3, ("specimens", summary.specimens.to_string()));
    }
    if model.method() != Method::Flat {
        facts.push(("RMS yaw", format!("{:.1}°", summary.yaw_spread.to_degrees())));
        facts.push(("RMS pitch", format!("{:.1}°", summary.pitch_spread.to_degrees())));
        facts.push((
            "landmarks slide with the view",
            (if model.has_view_terms() { "yes" } else { "no" }).to_owned(),
        ));
    }
    facts.into_iter().map(|(label, value)| vec![label.to_owned(), value]).collect()
}

/// The mean view, and views at the edges of those in training.
fn views(model: &Model) -> Vec<Angles> {
    let summary = model.summary();
    let [yaw, pitch] = [summary.yaw_spread, summary.pitch_spread].map(|spread| VIEW_REACH * spread);
    let varies = |reach: f64| reach.to_degrees() > VIEW_REACH * LEAST_SPREAD;
    let views = [
        (0.0, 0.0, true),
        (-yaw, 0.0, varies(yaw)),
        (yaw, 0.0, varies(yaw)),
        (0.0, pitch, varies(pitch)),
    ];
    views
        .into_iter()
        .filter(|view| view.2)
        .map(|(yaw, pitch, _)| Angles { yaw, pitch, roll: 0.0 })
        .collect()
}

fn body(model: &Model) -> Result<String> {
    let (views, spreads) = (views(model), model.mode_spreads());
    // A model without modes still shows its mean.
    let shown = model.modes().clamp(1, SHOWN_MODES);
    let mut drawings = Vec::new();
    for (mode, &angles) in
        (0..shown).flat_map(|mode| views.iter().map(move |angles| (mode, angles)))
    {
        let [less, mean, more] = [-MODE_REACH, 0.0, MODE_REACH].map(|reach| {
            let shape: Vec<f64> =
                (0..model.modes()).map(|other| if other == mode { reach } else { 0.0 }).collect();
            model.draw(&shape, &Pose::new(angles, 1.0, [0.0; 2]))
        });
        drawings.push([less?, mean?, more?]);
    }
    let frame = Frame::around(drawings.iter().flatten().map(|points| points.view()), false);

    let mut body = format!(
        "<div class=\"card\">{}</div><p>Dots are the mean shape. Lines show where {MODE_REACH} standard deviations of a \
         mode take each landmark: red for more, blue for less.</p>{FLIP}<p></p><main class=\"cards\">",
        page::table(facts(model))
    );
    for (mode, drawings) in drawings.chunks(views.len()).enumerate() {
        let heading = spreads.get(mode).map_or("mean shape".to_owned(), |&spread| {
            format!("shape_{}: {}", mode + 1, percent(spread))
        });
        write!(body, "<section class=\"card\"><h2>{heading}</h2><div class=\"row\">")?;
        for (drawing, Angles { yaw, pitch, .. }) in drawings.iter().zip(&views) {
            let caption = format!("yaw {:.0}°, pitch {:.0}°", yaw.to_degrees(), pitch.to_degrees());
            let picture = frame.mode(drawing.each_ref().map(|points| points.view()));
            write!(
                body,
                "<figure>{picture}<figcaption>{}</figcaption></figure>",
                if views.len() > 1 { &caption } else { "" }
            )?;
        }
        body.push_str("</div></section>");
    }
    Ok(body + "</main>")
}
