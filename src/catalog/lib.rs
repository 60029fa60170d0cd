//! Finding packs, robot files and embodiments, by a bundled name or by a path.

pub mod completion;

use std::{
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use gamma_arm::{Robot, embodiment::Embodiment};
use gamma_storage::files::{self, MEGABYTE};
use gamma_tasks::pack::{MAX_FILE_BYTES, Pack};
use gamma_text::suggestion;

/// For each of a pack's text files, and for a robot file.
const MAX_TEXT_BYTES: u64 = MAX_FILE_BYTES as u64;

/// The folder that holds `config`, `launch` and `params`.
pub fn share() -> Result<PathBuf> {
    if let Some(folder) = env::var_os("GAMMA_SHARE") {
        return Ok(folder.into());
    }
    let program = env::current_exe()?;
    let mut candidates = program.ancestors().flat_map(|folder| [folder.join("share/gamma_ros"), folder.into()]);
    candidates
        .find(|folder| folder.join("config/packs").is_dir())
        .context("cannot find gamma's own files; set GAMMA_SHARE to the folder that holds config/packs")
}

/// The path that a user has given or, if that is empty, `name` under `gamma` in ROS's own home.
pub fn data_path(given: &str, name: &str) -> Result<PathBuf> {
    if !given.is_empty() {
        return Ok(expand_home(given));
    }
    let ros_home = env::var_os("ROS_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".ros")));
    Ok(ros_home.context("there is no home folder; set ROS_HOME")?.join("gamma").join(name))
}

/// No shell expands a `~` in a parameter file or after `:=`.
pub fn expand_home(path: &str) -> PathBuf {
    path.strip_prefix("~/").zip(env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

#[derive(Clone)]
pub struct PackFolder {
    pub pack: Arc<Pack>,
    pub folder: PathBuf,
}

pub fn pack(name: &str) -> Result<PackFolder> {
    let path = find("pack", "config/packs", name)?;
    let (folder, file) = match path.parent() {
        Some(folder) if path.is_file() => (folder.to_owned(), path.clone()),
        _ => (path.clone(), path.join("pack.yaml")),
    };
    let read = |name: &str| files::read_text(&folder.join(name), MAX_TEXT_BYTES).map_err(|error| format!("{error:#}"));
    let pack = Pack::parse(&files::read_text(&file, MAX_TEXT_BYTES)?, read)?;
    Ok(PackFolder { pack: Arc::new(pack), folder })
}

pub fn bundled_packs() -> Result<Vec<String>> {
    Ok(bundled("config/packs")?.iter().map(|path| stem(path)).collect())
}

/// The robot with this name or, for `auto`, every bundled one.
pub fn robots(name: &str) -> Result<Vec<Robot>> {
    if name != "auto" {
        return Ok(vec![robot(name)?]);
    }
    let read = |path: &PathBuf| Ok(Robot::parse(&files::read_text(path, MAX_TEXT_BYTES)?)?);
    let mut robots: Vec<Robot> = bundled("config/robots")?.iter().map(read).collect::<Result<_>>()?;
    // A gripper's joints do not tell which arm it is on, so a file that fits any arm comes first.
    robots.sort_by_key(|robot| robot.arm_to_drive().is_ok());
    Ok(robots)
}

pub fn robot(name: &str) -> Result<Robot> {
    Ok(Robot::parse(&files::read_text(&find("robot", "config/robots", name)?, MAX_TEXT_BYTES)?)?)
}

pub fn embodiment(name: &str) -> Result<Embodiment> {
    Ok(Embodiment::parse(&files::read_text(&find("embodiment", "config/embodiments", name)?, MAX_TEXT_BYTES)?)?)
}

pub fn urdf(path: &Path) -> Result<String> {
    Ok(files::read_text(path, 16 * MEGABYTE)?.text)
}

fn bundled(shelf: &str) -> Result<Vec<PathBuf>> {
    files::list(&share()?.join(shelf))
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A bundled name wins over a folder of that name in the working directory, which `./NAME` reaches.
fn find(kind: &str, shelf: &str, name: &str) -> Result<PathBuf> {
    let (path, bundled) = (expand_home(name), bundled(shelf));
    if let Some(found) = bundled.iter().flatten().find(|path| stem(path) == name) {
        return Ok(found.clone());
    }
    if path.exists() {
        return Ok(path);
    }
    let names: Vec<String> = bundled?.iter().map(|path| stem(path)).collect();
    bail!("the {kind} `{name}` is neither a path nor bundled; {}", suggestion(name, names.iter().map(String::as_str)))
}
