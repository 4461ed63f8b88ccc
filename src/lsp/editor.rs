//! What is known of the editor: its folders and its open documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tower_lsp::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::document::Document;
use super::files::EditorFiles;
use super::sessions::{FolderSessions, SessionCatalog};
use crate::engine::Engine;
use crate::model::error::Result;

/// The editor's state, which the handlers share with the work in the background.
pub struct Editor {
    pub sessions: FolderSessions,
    /// An edit copies a document that is still being read, so no reader holds up a keystroke.
    documents: Mutex<BTreeMap<Uri, Arc<Document>>>,
}

impl Editor {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self { sessions: FolderSessions::new(engine), documents: Mutex::default() }
    }

    pub fn open(&self, item: TextDocumentItem) {
        let document = Arc::new(Document::new(item));
        self.documents.lock().insert(document.uri.clone(), document);
    }

    pub fn change(&self, uri: &Uri, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        if let Some(document) = self.documents.lock().get_mut(uri) {
            Arc::make_mut(document).apply(version, changes);
        }
    }

    pub fn close(&self, uri: &Uri) {
        self.documents.lock().remove(uri);
    }

    /// An open document as it is now, with its session's catalog.
    pub fn document(&self, uri: &Uri) -> Result<Option<(Arc<Document>, SessionCatalog)>> {
        let Some(document) = self.documents.lock().get(uri).cloned() else { return Ok(None) };
        let session = self.sessions.for_document(document.path.as_ref())?;
        Ok(Some((document, session)))
    }

    /// Takes a snapshot of the open documents.
    pub fn files(&self) -> EditorFiles {
        let open = self.documents.lock().values().cloned().collect();
        EditorFiles::new(open, self.sessions.folders())
    }
}
