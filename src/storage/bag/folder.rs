//! The files in a bag's folder.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{file::Ros1, mcap_file::McapFile};
use crate::files::{self, MEGABYTE};

pub const METADATA_FILE: &str = "metadata.yaml";

#[derive(Deserialize)]
struct Metadata {
    rosbag2_bagfile_information: Information,
}

#[derive(Deserialize)]
struct Information {
    relative_file_paths: Vec<PathBuf>,
}

/// The bags in a folder of bags, whether they can be read or not. Empty if the folder is a bag itself.
pub fn bags_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if listed_in(folder).is_some() {
        return Ok(vec![]);
    }
    let mut bags = files::list(folder)?;
    bags.retain(|path| if path.is_dir() { !is_hidden(path) && holds_a_bag(path) } else { is_a_bag_file(path) });
    let is_one_bag = !bags.iter().any(|path| path.is_dir()) && by_their_names(folder).is_ok();
    let loose_files = bags.iter().filter(|path| path.is_file());
    let later_parts: BTreeSet<PathBuf> = loose_files.flat_map(|file| with_later_parts(file).split_off(1)).collect();
    bags.retain(|path| !later_parts.contains(path));
    Ok(if is_one_bag { vec![] } else { bags })
}

/// Whether it is one bag's folder. That bag may be damaged, or of ROS 1.
pub fn holds_a_bag(folder: &Path) -> bool {
    let has_ros_1_files =
        || files::list(folder).is_ok_and(|all| all.iter().any(|it| it.extension() == Some("bag".as_ref())));
    folder.join(METADATA_FILE).exists() || by_their_names(folder).is_ok() || has_ros_1_files()
}

/// One file of a bag and, if it is the first of a record of gamma's, the later ones. A mark may be in any of them.
pub fn with_later_parts(file: &Path) -> Vec<PathBuf> {
    let mut parts = vec![file.to_owned()];
    if McapFile::open(file).is_ok_and(|first| first.is_gammas()) {
        add_gammas_parts(&mut parts);
    }
    parts
}

fn add_gammas_parts(parts: &mut Vec<PathBuf>) {
    let first = parts[0].file_name().unwrap_or_default().to_string_lossy().into_owned();
    while let Some(name) = first.strip_suffix("_0.mcap")
        && let next = parts[0].with_file_name(format!("{name}_{}.mcap", parts.len()))
        && McapFile::open(&next).map_or(next.exists(), |file| file.is_gammas())
    {
        parts.push(next);
    }
}

/// By its name, in ROS 2 or in ROS 1.
fn is_a_bag_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let plain = name.strip_suffix(".zstd").unwrap_or(&name);
    !is_hidden(path) && [".mcap", ".db3", ".bag"].iter().any(|extension| plain.ends_with(extension))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Every file that is part of the bag at `path`, with the originals of mended ones. Its folder may hold others, of the user's.
pub fn own_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        let is_a_part = path.with_file_name(METADATA_FILE).exists();
        ensure!(!is_a_part, "{} is only a part of a bag; name its folder", path.display());
        return Ok(with_later_parts(path));
    }
    let parts = listed_and_added(path).map_or_else(|| by_their_names(path), Ok).unwrap_or_default();
    let originals: Vec<PathBuf> = parts.iter().map(|part| part.with_extension("cut")).collect();
    let mut all = files::list(path)?;
    all.retain(|file| parts.contains(file) || originals.contains(file) || file.ends_with(METADATA_FILE));
    Ok(all)
}

/// Those that `metadata.yaml` lists. A power loss leaves none, and then the files' names decide.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let Some(listed) = listed_and_added(folder) else { return by_their_names(folder) };
    if let Some(missing) = listed.iter().find(|path| !path.exists()) {
        bail!("{} is missing, and {METADATA_FILE} lists it; copy it there, or name one file", missing.display());
    }
    Ok(listed)
}

fn listed_and_added(folder: &Path) -> Option<Vec<PathBuf>> {
    let mut listed = listed_in(folder)?;
    // gamma adds a file to a finished bag, as for a mark, and may have been cut off before it could list it.
    add_gammas_parts(&mut listed);
    Some(listed)
}

/// `None` if there is no list, or none of its files is there, as when they have been renamed.
fn listed_in(folder: &Path) -> Option<Vec<PathBuf>> {
    let metadata: Metadata = files::read_text(&folder.join(METADATA_FILE), 64 * MEGABYTE).ok()?.parse().ok()?;
    let mut paths = vec![];
    for listed in metadata.rosbag2_bagfile_information.relative_file_paths {
        // Up to its version 3, the list has the folder's own name before each file's.
        let path = folder.join(listed.file_name()?);
        let is_inflated = path.extension().is_some_and(|it| it == "zstd") && path.with_extension("").exists();
        paths.push(if is_inflated && !path.exists() { path.with_extension("") } else { path });
    }
    paths.iter().any(|path| path.exists()).then_some(paths)
}

/// In the order of their numbers, so that `_10` comes after `_9`.
pub fn by_their_names(folder: &Path) -> Result<Vec<PathBuf>> {
    let (all, mut numbered) = (files::list(folder)?, BTreeMap::new());
    for path in &all {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let plain = name.strip_suffix(".zstd").unwrap_or(&name);
        let Some(stem) =
            plain.strip_suffix(".mcap").or(plain.strip_suffix(".db3")).filter(|stem| !stem.starts_with('.'))
        else {
            continue;
        };
        let (bag, number) = dated_part(stem).or(numbered_part(stem)).unwrap_or((stem, 0));
        // Playing a compressed bag leaves an inflated copy beside each file.
        if plain == name || !path.with_extension("").exists() {
            let other = numbered.insert((bag.to_owned(), number), path.clone());
            ensure!(other.is_none(), "{} holds several bags, with two parts {number}; name one file", folder.display());
        }
    }
    match numbered.keys().next().zip(numbered.keys().next_back()) {
        None if all.iter().any(|path| path.extension().is_some_and(|it| it == "bag")) => {
            Err(Ros1).with_context(|| format!("cannot read {}", folder.display()))?
        }
        None => bail!("{} holds no .mcap or .db3 file; name a rosbag2 folder or file", folder.display()),
        Some(((first, _), (last, _))) => {
            ensure!(first == last, "{} holds several bags, such as {first} and {last}; name one file", folder.display())
        }
    }
    Ok(numbered.into_values().collect())
}

/// The bag's name and the part's number in `run_3`.
fn numbered_part(stem: &str) -> Option<(&str, u64)> {
    let (bag, number) = stem.rsplit_once('_')?;
    Some((bag, number.parse().ok()?))
}

/// The same in `3_run_2026_09_21-14_13_20`, as later versions of rosbag2 name a part.
fn dated_part(stem: &str) -> Option<(&str, u64)> {
    const DATE: &str = "_0000_00_00-00_00_00";
    let (number, rest) = stem.split_once('_')?;
    let (bag, date) = rest.split_at_checked(rest.len().checked_sub(DATE.len())?)?;
    let is_dated = date.replace(|it: char| it.is_ascii_digit(), "0") == DATE;
    is_dated.then_some((bag, number.parse().ok()?))
}
