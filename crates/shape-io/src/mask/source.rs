//! Finding the masks in what a user names: image files, or the objects of annotation files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use super::{Mask, Segmentation, read_mask, read_segmentation};
use crate::annotations::{self, Annotation};
use crate::{Error, ErrorKind, IMAGE_EXTENSIONS, NamedFile, Result, limits, list_files, list_some};

/// The last word of a mask's name, where it lies beside its photo.
const MASK_WORDS: &[&str] = &["mask", "seg", "segmentation", "label", "gt", "alpha", "matte"];

/// A mask that has been found and not yet read.
#[derive(Clone, Debug)]
pub struct MaskSource {
    /// The name of the image that it is a mask of.
    pub name: String,
    /// Which of that image's objects it is, from 1.
    pub object: usize,
    /// The file that holds it.
    pub path: PathBuf,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    /// An image file, and the labels to take from it.
    Image(Vec<String>),
    Annotation(Box<Annotation>),
    /// An annotation file that could not be read, and why. It fails as one input of its batch.
    Unreadable(String),
}

impl MaskSource {
    /// Reads it as [`read_mask`] does.
    pub fn read_mask(&self) -> Result<Mask> {
        let drawn = match &self.content {
            Content::Image(labels) => return read_mask(&self.path, labels),
            Content::Annotation(annotation) => annotation.draw().map_err(|error| {
                Error::invalid(format!("{}, object {}: {error}", self.name, self.object))
            }),
            Content::Unreadable(why) => Err(Error::invalid(why)),
        };
        Ok(Mask {
            pixels: drawn.map_err(|error| error.in_file(&self.path))?,
            was_dark_on_light: false,
        })
    }

    /// Reads it as [`read_segmentation`] does.
    pub fn read_segmentation(&self) -> Result<Segmentation> {
        match &self.content {
            Content::Image(labels) => read_segmentation(&self.path, labels),
            _ => Ok(Segmentation::Mask(self.read_mask()?.pixels)),
        }
    }

    fn new(file: NamedFile, content: Content) -> Self {
        Self { name: file.name, object: 1, path: file.path, content }
    }
}

/// Where it is, for a message.
impl fmt::Display for MaskSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        match self.content {
            Content::Annotation(_) => write!(f, ": {}, object {}", self.name, self.object),
            _ => Ok(()),
        }
    }
}

/// Lists the masks in image files, COCO and LabelMe files, and folders of them.
///
/// `labels` says what the object is, where there is a choice: grey levels or colours for images,
/// names or category numbers for annotations.
///
/// Photos that lie beside their masks are left: any image in a folder with annotation files,
/// `IMG_1.jpg` beside `IMG_1_mask.png`, and JPEG files where every other file has one of its name.
/// Any other two files of one name are an error.
pub fn list_masks(paths: &[impl AsRef<Path>], labels: &[String]) -> Result<Vec<MaskSource>> {
    let extensions = [IMAGE_EXTENSIONS, &["json"]].concat();
    let (mut sources, mut images) = (Vec::new(), Vec::new());
    for path in paths {
        let files = list_files(&[path], &extensions)?.into_iter();
        let (documents, mut pictures): (Vec<_>, Vec<_>) =
            files.partition(|file| file.has_extension(&["json"]));
        let mut annotated = Vec::new();
        for file in documents {
            match annotations::read(&file.path) {
                Ok(Some(objects)) => {
                    annotated.extend(objects.into_iter().map(|object| MaskSource {
                        name: object.image.clone(),
                        ..MaskSource::new(file.clone(), Content::Annotation(Box::new(object)))
                    }));
                    pictures.clear();
                }
                Ok(None) => {}
                Err(error) => annotated
                    .push(MaskSource::new(file, Content::Unreadable(error.kind().to_string()))),
            }
            limits::check(sources.len() + annotated.len(), limits::SAMPLES, "masks")?;
        }
        if pictures.is_empty() && annotated.is_empty() {
            return Err(
                Error::invalid("holds no outline in COCO or LabelMe format").in_file(path.as_ref())
            );
        }
        // A broken JSON file among images is a stray file.
        if pictures.is_empty() {
            sources.append(&mut annotated);
        }
        images.append(&mut pictures);
    }
    choose_label(&mut sources, labels)?;
    let mut owners = number_objects(&mut sources);
    let images = without_photos(images);
    owners.extend_from_slice(&images);
    NamedFile::check_distinct(&owners)?;
    sources.extend(
        images.into_iter().map(|file| MaskSource::new(file, Content::Image(labels.to_vec()))),
    );
    Ok(sources)
}

