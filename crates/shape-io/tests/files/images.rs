use image::{DynamicImage, GrayImage, ImageBuffer, ImageEncoder, Luma, Pixel, Rgb, Rgba};
use ndarray::{Array2, Array3, s};
use shape_io::*;

use crate::{Scratch, assert_fails};

/// A disc with a hole, off centre.
fn ring() -> Array2<bool> {
    Array2::from_shape_fn((48, 64), |(y, x)| (6.0..17.0).contains(&radius(x, y)))
}

fn radius(x: usize, y: usize) -> f64 {
    (x as f64 - 28.3).hypot(y as f64 - 22.4)
}

fn paint<P: Pixel>(outside: P, inside: P) -> ImageBuffer<P, Vec<P::Subpixel>> {
    let ring = ring();
    ImageBuffer::from_fn(
        64,
        48,
        |x, y| if ring[[y as usize, x as usize]] { inside } else { outside },
    )
}

fn grey(value: impl Fn(usize, usize) -> u8) -> GrayImage {
    GrayImage::from_fn(64, 48, |x, y| Luma([value(x as usize, y as usize)]))
}

fn one_bit_png(palette: Option<&[u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 64, 48);
    encoder.set_depth(png::BitDepth::One);
    if let Some(palette) = palette {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
    }
    let pack = |bits: &[bool]| bits.iter().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
    let packed: Vec<_> = ring().as_slice().unwrap().chunks(8).map(pack).collect();
    encoder.write_header().unwrap().write_image_data(&packed).unwrap();
    bytes
}

#[test]
fn one_shape_in_any_pixel_format_is_the_same_mask() {
    let scratch = Scratch::new();
    let white = || paint(Luma([0_u8]), Luma([255])).into();
    let images: [(&str, DynamicImage); 16] = [
        ("ones.png", paint(Luma([0_u8]), Luma([1])).into()),
        ("white.png", white()),
        ("white.jpg", white()),
        ("white.bmp", white()),
        ("white.tif", white()),
        ("white.pgm", white()),
        ("white.webp", white()),
        ("deep.png", paint(Luma([0_u16]), Luma([65535])).into()),
        ("deep-ones.png", paint(Luma([0_u16]), Luma([1])).into()),
        ("opaque.png", paint(Rgba([0_u8, 0, 0, 255]), Rgba([255; 4])).into()),
        ("opaque.gif", paint(Rgba([0_u8, 0, 0, 255]), Rgba([255; 4])).into()),
        ("alpha.png", paint(Rgba([0_u8; 4]), Rgba([0, 0, 0, 255])).into()),
        ("cutout.png", paint(Rgba([255_u8, 255, 255, 0]), Rgba([9, 90, 30, 255])).into()),
        ("green.jpg", paint(Rgb([0_u8; 3]), Rgb([0, 200, 0])).into()),
        ("on-white.png", paint(Luma([255_u8]), Luma([0])).into()),
        ("on-white.jpg", paint(Luma([255_u8]), Luma([0])).into()),
    ];
    let mut paths = vec![
        scratch.write("bits.png", one_bit_png(None)),
        scratch.write("palette.png", one_bit_png(Some(&[0, 0, 0, 0, 0, 3]))),
        scratch.write("really-png.jpg", one_bit_png(None)),
    ];
    for (name, image) in images {
        image.save(scratch.path(name)).unwrap();
        paths.push(scratch.path(name));
    }
    for path in paths {
        let mask = read_mask(&path, &[]).unwrap();
        assert!(mask.pixels == ring(), "{path:?}");
        assert_eq!(mask.was_dark_on_light, path.file_stem().unwrap() == "on-white");
        assert!(read_segmentation(&path, &[]).unwrap() == Segmentation::Mask(ring()), "{path:?}");
    }
}

#[test]
fn a_dim_jpeg_mask_differs_only_by_what_compression_lost() {
    let scratch = Scratch::new();
    paint(Rgb([0_u8; 3]), Rgb([200, 0, 0])).save(scratch.path("red.jpg")).unwrap();
    let wrong = read_mask(scratch.path("red.jpg"), &[]).unwrap().pixels ^ ring();
    assert!(wrong.iter().filter(|&&wrong| wrong).count() < 5);
}

#[test]
fn a_smoothed_outline_is_cut_half_way() {
    let path = Scratch::new();
    grey(|x, y| ((17.0 - radius(x, y)) * 100.0 + 128.0) as u8).save(path.path("a.png")).unwrap();
    let disc = Array2::from_shape_fn((48, 64), |(y, x)| radius(x, y) < 17.0);
    assert!(read_mask(path.path("a.png"), &[]).unwrap().pixels == disc);
}

