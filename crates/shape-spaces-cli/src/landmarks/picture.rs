//! Landmarks as SVG.

use std::fmt::Write;

use shape_spaces::ndarray::{ArrayView2, Axis};

/// The side of a picture, in its own units.
const SIDE: f64 = 1000.0;

/// The share of a picture that the points span.
const FILL: f64 = 0.92;

const DARK: &str = "#1d232b";
const RED: &str = "#d7301f";
const BLUE: &str = "#1f78d1";

/// Maps points to a square picture.
pub(super) struct Frame {
    centre: [f64; 2],
    scales: [f64; 2],
}

impl Frame {
    /// The frame that holds all the present points.
    pub(super) fn around<'a>(
        sets: impl Iterator<Item = ArrayView2<'a, f64>> + Clone,
        y_up: bool,
    ) -> Self {
        let ranges = [0, 1].map(|axis| {
            let values = sets.clone().flat_map(|set| set.index_axis_move(Axis(1), axis));
            values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &value| {
                [low.min(value), high.max(value)]
            })
        });
        let scale = FILL * SIDE
            / ranges.iter().map(|[low, high]| high - low).fold(f64::MIN_POSITIVE, f64::max);
        Self {
            centre: ranges.map(|[low, high]| (low + high) / 2.0),
            scales: [scale, if y_up { -scale } else { scale }],
        }
    }

    fn place(&self, points: ArrayView2<f64>, row: usize) -> Option<String> {
        let [x, y] = [0, 1]
            .map(|axis| SIDE / 2.0 + self.scales[axis] * (points[[row, axis]] - self.centre[axis]));
        (x + y).is_finite().then(|| format!("{x:.0} {y:.0}"))
    }

    /// A line from each point to its match, where both are present. Equal points make a dot.
    fn strokes(
        &self,
        from: ArrayView2<f64>,
        to: ArrayView2<f64>,
        colour: &str,
        width: f64,
    ) -> String {
        let mut path = String::new();
        for row in 0..from.nrows() {
            if let Some((from, to)) = self.place(from, row).zip(self.place(to, row)) {
                _ = write!(path, "M{from}L{to}");
            }
        }
        format!("<path d=\"{path}\" stroke=\"{colour}\" stroke-width=\"{width}\"/>")
    }

    /// The mean, and how each landmark moves to either end of a mode.
    pub(super) fn mode(&self, [less, mean, more]: [ArrayView2<f64>; 3]) -> String {
        svg(&[
            self.strokes(mean, less, BLUE, 9.0),
            self.strokes(mean, more, RED, 9.0),
            self.strokes(mean, mean, DARK, 14.0),
        ])
    }
}

/// A sample's landmarks, with a line to the model's, and those that the model filled in.
pub(super) fn fit(given: ArrayView2<f64>, fitted: ArrayView2<f64>, y_up: bool) -> String {
    let (given, fitted) = (given.view(), fitted.view());
    let frame = Frame::around([given, fitted].into_iter(), y_up);
    let filled = given.mapv(|value| if value.is_nan() { 1.0 } else { f64::NAN }) * fitted;
    svg(&[
        frame.strokes(given, fitted, RED, 8.0),
        frame.strokes(given, given, DARK, 14.0),
        frame.strokes(filled.view(), filled.view(), BLUE, 22.0),
    ])
}

fn svg(paths: &[String]) -> String {
    format!(
        "<svg viewBox=\"0 0 {SIDE} {SIDE}\" width=\"256\" height=\"256\" stroke-linecap=\"round\" role=\"img\">{}</svg>",
        paths.concat()
    )
}
