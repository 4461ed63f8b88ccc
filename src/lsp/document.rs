//! A text and where it lives. An open buffer serves editor features only, and never reaches the catalog.

use std::path::{Path, PathBuf};

use tower_lsp::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::text::Text;
use super::uri;
use crate::disk;

/// A path that the editor has named. The file or folder need not exist.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EditorPath {
    /// The path as the editor spells it.
    pub given: PathBuf,
    /// The path with its links resolved.
    pub real: PathBuf,
}

impl EditorPath {
    pub fn of(uri: &Uri) -> Option<Self> {
        let given = uri::to_path(uri)?;
        Some(Self { real: disk::resolved(&given), given })
    }

    pub fn is_in(&self, folder: &Path) -> bool {
        self.real.starts_with(folder) || self.given.starts_with(folder)
    }
}

/// An open buffer, or a file that a search has read.
#[derive(Debug, Clone)]
pub struct Document {
    pub uri: Uri,
    /// A buffer that is no file has no path.
    pub path: Option<EditorPath>,
    /// A text that was read from disk has no version.
    pub version: Option<i32>,
    pub text: Text,
}

impl Document {
    pub fn new(TextDocumentItem { uri, version, text, .. }: TextDocumentItem) -> Self {
        Self { path: EditorPath::of(&uri), uri, version: Some(version), text: Text::new(text) }
    }

    pub fn real_path(&self) -> Option<&Path> {
        self.path.as_ref().map(|path| path.real.as_path())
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
