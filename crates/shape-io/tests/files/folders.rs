use std::io::Write;

use shape_io::*;

use crate::{Scratch, assert_fails};

fn masks_among(files: &[&str]) -> Result<Vec<String>> {
    let scratch = Scratch::new();
    files.iter().for_each(|name| _ = scratch.write(name, ""));
    let masks = list_masks(&[scratch.path("")], &[])?;
    Ok(masks.iter().map(|mask| mask.path.file_name().unwrap().to_str().unwrap().into()).collect())
}

#[test]
fn stray_files_are_skipped_and_the_rest_come_in_natural_order() {
    let files = [".DS_Store", "._1.png", "Thumbs.db", "info.json", "10.PNG", "2.png", "é b.c.png"];
    assert_eq!(masks_among(&files).unwrap(), ["2.png", "10.PNG", "é b.c.png"]);
    assert_fails(masks_among(&["notes.txt"]), "no .png");
}

#[test]
fn two_files_with_one_stem_are_listed() {
    assert_fails(masks_among(&["a.png", "a.bmp", "b.png"]), "a.bmp");
}

#[test]
fn photos_beside_their_masks_are_not_masks() {
    assert_eq!(
        masks_among(&["IMG_1.jpg", "IMG_1_mask.png", "IMG_2.jpg"]).unwrap(),
        ["IMG_1_mask.png"]
    );
    assert_eq!(masks_among(&["a.jpg", "a.png", "b.jpg", "b.png"]).unwrap(), ["a.png", "b.png"]);
}

#[test]
fn names_pair_whatever_their_order_and_dress() {
    let pairs = |names: &[&str], others: &[&str]| pair_names(names, others).partners;
    let crossed = [[1], [0]];
    assert_eq!(pairs(&["a.1", "a.2"], &["a.2.PNG", "C:\\masks\\a.1.png"]), crossed);
    assert_eq!(pairs(&["IMG_1_mask", "IMG_2_mask"], &["IMG_2.jpg", "IMG_1.jpg"]), crossed);
    assert_eq!(pairs(&["a_mask", "b_mask"], &["b_rgb", "a_rgb"]), crossed);
    assert_eq!(pairs(&["e\u{301}", "007"], &["7", "É"]), crossed);
    assert_eq!(pairs(&["a", "A"], &["A", "a"]), crossed);
    let partly = pair_names(&["IMG_1", "IMG_2"], &["IMG_2", "IMG_3", "IMG_2"]);
    assert_eq!((partly.partners, partly.unused), (vec![vec![], vec![0, 2]], vec![1]));
    assert!(pairs(&["a_left"], &["a_right"])[0].is_empty());
}

#[test]
fn a_write_that_does_not_finish_leaves_the_earlier_file_and_nothing_else() {
    let scratch = Scratch::new();
    let path = scratch.write("model", "earlier");
    let mut file = AtomicFile::create(&path).unwrap();
    file.write_all(&[0; 100_000]).unwrap();
    assert_eq!(read_text(&path).unwrap(), "earlier");
    drop(file);
    assert_eq!(read_text(&path).unwrap(), "earlier");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
    assert_fails(write_file(scratch.path(""), "text"), "a folder or device");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let scratch = Scratch::new();
    let file = std::fs::File::create(scratch.path("huge.csv")).unwrap();
    file.set_len(limits::FILE_BYTES as u64 + 1).unwrap();
    assert_fails(Table::read(scratch.path("huge.csv")), "too large");
}
