//! What the similarity space brings, on walkers, whose outlines each have several explanations.

use shape_segment::{Method, SearchOptions};

use crate::sets::{Set, point_error};
use crate::{Outcome, mean, overlap, print_header, print_row};

const SEARCHES: [(&str, Method, usize); 3] = [
    ("The paper's, one hypothesis", Method::Paper, 1),
    ("The paper's, three similarity peaks", Method::Paper, 3),
    ("The default, three hypotheses", Method::Refined, 3),
];

pub(crate) fn report(walkers: &Set) -> Outcome {
    let model = walkers.train(&[10, 4, 2])?;
    let columns = [
        "Search",
        "IoU of the model's shape",
        "Joint error of rank 1, cm",
        "Of the best hypothesis",
    ];
    print_header("Walkers in any direction", &columns);
    for (name, method, hypotheses) in SEARCHES {
        let mut options = SearchOptions::default();
        (options.method, options.hypotheses) = (method, hypotheses);
        let found = walkers.segment(&model, &options)?;
        let accuracy = mean(
            found
                .iter()
                .zip(&walkers.photos)
                .map(|(found, photo)| overlap(&found.best().shape(), &photo.mask)),
        );
        let error = |ranks: usize| {
            mean(found.iter().zip(walkers.truth.rows()).map(|(found, truth)| {
                found
                    .hypotheses
                    .iter()
                    .take(ranks)
                    .map(|one| point_error(one, truth, 3))
                    .fold(f64::INFINITY, f64::min)
            }))
        };
        print_row(
            name,
            [
                format!("{accuracy:.3}"),
                format!("{:.1}", error(1)),
                format!("{:.1}", error(hypotheses)),
            ],
        );
    }
    Ok(())
}
