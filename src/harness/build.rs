//! Sets `GAMMA_RULES_VERSION` to a digest of the code that decides verdicts, so that no change to it can keep the version.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

/// The harness, and the layers that it uses.
const LAYERS: [&str; 5] = ["../world", "../bank", "../evidence", "../tasks", "../harness"];
const VERSION_DIGITS: usize = 16;

fn main() -> io::Result<()> {
    let mut digest = Sha256::new();
    for layer in LAYERS {
        for file in sources(Path::new(layer))? {
            println!("cargo::rerun-if-changed={}", file.display());
            // Line ends, indents and lines of comment decide nothing.
            for line in fs::read_to_string(file)?.lines().map(str::trim) {
                if !line.is_empty() && !line.starts_with("//") && !line.starts_with("# ") {
                    digest.update(format!("{line}\n"));
                }
            }
        }
    }
    println!("cargo::rustc-env=GAMMA_RULES_VERSION={:.VERSION_DIGITS$}", format!("{:x}", digest.finalize()));
    Ok(())
}

/// In the order of their names, and without the tests.
fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    let mut sources = vec![];
    for path in paths {
        if path.is_dir() && !path.ends_with("tests") {
            sources.extend(self::sources(&path)?);
        } else if path.is_file() && path.extension().is_some_and(|it| it == "rs" || it == "yaml") {
            sources.push(path);
        }
    }
    Ok(sources)
}
