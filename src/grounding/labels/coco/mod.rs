//! COCO's format for boxes, as CVAT, Label Studio, Roboflow and VIA export it.

mod export;
mod format;
mod writer;

use std::{collections::HashMap, path::Path};

use anyhow::{Context, Result, bail, ensure};
use format::{Annotation, Category, Coco, Id, Number, Picture};
use gamma_storage::files::{self, MEGABYTE};
use gamma_tasks::pack::Pack;
use gamma_text::suggestion;
use gamma_vision::{
    Frame, decode,
    fit::{Placement, fit},
};
use gamma_world::{
    geometry::{Bounds, Point},
    window::Detection,
};
use rayon::prelude::*;
pub use writer::LabelWriter;

use super::Labelled;

const MAX_FILE_BYTES: u64 = 256 * MEGABYTE;

/// `path` is a COCO file, or an export's folder. Pictures of any size are brought into the pack's frame.
pub fn read(path: &Path, pack: &Pack) -> Result<Vec<Labelled>> {
    let mut all = vec![];
    for file in export::coco_files(path)? {
        all.extend(read_file(&file, pack)?);
    }
    Ok(all)
}

fn read_file(file: &Path, pack: &Pack) -> Result<Vec<Labelled>> {
    let text = files::read_text(file, MAX_FILE_BYTES)?;
    let coco: Coco = serde_json::from_str(&text.text)
        .with_context(|| format!("{} is not a COCO file; choose COCO as the export's format", text.name))?;
    let boxes = boxes_by_picture(&coco, pack).context(text.name)?;
    let load = |image: &Picture| {
        let path = export::picture(file, &image.file_name)?;
        let picture = as_labelled(&path, image, &coco).with_context(|| path.display().to_string())?;
        let is_outside = |Bounds { centre, height, width }: &Bounds| {
            centre.col - width / 2.0 > picture.width() as f32 || centre.row - height / 2.0 > picture.height() as f32
        };
        let has_one_outside = boxes[&image.id].iter().any(|(_, bounds)| is_outside(bounds));
        ensure!(!has_one_outside, "a box lies outside {}, so it was labelled at another size", path.display());
        let placement = Placement::new(picture.width(), picture.height(), pack.spec().frame);
        let placed = boxes[&image.id].iter().filter_map(|(class, bounds)| {
            let Bounds { centre: Point { row, col }, height, width } = placement.map(*bounds)?;
            Some(Detection { class: (*class).clone(), score: 1.0, row, col, height, width })
        });
        Ok(Labelled { name: image.file_name.clone(), boxes: placed.collect(), frame: fit(picture, pack.spec().frame)? })
    };
    // All are read first, so that the error is always the first picture's that has one.
    let loaded: Vec<Result<Labelled>> = coco.images.par_iter().map(load).collect();
    loaded.into_iter().collect()
}

/// Each box has its class in the pack.
type Boxes<'a> = HashMap<&'a Id, Vec<(&'a String, Bounds)>>;

fn boxes_by_picture<'a>(coco: &'a Coco, pack: &'a Pack) -> Result<Boxes<'a>> {
    let (mut boxes, mut names) = (Boxes::new(), HashMap::new());
    for Picture { id, file_name, .. } in &coco.images {
        let is_new = boxes.insert(id, vec![]).is_none();
        ensure!(
            is_new,
            "{file_name} has the id {}, as another picture does, so their boxes cannot be told apart",
            id.0
        );
    }
    for Category { id, name } in &coco.categories {
        let other = names.insert(id, name).unwrap_or(name);
        ensure!(other == name, "the categories `{other}` and `{name}` have the same id, {}", id.0);
    }
    for (at, annotation) in coco.annotations.iter().enumerate() {
        let mut add = || {
            let of_picture = boxes.get_mut(&annotation.image_id).context("its image_id is not in `images`")?;
            let category = annotation.category_id.as_ref().context("it has no category_id; give each box a class")?;
            let name = names.get(category).context("its category_id is not in `categories`")?;
            of_picture.push((class_of(name, pack)?, bounds_of(annotation)?));
            anyhow::Ok(())
        };
        add().with_context(|| format!("annotation {at}"))?;
    }
    Ok(boxes)
}

fn class_of<'p>(name: &str, pack: &'p Pack) -> Result<&'p String> {
    let plain =
        |name: &str| name.to_lowercase().replace(['_', '-'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
    let classes = || pack.spec().classes.keys();
    let unknown = || format!("`{name}` is no class of the pack; {}", suggestion(name, classes().map(String::as_str)));
    classes().find(|class| plain(class) == plain(name)).with_context(unknown)
}

/// For a turned box, the upright one around it.
fn bounds_of(annotation: &Annotation) -> Result<Bounds> {
    let bbox: Vec<f32> = annotation.bbox.iter().map(|Number(pixels)| *pixels).collect();
    let is_in_pixels =
        |sides: [f32; 2]| sides.iter().any(|it| *it > 1.0) && sides.iter().all(|it| (0.0..=1e5).contains(it));
    match bbox[..] {
        [left, top, width, height] if is_in_pixels([width, height]) => {
            let (sin, cos) = annotation.rotation().sin_cos();
            Ok(Bounds {
                centre: Point { row: top + (height - 1.0) / 2.0, col: left + (width - 1.0) / 2.0 },
                height: height * cos.abs() + width * sin.abs(),
                width: width * cos.abs() + height * sin.abs(),
            })
        }
        _ => bail!("its bbox {bbox:?} is not left, top, width and height in pixels"),
    }
}

/// The tools show a photo upright, as its EXIF says, and the boxes are drawn on that.
fn as_labelled(path: &Path, image: &Picture, coco: &Coco) -> Result<Frame> {
    let (upright, stored_size) = decode::upright(&files::read_bytes(path, MAX_FILE_BYTES)?)?;
    let (width, height) = upright.dimensions();
    match image.size() {
        None => Ok(upright),
        Some(size) if size == (width, height) => Ok(upright),
        // Label Studio gives the stored size with upright boxes. Another tool may have ignored the EXIF.
        Some(size) if size == stored_size && coco.is_label_studios() => Ok(upright),
        Some(size) if size == stored_size => bail!(
            "its EXIF orientation turns it to {width}x{height}, and the labels have the size before the turn. If it \
             was labelled upright, swap its `width` and `height` there; if sideways, remove its EXIF"
        ),
        Some((its_width, its_height)) => bail!("it is {width}x{height}, but was labelled at {its_width}x{its_height}"),
    }
}
