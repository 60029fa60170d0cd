//! Messages as ROS 2 sends and stores them: CDR after a four-byte header.

use anyhow::{Context, Result, bail};
use byteorder::{BigEndian, LittleEndian};
use serde::{Serialize, de::DeserializeOwned};

const LITTLE_ENDIAN_HEADER: [u8; 4] = [0, 1, 0, 0];

/// A type whose serde form has the fields of a ROS message, in order.
pub trait Message: Serialize + DeserializeOwned + Send + 'static {
    const TYPE: &'static str;
    /// The sequences at its end that an older bag's messages lack. They are read as empty.
    const ADDED_SEQUENCES: usize = 0;

    fn to_cdr(&self) -> Vec<u8> {
        let mut bytes = LITTLE_ENDIAN_HEADER.to_vec();
        cdr_encoding::to_writer::<_, LittleEndian, _>(&mut bytes, self)
            .expect("every sequence in a message has a length");
        bytes
    }

    /// Bytes after the message's end are ignored, so a `Header` can be read from any message that starts with one.
    fn from_cdr(bytes: &[u8]) -> Result<Self> {
        let grown = (Self::ADDED_SEQUENCES > 0).then(|| [bytes, &vec![0; 3 + 4 * Self::ADDED_SEQUENCES]].concat());
        let read = match grown.as_deref().unwrap_or(bytes) {
            [0, 1, _, _, body @ ..] => cdr_encoding::from_bytes::<Self, LittleEndian>(body),
            [0, 0, _, _, body @ ..] => cdr_encoding::from_bytes::<Self, BigEndian>(body),
            _ => bail!("a {} message is not in plain CDR", Self::TYPE),
        };
        Ok(read.with_context(|| format!("a {} message is malformed", Self::TYPE))?.0)
    }
}
