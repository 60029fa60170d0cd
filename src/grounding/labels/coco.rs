//! COCO's format for boxes, which most labelling tools read and write.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use gamma_storage::files::{self, MEGABYTE};
use gamma_tasks::pack::Pack;
use gamma_text::suggestion;
use gamma_vision::{
    decode,
    fit::{Placement, fit},
};
use gamma_world::{
    geometry::{Bounds, Point},
    window::Detection,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Labelled;

const FILE_NAME: &str = "labels.json";
const MAX_FILE_BYTES: u64 = 256 * MEGABYTE;

#[derive(Default, Serialize, Deserialize)]
struct Coco {
    images: Vec<Picture>,
    annotations: Vec<Annotation>,
    categories: Vec<Category>,
}

#[derive(Serialize, Deserialize)]
struct Picture {
    id: u64,
    file_name: String,
    #[serde(default)]
    width: u32,
    #[serde(default)]
    height: u32,
}

#[derive(Serialize, Deserialize)]
struct Annotation {
    #[serde(default)]
    id: u64,
    image_id: u64,
    category_id: u64,
    /// Left, top, width and height, from the picture's corner.
    bbox: [f32; 4],
    #[serde(default)]
    area: f32,
    #[serde(default)]
    iscrowd: u8,
}

#[derive(Serialize, Deserialize)]
struct Category {
    id: u64,
    name: String,
}

/// `path` is a COCO file, or a folder that holds `labels.json`. Pictures of any size are brought into the pack's frame.
pub fn read(path: &Path, pack: &Pack) -> Result<Vec<Labelled>> {
    let file = if path.is_dir() { path.join(FILE_NAME) } else { path.into() };
    let text = files::read_text(&file, MAX_FILE_BYTES)?;
    let coco: Coco = serde_json::from_str(&text.text).with_context(|| format!("{} is not a COCO file", text.name))?;
    let mut boxes: HashMap<u64, Vec<(&String, Bounds)>> = coco.images.iter().map(|image| (image.id, vec![])).collect();
    for (at, annotation) in coco.annotations.iter().enumerate() {
        let mistake = || format!("{}, annotation {at}", text.name);
        let of_image =
            boxes.get_mut(&annotation.image_id).context("its image_id is not in `images`").with_context(mistake)?;
        of_image.push(annotation.resolve(&coco.categories, pack).with_context(mistake)?);
    }

    let load = |image: &Picture| {
        let path = locate(file.parent().unwrap_or(Path::new("")), &image.file_name);
        let picture = decode::compressed("", &files::read_bytes(&path, MAX_FILE_BYTES)?)
            .with_context(|| path.display().to_string())?;
        let (width, height) = picture.dimensions();
        let is_as_labelled = image.width == 0 || (image.width, image.height) == (width, height);
        ensure!(
            is_as_labelled,
            "{} is {width}x{height}, but was labelled at {}x{}",
            path.display(),
            image.width,
            image.height
        );
        let placement = Placement::new(width, height, pack.spec().frame);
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

/// Beside the file or, where CVAT puts them, in a sibling folder.
fn locate(folder: &Path, file_name: &str) -> PathBuf {
    let file_name = file_name.replace('\\', "/");
    let mut places =
        ["", "images", "../images", "../images/default"].into_iter().map(|place| folder.join(place).join(&file_name));
    places.find(|path| path.exists()).unwrap_or_else(|| folder.join(&file_name))
}

impl Annotation {
    fn resolve<'p>(&self, categories: &[Category], pack: &'p Pack) -> Result<(&'p String, Bounds)> {
        let category =
            categories.iter().find(|it| it.id == self.category_id).context("its category_id is not in `categories`")?;
        let plain = |name: &str| name.trim().to_lowercase().replace(['_', '-'], " ");
        let classes = pack.spec().classes.keys();
        let class = classes.clone().find(|class| plain(class) == plain(&category.name)).with_context(|| {
            format!(
                "`{}` is no class of the pack; {}",
                category.name,
                suggestion(&category.name, classes.map(String::as_str))
            )
        })?;
        let [left, top, width, height] = self.bbox;
        let is_in_pixels =
            (width > 1.0 || height > 1.0) && [width, height].iter().all(|side| (0.0..=1e5).contains(side));
        ensure!(is_in_pixels, "its bbox {:?} is not left, top, width and height in pixels", self.bbox);
        Ok((
            class,
            Bounds {
                centre: Point { row: top + (height - 1.0) / 2.0, col: left + (width - 1.0) / 2.0 },
                height,
                width,
            },
        ))
    }
}

pub struct LabelWriter {
    folder: PathBuf,
    coco: Coco,
}

impl LabelWriter {
    pub fn create(folder: &Path, pack: &Pack) -> Result<Self> {
        files::create_folder(folder)?;
        let categories = (1..).zip(pack.spec().classes.keys()).map(|(id, name)| Category { id, name: name.clone() });
        Ok(Self { folder: folder.into(), coco: Coco { categories: categories.collect(), ..Coco::default() } })
    }

    pub fn add(&mut self, Labelled { frame, boxes, .. }: &Labelled) -> Result<()> {
        let Coco { images, annotations, categories } = &mut self.coco;
        let image_id = images.len() as u64 + 1;
        let file_name = format!("images/{image_id:06}.png");
        files::create_file(&self.folder.join(&file_name), &decode::to_png(frame)?)?;
        images.push(Picture { id: image_id, file_name, width: frame.width(), height: frame.height() });
        for Detection { class, row, col, height, width, .. } in boxes {
            let category_id =
                categories.iter().find(|it| it.name == *class).context("a box has no class of the pack")?.id;
            let bbox = [col - (width - 1.0) / 2.0, row - (height - 1.0) / 2.0, *width, *height];
            annotations.push(Annotation {
                id: annotations.len() as u64 + 1,
                image_id,
                category_id,
                bbox,
                area: width * height,
                iscrowd: 0,
            });
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        files::create_file(&self.folder.join(FILE_NAME), &serde_json::to_vec(&self.coco)?)
    }
}
