//! Files as the editor sees them: open buffers before the disk, under the editor's own spelling.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::ls_types::Uri;

use super::document::{Document, EditorPath};
use super::text::Text;
use super::uri;
use crate::disk::{self, ReadError};

/// The limit is as much as an editor could send in one message.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// The documents that were open at one moment, and the disk behind them.
pub struct EditorFiles {
    open: Vec<Arc<Document>>,
    by_real_path: HashMap<PathBuf, Arc<Document>>,
    folders: Vec<EditorPath>,
}

impl EditorFiles {
    pub fn new(open: Vec<Arc<Document>>, folders: Vec<EditorPath>) -> Self {
        let saved =
            open.iter().filter_map(|document| Some((document.real_path()?.to_owned(), document.clone())));
        Self { by_real_path: saved.collect(), open, folders }
    }

    pub fn open(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.open.iter()
    }

    pub fn read(&self, real: &Path) -> Result<Arc<Document>, ReadError> {
        if let Some(open) = self.by_real_path.get(real) {
            return Ok(open.clone());
        }
        let (bytes, _) = disk::read_unconfined(real, MAX_FILE_BYTES)?;
        let text = Text::new(disk::decode(&bytes)?.0.into_owned());
        let path = EditorPath { given: self.spell(real), real: real.to_owned() };
        Ok(Arc::new(Document { uri: uri::from_path(&path.given), path: Some(path), version: None, text }))
    }

    pub fn uri(&self, real: &Path) -> Uri {
        self.by_real_path.get(real).map_or_else(|| uri::from_path(&self.spell(real)), |open| open.uri.clone())
    }

    /// Spells a real path as the editor does. If it opened the folder through a link, it would take the
    /// real path for another file.
    fn spell(&self, real: &Path) -> PathBuf {
        let through = |folder: &EditorPath| Some(folder.given.join(real.strip_prefix(&folder.real).ok()?));
        self.folders.iter().find_map(through).unwrap_or_else(|| real.to_owned())
    }
}
