//! Runs every `$ shape-spaces` line of the manual's `console` blocks, on the demo's files.

use std::path::Path;

use crate::{Desk, number};

#[test]
fn the_demo_is_accurate_and_the_manuals_examples_run() {
    let desk = Desk::new();
    desk.run("demo");
    let names = (0..24).map(|index| format!("masks/photo{index:02}.png"));
    let overlaps = names.map(|name| {
        desk.overlap(&format!("demo-output/results/{name}"), &format!("demo-output/truth/{name}"))
    });
    assert!(overlaps.sum::<f64>() / 24.0 > 0.92);
    assert!(number(&desk.table("demo-output/results/results.csv"), 0, "confidence") > 0.0);

    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut pages: Vec<_> =
        root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.sort();
    let mut commands = 0;
    for page in pages.into_iter().chain([root.join("README.md")]) {
        let text =
            std::fs::read_to_string(page).unwrap().replace("\r\n", "\n").replace("\\\n", " ");
        let blocks = text.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
        for line in
            blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("$ shape-spaces "))
        {
            if line != "demo" {
                desk.run(line);
                commands += 1;
            }
        }
    }
    assert!(commands >= 10, "only {commands} examples were found");
}
