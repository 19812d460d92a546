use base64::Engine;
use ndarray::{Array2, s};
use shape_io::{list_masks, write_mask};

use crate::{Scratch, assert_fails};

/// The compressed runs are what pycocotools gives for [`notched_disc`].
pub(crate) const COCO: &str = r#"{
  "images": [{"id": 4, "file_name": "photos/a.jpg", "width": 40, "height": 30}],
  "categories": [{"id": 1, "name": "cow"}, {"id": 2, "name": "gate"}],
  "annotations": [
    {"image_id": 4, "category_id": 1, "segmentation": [[5, 4, 25, 4, 25, 14, 5, 14]]},
    {"image_id": 4, "category_id": 2, "segmentation": {"size": [30, 40], "counts": [31, 2, 1167]}},
    {"image_id": 4, "category_id": 1, "segmentation": []},
    {"image_id": 4, "category_id": 1, "segmentation":
      {"size": [30, 40], "counts": "h89d02M4N0O2N2O000000000000EH080H09OG0;OE0<0D0>NB0a0O_O0`;"}}]}"#;

pub(crate) const LABELME: &str = r#"{"imageHeight": 30, "imageWidth": 40, "imageData": null, "shapes": [
  {"label": "cow", "group_id": 1, "shape_type": "rectangle", "points": [[15, 14], [5, 4]]},
  {"label": "cow", "group_id": null, "shape_type": "circle", "points": [[20, 15], [20, 25]]},
  {"label": "eye", "group_id": null, "shape_type": "point", "points": [[6, 6]]},
  {"label": "cow", "group_id": 1, "points": [[10, 4], [25, 4], [25, 14], [10, 14]]}]}"#;

fn rectangle() -> Array2<bool> {
    Array2::from_shape_fn((30, 40), |(y, x)| (4..14).contains(&y) && (5..25).contains(&x))
}

fn notched_disc() -> Array2<bool> {
    Array2::from_shape_fn((30, 40), |(y, x)| {
        x.abs_diff(18).pow(2) + y.abs_diff(14).pow(2) < 100 && !(x > 20 && y > 12 && y < 16)
    })
}

#[test]
fn coco_polygons_and_run_lengths_are_drawn() {
    let scratch = Scratch::new();
    let path = [scratch.write("instances.json", COCO)];
    assert_fails(list_masks(&path, &[]), "several labels (cow, gate)");
    assert_fails(list_masks(&path, &["horse".into()]), "there are cow, gate");
    let cows = list_masks(&path, &["cow".into()]).unwrap();
    assert_eq!(
        Vec::from_iter(cows.iter().map(|cow| (&*cow.name, cow.object))),
        [("a", 1), ("a", 2)]
    );
    assert!(cows[0].read_mask().unwrap().pixels == rectangle());
    assert!(cows[1].read_mask().unwrap().pixels == notched_disc());
    let gate = list_masks(&path, &["2".into()]).unwrap()[0].read_mask().unwrap().pixels;
    assert!(gate[[1, 1]] && gate[[2, 1]] && !gate[[1, 2]]);
}

#[test]
fn a_segmenters_list_of_results_reads_within_the_limits() {
    let scratch = Scratch::new();
    let read = |size, counts| {
        let text = format!(
            r#"[{{"image_id": 9, "segmentation": {{"size": {size}, "counts": {counts}}}}}]"#
        );
        list_masks(&[scratch.write("results.json", text)], &[])?[0].read_mask()
    };
    assert_eq!(
        read("[2, 2]", "[1, 2, 1]").unwrap().pixels,
        ndarray::arr2(&[[false, true], [true, false]])
    );
    assert_fails(read("[2, 2]", "[1, 9]"), "cover 10 pixels of 4");
    assert_fails(read("[90000, 90000]", "[1]"), "too large");
}

#[test]
fn labelme_groups_are_objects_and_a_broken_file_fails_alone() {
    let scratch = Scratch::new();
    write_mask(scratch.path("patch.png"), notched_disc().slice(s![3.., 6..])).unwrap();
    let patch = base64::engine::general_purpose::STANDARD
        .encode(std::fs::read(scratch.path("patch.png")).unwrap());
    scratch.write("a.json", LABELME);
    scratch.write("b.json", &LABELME[..90]);
    scratch.write(
        "c.json",
        LABELME.replace(
            r#""circle", "points": [[20, 15]"#,
            &format!(r#""mask", "mask": "{patch}", "points": [[6, 3]"#),
        ),
    );
    let masks = list_masks(&[scratch.path("")], &[]).unwrap();
    assert_eq!(Vec::from_iter(masks.iter().map(|mask| &*mask.name)), ["a", "a", "b", "c", "c"]);
    assert!(masks[0].read_mask().unwrap().pixels == rectangle());
    let circle = masks[1].read_mask().unwrap().pixels;
    assert!(circle.iter().filter(|&&inside| inside).count().abs_diff(314) < 5);
    assert_fails(masks[2].read_mask(), "b.json: not readable");
    assert!(masks[4].read_mask().unwrap().pixels == notched_disc());
}
