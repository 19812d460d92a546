//! The paper's check of shape correspondence: do the two basis views' flat models correlate?

use affine_multiview::{BasisViews, EpaOptions, ExtendedProcrustes, virtual_references};
use ndarray::{Array1, Array2, Array3, ArrayView1};
use shape_numerics::{Keep, Pca};
use shape_synth::heads::{Head, observe};

use crate::head::MODES;
use crate::{Outcome, print_header, print_row};

/// Eigenvalues compared.
const EIGENVALUES: usize = 10;

pub(crate) fn run() -> Outcome {
    println!("\nAbsolute Pearson correlation between the two basis views' models\n");
    print_header(
        &["Data", "Correspondence", "Eigenvalues", "Scatter", "Mode 1", "Mode 2", "Mode 3"]
            .map(String::from),
    );
    let still: Vec<Head> =
        Head::turning().into_iter().map(|head| Head { expression: [0.0; 3], ..head }).collect();
    for (name, views) in [
        ("Expressions", observe(&Head::turning(), 0.0, 1)),
        ("One shape and noise", observe(&still, 0.01, 1)),
    ] {
        for correspondence in [true, false] {
            let mut row =
                vec![name.to_owned(), (if correspondence { "yes" } else { "no" }).to_owned()];
            row.extend(
                correlations(&views, correspondence)?.iter().map(|value| format!("{value:.3}")),
            );
            print_row(&row);
        }
    }
    Ok(())
}

fn correlations(views: &Array3<f64>, correspondence: bool) -> Outcome<Vec<f64>> {
    let mut options = EpaOptions::default();
    options.align.correspondence = correspondence;
    let references = BasisViews::new(virtual_references(views.view())?, None)?;
    let aligned = ExtendedProcrustes::align(views.view(), &references, &options)?.aligned;
    let measures = |side: usize| -> Outcome<Vec<Array1<f64>>> {
        let rows = Array2::from_shape_fn((aligned.len(), aligned[0][side].len()), |(i, j)| {
            aligned[i][side][[j / 2, j % 2]]
        });
        let pca = Pca::fit(rows.view(), Keep::Components(EIGENVALUES))?;
        let centred = rows - pca.mean();
        let mut measures = vec![pca.variances().to_owned(), centred.t().dot(&centred).into_flat()];
        measures.extend(pca.components().outer_iter().take(MODES).map(|mode| mode.to_owned()));
        Ok(measures)
    };
    Ok(measures(0)?
        .iter()
        .zip(&measures(1)?)
        .map(|(a, b)| pearson(a.view(), b.view()).abs())
        .collect())
}

fn pearson(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    let [a, b] = [a.view(), b.view()].map(|values| &values - values.sum() / values.len() as f64);
    a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()
}
