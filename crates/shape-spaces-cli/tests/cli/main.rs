//! The command, run as a user runs it.

mod fixtures;
mod landmarks;
mod manual;
mod recovery;
mod training;

use std::path::PathBuf;
use std::process::Command;

use shape_spaces::io::{self, Table};
use shape_spaces::ndarray::Array2;
use shape_synth::{PhotoOptions, photo, plates};

/// A temporary folder in which commands run.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `masks/`, `photos/` and `params.csv` of plates `p0`, `p1` and so on, which have holes
    /// and two parts, and the box of each in `boxes.csv`.
    fn with_plates(count: usize) -> Self {
        let (desk, plates) = (Self::new(), plates::plates(count, 96, 1));
        let mut params = format!("name,{}\n", plates.names.join(","));
        let mut boxes = String::from("name,x,y,width,height\n");
        let mut options = PhotoOptions::default();
        (options.shape, options.clutter) = ((96, 120), 4);
        for (index, (mask, values)) in plates.masks.iter().zip(plates.parameters.rows()).enumerate()
        {
            let photo = photo(mask.view(), &options, index as u64);
            io::write_mask(desk.path(&format!("masks/p{index}.png")), photo.mask.view()).unwrap();
            io::write_photo(desk.path(&format!("photos/p{index}.png")), photo.pixels.view())
                .unwrap();
            params += &format!("p{index},{},{},{}\n", values[0], values[1], values[2]);
            let [x, y, width, height] = photo.loose_bounds(0.05);
            boxes += &format!("p{index},{x},{y},{width},{height}\n");
        }
        desk.write("params.csv", params);
        desk.write("boxes.csv", boxes);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        io::write_file(self.path(name), content).unwrap();
    }

    fn copy(&self, from: &str, to: &str) {
        self.write(to, std::fs::read(self.path(from)).unwrap());
    }

    fn text(&self, name: &str) -> String {
        io::read_text(self.path(name)).unwrap()
    }

    fn table(&self, name: &str) -> Table {
        Table::read(self.path(name)).unwrap()
    }

    fn mask(&self, name: &str) -> Array2<bool> {
        io::read_mask(self.path(name), &[]).unwrap().pixels
    }

    fn overlap(&self, a: &str, b: &str) -> f64 {
        let (a, b) = (self.mask(a), self.mask(b));
        (&a & &b).mapv(f64::from).sum() / (a | b).mapv(f64::from).sum()
    }

    /// Runs the words of `line`, checks the exit status, and returns all that was printed.
    #[track_caller]
    fn exits_with(&self, status: i32, line: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shape-spaces"));
        let output = command.args(line.split_whitespace()).current_dir(&self.0).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{line}\n{printed}");
        printed
    }

    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.exits_with(0, line)
    }

    #[track_caller]
    fn fails(&self, line: &str, words: &[&str]) {
        assert_holds(&self.exits_with(1, line), words);
    }
}

#[track_caller]
fn assert_holds(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no \"{word}\" in:\n{text}");
    }
}

#[track_caller]
fn number(table: &Table, row: usize, column: &str) -> f64 {
    table.number(row, table.find(&[column]).unwrap()).unwrap().unwrap()
}
