//! The files in a bag's folder.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};

use crate::files;

/// In the order of their numbers, so that `_10` comes after `_9`.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut numbered = BTreeMap::new();
    for path in files::list(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let plain = name.strip_suffix(".zstd").unwrap_or(&name);
        let Some(stem) =
            plain.strip_suffix(".mcap").or(plain.strip_suffix(".db3")).filter(|stem| !stem.starts_with('.'))
        else {
            continue;
        };
        let (bag, number) =
            stem.rsplit_once('_').and_then(|(bag, number)| Some((bag, number.parse().ok()?))).unwrap_or((stem, 0_u64));
        // Playing a compressed bag leaves an inflated copy beside each file.
        if plain == name || !path.with_extension("").exists() {
            numbered.insert((bag.to_owned(), number), path.clone());
        }
    }
    match numbered.keys().next().zip(numbered.keys().next_back()) {
        None => bail!("{} holds no .mcap or .db3 file; name a rosbag2 folder or file", folder.display()),
        Some(((first, _), (last, _))) => {
            ensure!(first == last, "{} holds several bags, such as {first} and {last}; name one file", folder.display())
        }
    }
    Ok(numbered.into_values().collect())
}
