//! One open buffer. Its text serves editor features only, and never reaches the catalog.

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
        Some(Self { real: disk::real_path(&given).ok().or_else(|| disk::trail(&given).pop())?, given })
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        self.real.starts_with(folder) || self.given.starts_with(folder)
    }
}

#[derive(Debug, Clone)]
pub struct Document {
    /// `None` unless it is a file.
    pub place: Option<Place>,
    pub version: i32,
    pub text: Text,
}

impl Document {
    pub fn new(TextDocumentItem { uri, version, text, .. }: TextDocumentItem) -> Self {
        Self { place: Place::of(&uri), version, text: Text::new(text) }
    }

    pub fn apply(&mut self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        self.version = version;
        for change in changes {
            match change.range {
                Some(range) => self.text.replace(range, &change.text),
                None => self.text = Text::new(change.text),
            }
        }
    }
}
