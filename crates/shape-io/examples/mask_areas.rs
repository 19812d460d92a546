//! Prints the area of every mask in the given files and folders, or of one that it makes itself.

use ndarray::Array2;

fn main() -> shape_io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut paths: Vec<std::path::PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    if paths.is_empty() {
        let triangle = Array2::from_shape_fn((64, 64), |(y, x)| 8 < x && x < y && y < 56);
        shape_io::write_mask(scratch.path().join("triangle.png"), triangle.view())?;
        paths.push(scratch.path().to_owned());
    }
    for source in shape_io::list_masks(&paths, &[])? {
        let area = source.read_mask()?.pixels.iter().filter(|&&inside| inside).count();
        println!("{}, object {}: {area} pixels", source.name, source.object);
    }
    Ok(())
}
