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

use super::diagnostics;
use super::editor::Editor;
use crate::engine::Engine;
use crate::model::error::Result;

/// After a round, so that a burst of keystrokes or generations is checked once.
const REST: Duration = Duration::from_millis(30);

pub struct Publisher {
    inbox: Arc<Inbox>,
    task: JoinHandle<()>,
}

#[derive(Default)]
struct Inbox {
    work: Mutex<Work>,
    filled: Notify,
}

#[derive(Default)]
struct Work {
    /// Opened, changed or closed.
    edited: BTreeSet<Uri>,
    /// Something outside the buffers has changed.
    recheck_all: bool,
}

impl Inbox {
    fn add(&self, note: impl FnOnce(&mut Work)) {
        note(&mut self.work.lock());
        self.filled.notify_one();
    }
}

impl Publisher {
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

async fn publish(inbox: Arc<Inbox>, editor: Arc<Editor>, client: Client) {
    let mut published: BTreeMap<Uri, Vec<Diagnostic>> = BTreeMap::new();
    loop {
        inbox.filled.notified().await;
        let Work { edited, recheck_all } = mem::take(&mut *inbox.work.lock());
        let others = published.keys().filter(|uri| recheck_all && !edited.contains(uri));
        for uri in edited.iter().chain(others).cloned().collect::<Vec<_>>() {
            let (editor, subject) = (editor.clone(), uri.clone());
            match task::spawn_blocking(move || check(&editor, &subject)).await {
                Ok(Ok(Some((version, found)))) => {
                    if edited.contains(&uri) || published.get(&uri) != Some(&found) {
                        published.insert(uri.clone(), found.clone());
                        client.publish_diagnostics(uri, found, version).await;
                    }
                }
                Ok(Ok(None)) => {
                    if published.remove(&uri).is_some() {
                        client.publish_diagnostics(uri, Vec::new(), None).await;
                    }
                }
                Ok(Err(error)) => tracing::warn!("{} was not checked: {error}", uri.as_str()),
                Err(error) => tracing::error!("checking {} failed: {error}", uri.as_str()),
            }
        }
        tokio::time::sleep(REST).await;
    }
}

/// The document's version and diagnostics. `None` once it is closed.
fn check(editor: &Editor, uri: &Uri) -> Result<Option<(Option<i32>, Vec<Diagnostic>)>> {
    let open = editor.document(uri)?;
    Ok(open.map(|(document, view)| (document.version, diagnostics::of_document(&document, &view.catalog))))
}
