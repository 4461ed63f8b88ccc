//! Publishes diagnostics in the background, so that no keystroke waits for them.
//!
//! It starts with the first open document: a host that opens none costs nothing and hears nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::{self, JoinHandle};
use tower_lsp::Client;
use tower_lsp::ls_types::{Diagnostic, Uri};

use super::analysis::spelling::SuggestionCache;
use super::diagnostics;
use super::editor::Editor;
use crate::engine::Engine;

/// The publisher pauses after each round, so that a burst of keystrokes or generations is checked once.
const PAUSE: Duration = Duration::from_millis(30);

/// The handle on the task that checks documents and publishes their diagnostics.
pub struct DiagnosticsPublisher {
    inbox: Arc<Inbox>,
    task: JoinHandle<()>,
}

/// Where handlers leave work for the task.
#[derive(Default)]
struct Inbox {
    work: Mutex<Work>,
    filled: Notify,
}

/// What the next round must check.
#[derive(Default)]
struct Work {
    /// These documents were opened, changed or closed.
    edited: BTreeSet<Uri>,
    /// Something outside the buffers has changed.
    recheck_all: bool,
}

impl Inbox {
    fn add(&self, change: impl FnOnce(&mut Work)) {
        change(&mut self.work.lock());
        self.filled.notify_one();
    }
}

impl DiagnosticsPublisher {
    pub fn start(engine: &Engine, editor: Arc<Editor>, client: Client, runtime: &Handle) -> Self {
        let inbox = Arc::new(Inbox::default());
        let signal = inbox.clone();
        engine.on_change(move |_| signal.add(|work| work.recheck_all = true));
        Self { task: runtime.spawn(publish(inbox.clone(), editor, client)), inbox }
    }

    pub fn edited(&self, uri: Uri) {
        self.inbox.add(|work| work.edited.extend([uri]));
    }

    pub fn recheck_all(&self) {
        self.inbox.add(|work| work.recheck_all = true);
    }

    pub fn stop(&self) {
        self.task.abort();
    }
}

/// What is remembered of an open document between rounds.
#[derive(Default)]
struct CheckedDocument {
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
    suggestions: SuggestionCache,
}

async fn publish(inbox: Arc<Inbox>, editor: Arc<Editor>, client: Client) {
    let mut records: BTreeMap<Uri, CheckedDocument> = BTreeMap::new();
    loop {
        inbox.filled.notified().await;
        let Work { edited, recheck_all } = mem::take(&mut *inbox.work.lock());
        let others = records.keys().filter(|uri| recheck_all && !edited.contains(uri));
        for uri in edited.iter().chain(others).cloned().collect::<Vec<_>>() {
            let CheckedDocument { diagnostics: before, suggestions, .. } =
                records.remove(&uri).unwrap_or_default();
            let (editor, subject) = (editor.clone(), uri.clone());
            // After a panic, as after a close, no diagnostics are better than stale ones.
            let record =
                task::spawn_blocking(move || check(&editor, &subject, suggestions)).await.ok().flatten();
            let (version, now) =
                record.as_ref().map(|it| (it.version, it.diagnostics.clone())).unwrap_or_default();
            if edited.contains(&uri) || now != before {
                client.publish_diagnostics(uri.clone(), now, version).await;
            }
            records.extend(record.map(|record| (uri, record)));
        }
        tokio::time::sleep(PAUSE).await;
    }
}

/// The result is `None` once the document is closed.
fn check(editor: &Editor, uri: &Uri, mut suggestions: SuggestionCache) -> Option<CheckedDocument> {
    let open =
        editor.document(uri).inspect_err(|error| tracing::warn!("{} is not checked: {error}", uri.as_str()));
    let (document, session) = open.ok()??;
    let diagnostics = diagnostics::of_document(&document, &session.catalog, &mut suggestions);
    Some(CheckedDocument { version: document.version, diagnostics, suggestions })
}
