//! Where the labelling tools put the files of an export.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use gamma_storage::files;

use super::writer;

/// In a folder: gamma's own, Label Studio's and Roboflow's.
const NAMES: [&str; 3] = [writer::FILE_NAME, "result.json", "_annotations.coco.json"];

/// The COCO files that a user means by a file or a folder. CVAT and Roboflow write one for each subset.
pub fn coco_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        ensure!(path.extension().is_none_or(|it| it != "zip"), "{} is an archive; unzip it first", path.display());
        return Ok(vec![path.into()]);
    }
    let named_in = |folder: &Path| NAMES.iter().map(|name| folder.join(name)).find(|file| file.is_file());
    if let Some(file) = named_in(path) {
        return Ok(vec![file]);
    }
    let mut found = files::list(&path.join("annotations")).unwrap_or_default();
    found.retain(|file| file.file_name().is_some_and(|name| subset_of(&name.to_string_lossy()).is_some()));
    found.extend(files::list(path)?.iter().filter_map(|subset| named_in(subset)));
    if found.is_empty() {
        // VIA names its file after the project.
        found = files::list(path)?;
        found.retain(|file| file.to_string_lossy().ends_with("coco.json"));
    }
    ensure!(!found.is_empty(), "{} has no {}; name the COCO file", path.display(), NAMES.join(" or "));
    Ok(found)
}

/// The `train` of `instances_train.json`.
fn subset_of(file_name: &str) -> Option<&str> {
    file_name.strip_prefix("instances_")?.strip_suffix(".json")
}

/// Label Studio may give a path of its server's, so the name alone is tried last.
pub fn picture(coco_file: &Path, file_name: &str) -> Result<PathBuf> {
    let (folder, own_name) = (coco_file.parent().unwrap_or(Path::new("")), coco_file.file_name().unwrap_or_default());
    let subset = subset_of(own_name.to_str().unwrap_or_default()).unwrap_or("default");
    let places = [&format!("../images/{subset}"), &format!("../{subset}"), "", "images", "../images"];
    let given = file_name.replace('\\', "/");
    let names = [&*given, given.rsplit('/').next().unwrap_or_default()];
    let mut paths = names.into_iter().flat_map(|name| places.map(|place| folder.join(place).join(name)));
    let lacking =
        || format!("cannot find {file_name} beside {}, or in `images`; export the pictures too", coco_file.display());
    paths.find(|path| path.is_file()).with_context(lacking)
}
