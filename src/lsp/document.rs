//! A text and where it lives. An open buffer serves editor features only, and never reaches the catalog.

use std::path::{Path, PathBuf};

use tower_lsp::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::text::Text;
use super::uri;
use crate::disk;

/// A file or folder, which need not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// As the editor spells it.
    pub given: PathBuf,
    pub real: PathBuf,
}

impl Place {
    pub fn of(uri: &Uri) -> Option<Self> {
        let given = uri::to_path(uri)?;
        Some(Self {
            real: disk::real_path(&given).ok().or_else(|| disk::symlink_chain(&given).pop())?,
            given,
        })
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        self.real.starts_with(folder) || self.given.starts_with(folder)
    }
}

#[derive(Debug, Clone)]
pub struct Document {
    pub uri: Uri,
    /// `None` unless it is a file.
    pub place: Option<Place>,
    /// `None` if it was read from disk.
    pub version: Option<i32>,
    pub text: Text,
}

impl Document {
    pub fn new(TextDocumentItem { uri, version, text, .. }: TextDocumentItem) -> Self {
        Self { place: Place::of(&uri), uri, version: Some(version), text: Text::new(text) }
    }

    pub fn real_path(&self) -> Option<&Path> {
        self.place.as_ref().map(|place| place.real.as_path())
    }

    pub fn apply(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        self.version = Some(version);
        for change in changes {
            match change.range {
                Some(range) => self.text.replace(range, &change.text),
                None => self.text = Text::new(change.text),
            }
        }
    }
}
