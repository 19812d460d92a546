//! An image of any pixel format, reduced to the one value per pixel that can tell object from
//! background.

use image::DynamicImage;
use ndarray::Array2;

use crate::photo::Decoded;
use crate::{Error, Result};

/// More flat colours than this make a picture and no set of labels.
const MOST_COLOURS: usize = 256;

pub(super) struct Plane {
    pub values: Array2<u16>,
    /// The value of white.
    pub white: u16,
    /// The colour that each value stands for, darkest first, or nothing if values are greys.
    pub colours: Vec<[u8; 3]>,
    pub lossy: bool,
    /// Whether the values are opacity, so that the higher one is the object whatever it covers.
    pub is_opacity: bool,
}

impl Plane {
    pub(super) fn of(Decoded { image, lossy }: Decoded) -> Result<Self> {
        let size = (image.height() as usize, image.width() as usize);
        let plane = |values: Vec<u16>, white, colours, is_opacity| {
            let values = Array2::from_shape_vec(size, values).map_err(Error::invalid)?;
            Ok(Self { values, white, colours, lossy, is_opacity })
        };
        let image = match image {
            DynamicImage::ImageLuma8(grey) => {
                return plane(grey.iter().map(|&value| value.into()).collect(), 255, vec![], false);
            }
            DynamicImage::ImageLuma16(grey) => {
                return plane(grey.into_raw(), u16::MAX, vec![], false);
            }
            deep if deep.color().bits_per_pixel() > 8 * u16::from(deep.color().channel_count()) => {
                let deep = deep.into_rgba16();
                if deep.pixels().all(|p| p[0] == p[1] && p[1] == p[2] && p[3] == u16::MAX) {
                    return plane(deep.pixels().map(|p| p[0]).collect(), u16::MAX, vec![], false);
                }
                DynamicImage::from(deep).into_rgba8()
            }
            other => other.into_rgba8(),
        };
        let pixels = image.as_chunks::<4>().0;
        let map = |value: &dyn Fn(&[u8; 4]) -> u8| pixels.iter().map(|p| value(p).into()).collect();
        if pixels.iter().any(|pixel| pixel[3] != pixels[0][3]) {
            return plane(map(&|pixel| pixel[3]), 255, vec![], true);
        }
        let is_grey = pixels.iter().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
        if !is_grey
            && !lossy
            && let Some(colours) = few_colours(pixels)
        {
            let index = |p: &[u8; 4]| {
                colours.partition_point(|c| order(c) < order(&[p[0], p[1], p[2]])) as u8
            };
            return plane(map(&index), 255, colours.clone(), false);
        }
        plane(map(&|pixel| brightness(&[pixel[0], pixel[1], pixel[2]])), 255, vec![], false)
    }

    /// A value as users know it: its grey level, or its colour as `#rrggbb`.
    pub(super) fn label(&self, value: u16) -> String {
        match self.colours.get(usize::from(value)) {
            Some([red, green, blue]) => format!("#{red:02x}{green:02x}{blue:02x}"),
            None => value.to_string(),
        }
    }

    /// How far apart two values look.
    pub(super) fn distance(&self, a: u16, b: u16) -> u32 {
        match (self.colours.get(usize::from(a)), self.colours.get(usize::from(b))) {
            (Some(a), Some(b)) => a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum(),
            _ => a.abs_diff(b).into(),
        }
    }
}

/// Luma, which JPEG keeps at full resolution, so that a coloured outline stays where it was.
fn brightness(&[red, green, blue]: &[u8; 3]) -> u8 {
    ((77 * u32::from(red) + 150 * u32::from(green) + 29 * u32::from(blue)) >> 8) as u8
}

fn order(colour: &[u8; 3]) -> (u8, [u8; 3]) {
    (brightness(colour), *colour)
}

fn few_colours(pixels: &[[u8; 4]]) -> Option<Vec<[u8; 3]>> {
    let mut colours = Vec::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        let colour = [run[0][0], run[0][1], run[0][2]];
        if let Err(place) = colours.binary_search_by_key(&order(&colour), order) {
            colours.insert(place, colour);
            if colours.len() > MOST_COLOURS {
                return None;
            }
        }
    }
    Some(colours)
}
