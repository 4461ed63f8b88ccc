//! What is known of the editor: its abilities, its folders and its open documents.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tower_lsp::ls_types::{
    ClientCapabilities, MarkupKind, TextDocumentContentChangeEvent, TextDocumentItem, Uri,
};

use super::document::Document;
use super::sessions::{Sessions, View};
use crate::engine::Engine;
use crate::model::error::Result;

#[derive(Debug, Clone, Copy, Default)]
pub struct Abilities {
    pub markdown_in_completion: bool,
}

impl Abilities {
    pub fn of(client: &ClientCapabilities) -> Self {
        let has_markdown =
            |formats: Option<&Vec<_>>| formats.is_none_or(|it| it.contains(&MarkupKind::Markdown));
        let document = client.text_document.as_ref();
        let item = document.and_then(|it| it.completion.as_ref()?.completion_item.as_ref());
        Self { markdown_in_completion: has_markdown(item.and_then(|it| it.documentation_format.as_ref())) }
    }
}

pub struct Editor {
    pub sessions: Sessions,
    pub abilities: OnceLock<Abilities>,
    /// Readers take a snapshot, so that none of them holds up a keystroke.
    documents: Mutex<BTreeMap<Uri, Arc<Document>>>,
}

impl Editor {
    pub fn new(engine: Arc<Engine>) -> Self {
        Self { sessions: Sessions::new(engine), abilities: OnceLock::new(), documents: Mutex::default() }
    }

    pub fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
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

    /// The answer to a question about a document. One that is not open has none.
    pub fn ask<T>(
        &self,
        uri: &Uri,
        answer: impl FnOnce(&Document, &View) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let Some(document) = self.documents.lock().get(uri).cloned() else { return Ok(None) };
        answer(&document, &self.sessions.view(document.place.as_ref())?)
    }
}