#[test]
fn a_light_shape_cut_by_the_border_is_not_inverted() {
    let scratch = Scratch::new();
    grey(|x, y| if radius(x, y) < 33.0 { 255 } else { 0 }).save(scratch.path("a.png")).unwrap();
    assert!(read_mask(scratch.path("a.png"), &[]).unwrap().pixels[[22, 28]]);
}

#[test]
fn several_labels_are_listed_and_can_be_chosen() {
    let (scratch, ring) = (Scratch::new(), ring());
    let label = |x: usize, y: usize| if ring[[y, x]] { 2 } else { u8::from(x > 52) };
    let path = scratch.path("labels.png");
    grey(label).save(&path).unwrap();
    assert_fails(read_mask(&path, &[]), "several labels (0, 1, 2)");
    assert_fails(read_segmentation(&path, &[]), "several labels");
    assert_fails(read_mask(&path, &["7".into()]), "no label 7");
    assert!(read_mask(&path, &["2".into()]).unwrap().pixels == ring);
    assert!(read_mask(&path, &["1".into(), "2".into()]).unwrap().pixels[[0, 60]]);

    let colour = |x, y| {
        Rgb([[0_u8; 3], [128, 0, 0], [0, 128, 0]][usize::from(label(x as usize, y as usize))])
    };
    ImageBuffer::from_fn(64, 48, colour).save(&path).unwrap();
    assert_fails(read_mask(&path, &[]), "#000000, #800000, #008000");
    assert!(read_mask(&path, &["#008000".into()]).unwrap().pixels == ring);

    grey(|x, y| 127 * label(x, y)).save(scratch.path("labels.jpg")).unwrap();
    assert_fails(read_mask(scratch.path("labels.jpg"), &[]), "several labels");
}

#[test]
fn other_grey_files_are_probabilities_with_mid_grey_unknown() {
    let (scratch, ring) = (Scratch::new(), ring());
    let map = grey(|x, y| if x > 40 { 128 } else { 255 * u8::from(ring[[y, x]]) });
    map.save(scratch.path("8.png")).unwrap();
    DynamicImage::from(map).into_luma16().save(scratch.path("16.png")).unwrap();
    for name in ["8.png", "16.png"] {
        let Ok(Segmentation::Probabilities(map)) = read_segmentation(scratch.path(name), &[])
        else {
            panic!("{name}")
        };
        assert_eq!([map[[0, 0]], map[[22, 15]], map[[0, 50]]], [0.0, 1.0, 0.5], "{name}");
    }
}

#[test]
fn photos_read_as_a_viewer_shows_them() {
    let scratch = Scratch::new();
    paint(Luma([0_u16]), Luma([0x8080])).save(scratch.path("deep.png")).unwrap();
    let photo = read_photo(scratch.path("deep.png")).unwrap();
    assert_eq!((photo.dim(), photo[[22, 15, 0]]), ((48, 64, 1), 128));

    // A TIFF directory with one entry: orientation 6, a quarter turn clockwise.
    let exif = b"MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut jpeg = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    encoder.encode_image(&paint(Rgb([0_u8; 3]), Rgb([255; 3]))).unwrap();
    let turned = read_photo(scratch.write("turned.jpg", &jpeg)).unwrap();
    assert!(turned.slice(s![.., ..;-1, 1]).t().mapv(|green| green > 127) == ring());

    assert_fails(read_photo(scratch.write("cut.jpg", &jpeg[..jpeg.len() - 100])), "cut short");
    assert_fails(read_photo(scratch.write("text.jpg", "hello")), "text.jpg: not a readable image");
}

#[test]
fn written_images_read_back_from_any_memory_order() {
    let scratch = Scratch::new();
    write_mask(scratch.path("new/mask.png"), ring().t()).unwrap();
    assert!(read_mask(scratch.path("new/mask.png"), &[]).unwrap().pixels == ring().t());
    let photo = Array3::from_shape_fn((6, 8, 3), |(y, x, channel)| (20 * x + y + channel) as u8);
    write_photo(scratch.path("photo.png"), photo.slice(s![..;-1, .., ..])).unwrap();
    assert_eq!(read_photo(scratch.path("photo.png")).unwrap(), photo.slice(s![..;-1, .., ..]));
    assert_eq!(resize_photo(photo.view(), 3, 4).unwrap()[[0, 1, 0]] / 5, 10);
}

#[test]
fn an_image_that_claims_too_many_pixels_is_refused_from_its_header() {
    let path = Scratch::new();
    assert_fails(read_photo(path.write("a.pgm", "P5 60000 60000 255 ")), "128000000 pixels");
}
