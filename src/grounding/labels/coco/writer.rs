//! Writing frames and their boxes.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gamma_storage::files;
use gamma_tasks::pack::Pack;
use gamma_vision::decode;
use gamma_world::window::Detection;
use serde_json::{Value, json};

use crate::labels::Labelled;

pub const FILE_NAME: &str = "labels.json";

pub struct LabelWriter {
    folder: PathBuf,
    classes: Vec<String>,
    images: Vec<Value>,
    annotations: Vec<Value>,
}

impl LabelWriter {
    pub fn create(folder: &Path, pack: &Pack) -> Result<Self> {
        files::create_folder(folder)?;
        let classes = pack.spec().classes.keys().cloned().collect();
        Ok(Self { folder: folder.into(), classes, images: vec![], annotations: vec![] })
    }

    pub fn add(&mut self, Labelled { frame, boxes, .. }: &Labelled) -> Result<()> {
        let image_id = self.images.len() + 1;
        let file_name = format!("images/{image_id:06}.png");
        files::create_file(&self.folder.join(&file_name), &decode::to_png(frame)?)?;
        self.images
            .push(json!({ "id": image_id, "file_name": file_name, "width": frame.width(), "height": frame.height() }));
        for Detection { class, row, col, height, width, .. } in boxes {
            let place = self.classes.iter().position(|it| it == class).context("a box has no class of the pack")?;
            self.annotations.push(json!({
                "id": self.annotations.len() + 1,
                "image_id": image_id,
                "category_id": place + 1,
                "bbox": [col - (width - 1.0) / 2.0, row - (height - 1.0) / 2.0, width, height],
                "area": width * height,
                "iscrowd": 0,
            }));
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let categories: Vec<Value> =
            (1..).zip(&self.classes).map(|(id, name)| json!({ "id": id, "name": name })).collect();
        let coco = json!({ "images": self.images, "annotations": self.annotations, "categories": categories });
        files::create_file(&self.folder.join(FILE_NAME), &serde_json::to_vec(&coco)?)
    }
}
