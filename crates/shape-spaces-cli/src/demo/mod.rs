//! The `demo` command: makes its own files, runs the other commands on them, and scores the results.

mod files;
mod picture;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, Parser};
use shape_spaces::io::{self, Table};
use shape_spaces::ndarray::Array2;
use shape_spaces::{Model, ModelFile};

use self::files::Case;
use crate::console::{self, rounded};
use crate::{Arguments, Result, output};

const ENTRIES: &[&str] = &[
    "train",
    "photos",
    "boxes.csv",
    "flawed",
    "truth",
    "figures.model",
    "figures.html",
    "results",
    "demo.png",
];

#[derive(Args)]
pub(crate) struct Demo {
    /// The folder for the demo's data, models and pictures
    #[arg(short, long, value_name = "DIR", default_value = "demo-output")]
    output: PathBuf,
}

impl Demo {
    pub(crate) fn run(&self) -> Result {
        let folder = &self.output;
        output::prepare_folder(folder, ENTRIES, [""; 0])?;
        say!("Drawing star jumps: masks and photos to learn from, and new ones to test on.");
        let cases = files::write(folder)?;
        self.command("train /train/masks --images /train/images --params /train/params.csv -o /figures.model")?;
        self.command("segment /figures.model /photos --boxes /boxes.csv --report -o /results")?;
        let read = |case: &Case| {
            Ok(io::read_mask(folder.join(format!("results/masks/{}.png", case.name)), &[])?.pixels)
        };
        let masks = cases.iter().map(read).collect::<Result<Vec<_>>>()?;
        print_accuracy(&cases, &masks, &folder.join("results/results.csv"))?;
        io::write_photo(folder.join("demo.png"), picture::draw(&cases, &masks).view())?;
        let model = folder.join("figures.model");
        crate::show::write_page(&folder.join("figures.html"), &model, &Model::load(&model)?)?;
        crate::landmarks::demo(folder)?;
        say!(
            "\nPictures are in {}: demo.png, results/report.html and figures.html.",
            folder.display()
        );
        Ok(())
    }

    /// Prints and runs a command, in which a leading slash stands for the demo's folder.
    fn command(&self, line: &str) -> Result {
        let expand = |word: &str| {
            word.strip_prefix('/').map_or(word.into(), |path| self.output.join(path).into())
        };
        let words: Vec<OsString> =
            std::iter::once("shape-spaces").chain(line.split(' ')).map(expand).collect();
        say!("\n$ {}", words.join(" ".as_ref()).display());
        Arguments::try_parse_from(words)?.command.run()
    }
}

fn print_accuracy(cases: &[Case], masks: &[Array2<bool>], results: &Path) -> Result {
    let table = Table::read(results)?;
    let rank = table.find(&["rank"]).ok_or("the results have no ranks")?;
    let best_rows: Vec<_> = (0..table.len()).filter(|&row| table.text(row, rank) == "1").collect();
    let mut rows = vec![
        ["", "photos", "IoU", "IoU of all that shows", "joint error, cm"]
            .map(String::from)
            .to_vec(),
    ];
    for (title, occluded) in [("cluttered", false), ("cluttered and occluded", true)] {
        let mut figures = Vec::new();
        for ((case, mask), &row) in cases
            .iter()
            .zip(masks)
            .zip(&best_rows)
            .filter(|((case, _), _)| case.occluded == occluded)
        {
            let count = |mask: Array2<bool>| mask.iter().filter(|&&inside| inside).count() as f64;
            let truth = &case.photo.mask;
            let mut squares = Vec::new();
            for (name, truth) in &case.joints {
                let found = table
                    .find(&[name])
                    .map(|column| table.number(row, column))
                    .transpose()?
                    .flatten();
                squares.push((found.unwrap_or(f64::NAN) - truth).powi(2));
            }
            let joints =
                squares.chunks(files::COORDINATES).map(|joint| joint.iter().sum::<f64>().sqrt());
            figures.push([
                count(mask & truth) / count(mask | truth),
                count(truth & &!&case.photo.occluder) / count(truth.clone()),
                joints.clone().sum::<f64>() / joints.len() as f64,
            ]);
        }
        let means = [0, 1, 2].map(|index| {
            rounded(figures.iter().map(|one| one[index]).sum::<f64>() / figures.len() as f64)
        });
        rows.push([title.to_owned(), figures.len().to_string()].into_iter().chain(means).collect());
    }
    say!("\nAgainst the truth, hidden parts included:");
    console::table(&rows);
    Ok(())
}