/// Lists the photos in files and folders, without the masks that lie beside them
/// (`IMG_1_mask.png` beside `IMG_1.jpg`). Two files of one name are an error.
pub fn list_photos(paths: &[impl AsRef<Path>]) -> Result<Vec<NamedFile>> {
    let mut files = list_files(paths, IMAGE_EXTENSIONS)?;
    let names: HashSet<_> = files.iter().map(|file| file.name.clone()).collect();
    files.retain(|file| !photo_name(file).is_some_and(|photo| names.contains(&photo)));
    NamedFile::check_distinct(&files)?;
    Ok(files)
}

fn choose_label(sources: &mut Vec<MaskSource>, labels: &[String]) -> Result<()> {
    fn annotation(source: &MaskSource) -> Option<&Annotation> {
        if let Content::Annotation(annotation) = &source.content { Some(annotation) } else { None }
    }
    let held: BTreeSet<_> =
        sources.iter().filter_map(annotation).map(|object| object.label.clone()).collect();
    if labels.is_empty() || held.is_empty() {
        return if held.len() > 1 {
            Err(ErrorKind::SeveralLabels(Vec::from_iter(held)).into())
        } else {
            Ok(())
        };
    }
    let has = |object: &Annotation, label: &String| {
        object.label.eq_ignore_ascii_case(label)
            || (!held.contains(label) && object.label_id.as_ref() == Some(label))
    };
    if let Some(absent) = labels
        .iter()
        .find(|label| !sources.iter().filter_map(annotation).any(|object| has(object, label)))
    {
        return Err(Error::invalid(format!(
            "no object has the label {absent}; there are {}",
            list_some(&held)
        )));
    }
    sources.retain(|source| {
        annotation(source).is_none_or(|object| labels.iter().any(|label| has(object, label)))
    });
    Ok(())
}

/// Numbers each image's objects, and returns each image's name with the file that describes it.
fn number_objects(sources: &mut [MaskSource]) -> Vec<NamedFile> {
    let mut counts = HashMap::new();
    for source in sources.iter_mut() {
        let count = counts.entry((source.name.clone(), source.path.clone())).or_insert(0);
        *count += 1;
        source.object = *count;
    }
    counts.into_keys().map(|(name, path)| NamedFile { name, path }).collect()
}

fn without_photos(mut files: Vec<NamedFile>) -> Vec<NamedFile> {
    let is_jpeg = |file: &NamedFile| file.has_extension(&["jpg", "jpeg"]);
    let photo_names: HashSet<_> = files.iter().filter_map(photo_name).collect();
    let jpeg_names: HashSet<_> =
        files.iter().filter(|file| is_jpeg(file)).map(|file| file.name.clone()).collect();
    let others: Vec<_> = files.iter().filter(|file| !is_jpeg(file)).collect();
    if files.iter().any(|file| photo_names.contains(&file.name)) {
        files.retain(|file| {
            photo_name(file).is_some() || !(is_jpeg(file) || photo_names.contains(&file.name))
        });
    } else if others.len() > 1 && others.iter().all(|file| jpeg_names.contains(&file.name)) {
        files.retain(|file| !is_jpeg(file));
    }
    files
}

/// The name of the photo that a file's own name says it is the mask of.
fn photo_name(file: &NamedFile) -> Option<String> {
    let (photo, word) = file.name.rsplit_once(['_', '-', '.', ' '])?;
    MASK_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)).then(|| photo.to_owned())
}
