//! Photos, as a viewer shows them.

use std::io::Cursor;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::metadata::Orientation;
use image::{
    DynamicImage, ExtendedColorType, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
};
use ndarray::{Array3, ArrayView3, Axis};

use crate::disk::read_bytes;
use crate::error::with_path;
use crate::{Error, Result, limits, write_file};

/// The extensions of the image files that can be read.
pub const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "jfif", "tif", "tiff", "bmp", "gif", "webp", "pbm", "pgm", "ppm"];

/// An upright image, and whether its format blurs exact values.
pub(crate) struct Decoded {
    pub image: DynamicImage,
    pub lossy: bool,
}

pub(crate) fn decode(path: &Path) -> Result<Decoded> {
    decode_bytes(&read_bytes(path)?)
}

/// Decodes by content, whatever the extension says, and applies the EXIF orientation.
pub(crate) fn decode_bytes(bytes: &[u8]) -> Result<Decoded> {
    let unreadable = |error| Error::invalid(format!("not a readable image: {error}"));
    let format = image::guess_format(bytes).map_err(unreadable)?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(8 * limits::PIXELS as u64);
    reader.limits(allowed);
    let mut decoder = reader.into_decoder().map_err(unreadable)?;
    let (columns, rows) = decoder.dimensions();
    limits::check_pixels(rows as usize, columns as usize)?;
    limits::check(decoder.total_bytes() as usize, 6 * limits::PIXELS, "bytes of pixels")?;
    if rows == 0 || columns == 0 {
        return Err(Error::invalid("the image has no pixels"));
    }
    if format == ImageFormat::Jpeg && is_cut_short(bytes) {
        return Err(Error::invalid("the JPEG file is cut short"));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
    image.apply_orientation(orientation);
    let lossy_webp = format == ImageFormat::WebP && bytes.get(12..16) == Some(b"VP8 ");
    Ok(Decoded { image, lossy: format == ImageFormat::Jpeg || lossy_webp })
}

/// The decoder paints what is missing grey and says nothing. In a whole file the first scan after
/// the headers, which may hold a thumbnail with its own end, is followed by an end marker.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let mut rest = jpeg.get(2..).unwrap_or_default();
    while let [0xff, marker, high, low, ..] = *rest
        && marker != START_OF_SCAN
    {
        let length =
            if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
    }
    !rest.windows(2).rev().any(|pair| pair == END_OF_IMAGE)
}

/// Reads a photo as `[row, column, channel]`, with one channel if it is grey and three if not.
///
/// The EXIF orientation is applied, 16 bits become 8, and what is transparent becomes white.
pub fn read_photo(path: impl AsRef<Path>) -> Result<Array3<u8>> {
    with_path(path.as_ref(), || {
        let image = decode(path.as_ref())?.image;
        let (rows, columns) = (image.height() as usize, image.width() as usize);
        let (channels, samples) = match (image.color().has_color(), image.color().has_alpha()) {
            (false, false) => (1, image.into_luma8().into_raw()),
            (true, false) => (3, image.into_rgb8().into_raw()),
            (false, true) => (1, over_white(&image.into_luma_alpha8(), 1)),
            (true, true) => (3, over_white(&image.into_rgba8(), 3)),
        };
        Array3::from_shape_vec((rows, columns, channels), samples).map_err(Error::invalid)
    })
}

fn over_white(samples: &[u8], channels: usize) -> Vec<u8> {
    let mut opaque = Vec::with_capacity(samples.len() / (channels + 1) * channels);
    for pixel in samples.chunks_exact(channels + 1) {
        let blend =
            |&value: &u8| 255 - (u32::from(255 - value) * u32::from(pixel[channels]) / 255) as u8;
        opaque.extend(pixel[..channels].iter().map(blend));
    }
    opaque
}

/// Resamples a photo of one or three channels to `rows` by `columns`, averaging where it shrinks.
pub fn resize_photo(photo: ArrayView3<'_, u8>, rows: usize, columns: usize) -> Result<Array3<u8>> {
    limits::check_pixels(rows, columns)?;
    let (height, width, channels) = photo.dim();
    let samples = photo.as_standard_layout().into_owned().into_raw_vec_and_offset().0;
    let (width, height) = (width as u32, height as u32);
    let image = match colour_type(photo)? {
        ExtendedColorType::L8 => {
            image::GrayImage::from_raw(width, height, samples).map(DynamicImage::from)
        }
        _ => image::RgbImage::from_raw(width, height, samples).map(DynamicImage::from),
    };
    let image = image.ok_or_else(|| Error::invalid("the photo is too large"))?;
    let resized = if 2 * rows <= height as usize {
        image.thumbnail_exact(columns as u32, rows as u32)
    } else {
        image.resize_exact(columns as u32, rows as u32, image::imageops::FilterType::Triangle)
    };
    Array3::from_shape_vec((rows, columns, channels), resized.into_bytes()).map_err(Error::invalid)
}

/// Writes a photo of one or three channels as a PNG file, atomically.
pub fn write_photo(path: impl AsRef<Path>, photo: ArrayView3<'_, u8>) -> Result<()> {
    write_png(path.as_ref(), photo, CompressionType::Default, FilterType::Adaptive)
}

pub(crate) fn write_png(
    path: &Path,
    image: ArrayView3<'_, u8>,
    compression: CompressionType,
    filter: FilterType,
) -> Result<()> {
    let mut bytes = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut bytes, compression, filter);
    with_path(path, || encode(encoder, image))?;
    write_file(path, bytes)
}

/// A photo of one or three channels as the bytes of a JPEG file, for a preview in a page.
pub fn encode_jpeg(photo: ArrayView3<'_, u8>) -> Result<Vec<u8>> {
    const PREVIEW_QUALITY: u8 = 70;
    let mut bytes = Vec::new();
    encode(JpegEncoder::new_with_quality(&mut bytes, PREVIEW_QUALITY), photo)?;
    Ok(bytes)
}

fn encode(encoder: impl ImageEncoder, image: ArrayView3<'_, u8>) -> Result<()> {
    let (rows, columns, _) = image.dim();
    limits::check_pixels(rows, columns)?;
    let ordered = image.as_standard_layout();
    let samples = ordered.as_slice().unwrap_or_default();
    encoder
        .write_image(samples, columns as u32, rows as u32, colour_type(image)?)
        .map_err(Error::invalid)
}

fn colour_type(image: ArrayView3<'_, u8>) -> Result<ExtendedColorType> {
    match image.len_of(Axis(2)) {
        _ if image.is_empty() => Err(Error::invalid("the image has no pixels")),
        1 => Ok(ExtendedColorType::L8),
        3 => Ok(ExtendedColorType::Rgb8),
        other => Err(Error::invalid(format!("an image has 1 or 3 channels, not {other}"))),
    }
}
