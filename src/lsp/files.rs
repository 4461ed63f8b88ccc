//! Files as the editor sees them: open buffers before the disk, under the editor's own spelling.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tower_lsp::ls_types::Uri;

use super::document::{Document, Place};
use super::text::Text;
use super::uri;
use crate::disk::{self, ReadError};

/// As much as an editor could send in one message.
const MAX_FILE_BYTES: u64 = 16 << 20;

pub struct Files {
    by_real_path: HashMap<PathBuf, Arc<Document>>,
    in_session: Vec<Arc<Document>>,
    folders: Vec<Place>,
}

impl Files {
    pub fn new(
        open: Vec<Arc<Document>>,
        folders: Vec<Place>,
        is_in_session: impl Fn(&Document) -> bool,
    ) -> Self {
        let saved =
            open.iter().filter_map(|document| Some((document.real_path()?.to_owned(), document.clone())));
        let by_real_path = saved.collect();
        Self { by_real_path, in_session: open.into_iter().filter(|it| is_in_session(it)).collect(), folders }
    }

    /// The open documents whose references mean the same as in the one that was asked about.
    pub fn in_session(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.in_session.iter()
    }

    pub fn read(&self, real: &Path) -> Result<Arc<Document>, ReadError> {
        if let Some(open) = self.by_real_path.get(real) {
            return Ok(open.clone());
        }
        let (bytes, _) = disk::read_unconfined(real, MAX_FILE_BYTES)?;
        let text = Text::new(disk::decode(&bytes)?.0.into_owned());
        let place = Place { given: self.spell(real), real: real.to_owned() };
        Ok(Arc::new(Document { uri: uri::from_path(&place.given), place: Some(place), version: None, text }))
    }

    pub fn uri(&self, real: &Path) -> Uri {
        self.by_real_path.get(real).map_or_else(|| uri::from_path(&self.spell(real)), |open| open.uri.clone())
    }

    /// An editor that opened a folder through a link takes a real path in it for another file.
    fn spell(&self, real: &Path) -> PathBuf {
        let through = |folder: &Place| Some(folder.given.join(real.strip_prefix(&folder.real).ok()?));
        self.folders.iter().find_map(through).unwrap_or_else(|| real.to_owned())
    }
}
