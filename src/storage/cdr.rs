//! Messages as ROS 2 sends and stores them: CDR after a four-byte header.
//!
//! A serde type has a message's layout if it has its fields in order. An `Option` is a sequence of at most one, and an
//! enum is a `uint32` that counts its variants.

use anyhow::{Context, Result, bail};
use byteorder::{BigEndian, LittleEndian};
use serde::{Serialize, de::DeserializeOwned};

const LITTLE_ENDIAN_HEADER: [u8; 4] = [0, 1, 0, 0];

/// A type that travels as a ROS message.
pub trait Message: Sized + Send + 'static {
    const TYPE: &'static str;

    fn to_cdr(&self) -> Vec<u8>;

    /// `bytes` are in today's format. For those of a bag, use [`crate::bag::Record::message`].
    fn from_cdr(bytes: &[u8]) -> Result<Self>;
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = LITTLE_ENDIAN_HEADER.to_vec();
    cdr_encoding::to_writer::<_, LittleEndian, _>(&mut bytes, value).expect("every sequence in a message has a length");
    bytes
}

/// Bytes after the value's end are ignored, so a `Header` can be read from any message that starts with one.
pub fn decode<T: DeserializeOwned>(ros_type: &str, bytes: &[u8]) -> Result<T> {
    let read = match bytes {
        [0, 1, _, _, body @ ..] => cdr_encoding::from_bytes::<T, LittleEndian>(body),
        [0, 0, _, _, body @ ..] => cdr_encoding::from_bytes::<T, BigEndian>(body),
        _ => bail!("a {ros_type} message is not in plain CDR"),
    };
    let (value, _) = read.with_context(|| malformed(ros_type))?;
    Ok(value)
}

pub(crate) fn malformed(ros_type: &str) -> String {
    format!("a {ros_type} message is malformed")
}
