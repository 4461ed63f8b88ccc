//! What is known of the editor: its folders and its open documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tower_lsp::ls_types::{TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::document::Document;
use super::files::Files;
use super::sessions::{Sessions, View};
use crate::engine::Engine;
use crate::model::error::Result;

pub struct Editor {
    pub sessions: Sessions,
    /// Readers take a snapshot, so that none of them holds up a keystroke.
    documents: Mutex<BTreeMap<Uri, Arc<Document>>>,
}

impl Editor {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self { sessions: Sessions::new(engine), documents: Mutex::default() }
    }

    pub fn open(&self, item: TextDocumentItem) {
        self.documents.lock().insert(item.uri.clone(), Arc::new(Document::new(item)));
    }

    pub fn change(&self, uri: &Uri, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        if let Some(document) = self.documents.lock().get_mut(uri) {
            Arc::make_mut(document).apply(version, changes);
        }
    }

    pub fn close(&self, uri: &Uri) {
        self.documents.lock().remove(uri);
    }

    pub fn documents(&self) -> Vec<Arc<Document>> {
        self.documents.lock().values().cloned().collect()
    }

    /// An open document, and the view that it has now.
    pub fn document(&self, uri: &Uri) -> Result<Option<(Arc<Document>, View)>> {
        let Some(document) = self.documents.lock().get(uri).cloned() else { return Ok(None) };
        let view = self.sessions.view(document.place.as_ref())?;
        Ok(Some((document, view)))
    }

    /// For following one reference.
    pub fn files(&self) -> Files {
        Files::new(self.documents(), self.sessions.folders(), |_| false)
    }

    /// For a search, which covers the open documents that share `view` too.
    pub fn files_of(&self, view: &View) -> Files {
        let shares_view = |document: &Document| {
            self.sessions.view(document.place.as_ref()).is_ok_and(|its| its.session == view.session)
        };
        Files::new(self.documents(), self.sessions.folders(), shares_view)
    }
}
