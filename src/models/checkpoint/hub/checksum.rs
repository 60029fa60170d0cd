//! A file's ETag, which on the hub is a hash of its content, and in the cache its name.

use std::{fmt, fs::File, io, path::Path};

use sha1::Sha1;
use sha2::{Digest, Sha256};

pub const SHA1_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

#[derive(Clone)]
pub enum Checksum {
    /// A small file is kept in git, and has git's name for it.
    GitBlob(String),
    /// A large file is kept apart.
    Sha256(String),
}

impl Checksum {
    pub fn from_etag(etag: &str) -> Option<Self> {
        let digits = etag.trim_start_matches("W/").trim_matches('"');
        if is_hex(digits, SHA1_DIGITS) {
            Some(Self::GitBlob(digits.into()))
        } else if is_hex(digits, SHA256_DIGITS) {
            Some(Self::Sha256(digits.into()))
        } else {
            None
        }
    }

    /// It reads the whole file.
    pub fn matches(&self, path: &Path) -> io::Result<bool> {
        let file = File::open(path)?;
        let found = match self {
            Self::GitBlob(_) => hash(Sha1::new_with_prefix(format!("blob {}\0", file.metadata()?.len())), file)?,
            Self::Sha256(_) => hash(Sha256::new(), file)?,
        };
        Ok(found.eq_ignore_ascii_case(&self.to_string()))
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::GitBlob(digits) | Self::Sha256(digits)) = self;
        f.write_str(digits)
    }
}

pub fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|it| it.is_ascii_hexdigit())
}

fn hash(mut hasher: impl Digest + io::Write, mut file: File) -> io::Result<String> {
    io::copy(&mut file, &mut hasher)?;
    Ok(hex::encode(hasher.finalize()))
}
