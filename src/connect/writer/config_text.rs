//! One of the user's config files, as it is now.

use std::fs;
use std::path::Path;

use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use crate::connect::formats::Format;
use crate::disk::{self, Encoding};

const MAX_BYTES: u64 = 16 << 20;

pub struct ConfigText {
    /// This is `None` if there is no such file.
    pub bytes: Option<Vec<u8>>,
    pub text: String,
    pub document: Value,
    encoding: Encoding,
}

impl ConfigText {
    /// The error says why the file cannot be read or parsed.
    pub fn read(path: &Path, format: Format) -> Result<Self, String> {
        // Replacing a file that an agent has just emptied would lose what it is about to write.
        let is_empty =
            |read: &Result<Option<Vec<u8>>, _>| matches!(read, Ok(Some(bytes)) if bytes.is_empty());
        let read = disk::retry_while_saving(|| disk::read_if_present(path, MAX_BYTES), is_empty);
        let bytes = read.map_err(|error| error.to_string())?;
        let (text, encoding) =
            disk::decode(bytes.as_deref().unwrap_or_default()).map_err(|error| error.to_string())?;
        let text = text.into_owned();
        Ok(Self { document: format.parse(&text)?, text, encoding, bytes })
    }

    pub fn digest(text: &str) -> u64 {
        xxh3_64(text.as_bytes())
    }

    /// Replaces the file by `text`, or removes it. The result is false if it has changed meanwhile.
    pub fn replace(&self, path: &Path, text: Option<&str>) -> Result<bool, String> {
        if let Some(text) = text {
            let written = disk::replace(path, self.bytes.as_deref(), &self.encoding.encode(text));
            return Ok(written.map_err(|error| error.message)? == disk::Written::Replaced);
        }
        let is_unchanged = disk::read_if_present(path, MAX_BYTES).is_ok_and(|now| now == self.bytes);
        if is_unchanged {
            fs::remove_file(path).map_err(|error| error.to_string())?;
        }
        Ok(is_unchanged)
    }
}
