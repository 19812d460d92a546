//! What a model is trained on.

use levelset_dct::Mesh;
use ndarray::{Array2, Array3};

use crate::{Error, Parameters};

/// Training masks, and whatever else is known of each.
///
/// Keep related examples, such as the frames of one video, next to each other. Training tests its
/// settings on examples whose neighbours in this order are held out.
#[derive(Debug, Clone, Copy)]
pub struct Examples<'a> {
    pub(crate) masks: &'a [Array2<bool>],
    pub(crate) photos: Option<&'a [Array3<u8>]>,
    pub(crate) parameters: Option<&'a Parameters>,
    /// The meshes, and the index of each mask's.
    pub(crate) solids: Option<(&'a [Mesh], &'a [usize])>,
}

impl<'a> Examples<'a> {
    /// One object a mask, at any place and size. The masks need not be of one size.
    pub fn new(masks: &'a [Array2<bool>]) -> Self {
        Self { masks, photos: None, parameters: None, solids: None }
    }

    /// Adds each mask's photo, `[row, column, channel]` with 1 or 3 channels and of the mask's size,
    /// from which the model learns what the object looks like.
    pub fn with_photos(self, photos: &'a [Array3<u8>]) -> Self {
        Self { photos: Some(photos), ..self }
    }

    /// Adds a row of parameters for each mask.
    pub fn with_parameters(self, parameters: &'a Parameters) -> Self {
        Self { parameters: Some(parameters), ..self }
    }

    /// Adds meshes in one frame of coordinates, and for each mask the index of the mesh that it shows.
    pub fn with_solids(self, meshes: &'a [Mesh], solid_of_mask: &'a [usize]) -> Self {
        Self { solids: Some((meshes, solid_of_mask)), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let masks = self.masks.len();
        if masks < 2 {
            return Err(Error::TooFewShapes);
        }
        let one_each = |what, found| {
            if found == masks { Ok(()) } else { Err(Error::Count { what, found, masks }) }
        };
        if let Some(photos) = self.photos {
            one_each("photos", photos.len())?;
            for (index, (photo, mask)) in photos.iter().zip(self.masks).enumerate() {
                let (photo, mask) = ((photo.dim().0, photo.dim().1), mask.dim());
                if photo != mask {
                    return Err(Error::in_example(index, Error::PhotoSize { photo, mask }));
                }
            }
        }
        if let Some((meshes, solid_of_mask)) = self.solids {
            one_each("indices of solids", solid_of_mask.len())?;
            if let Some(index) = solid_of_mask.iter().position(|&solid| solid >= meshes.len()) {
                return Err(Error::in_example(index, Error::NoSuchSolid(solid_of_mask[index])));
            }
        }
        Ok(self.parameters.map_or(Ok(()), |parameters| parameters.check(masks))?)
    }
}
