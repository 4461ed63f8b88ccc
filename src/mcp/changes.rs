//! Turns generations into list-changed notifications, for the lists that they alter.

use std::sync::{Arc, mpsc};

use rmcp::model::ServerNotification;
use tokio::sync::watch;

use super::client::Client;
use super::{prompts, skills, tools};
use crate::catalog::Catalog;
use crate::engine::{Engine, Recheck};
use crate::model::error::Result;

/// One MCP list: how to tell that it differs between two catalogs, and how to say so.
struct McpList {
    differs: fn(&Catalog, &Catalog, Client) -> bool,
    notification: fn() -> ServerNotification,
}

const LISTS: [McpList; 3] = [
    McpList {
        differs: |a, b, client| tools::search_description(a, client) != tools::search_description(b, client),
        notification: || ServerNotification::ToolListChangedNotification(Default::default()),
    },
    McpList {
        differs: |a, b, _| prompts::listed_fields(a).ne(prompts::listed_fields(b)),
        notification: || ServerNotification::PromptListChangedNotification(Default::default()),
    },
    McpList {
        differs: |a, b, _| skills::listed_fields(a).ne(skills::listed_fields(b)),
        notification: || ServerNotification::ResourceListChangedNotification(Default::default()),
    },
];

/// For each of [`LISTS`], the last generation that altered it.
type Versions = [u64; LISTS.len()];

/// The changes that one listener has yet to announce. A clone starts from the same ones, so a client that
/// subscribes after it listed misses nothing.
#[derive(Clone)]
pub struct Changes {
    latest: watch::Receiver<Versions>,
    announced: Versions,
}

impl Changes {
    /// Compares catalogs on a thread of its own, until the process ends.
    pub fn follow(engine: &Arc<Engine>, client: Client) -> Result<Self> {
        let (wake, woken) = mpsc::sync_channel(1);
        engine.on_change(move |_| {
            // A full channel already holds a wake-up.
            let _ = wake.try_send(());
        });
        let mut before = engine.catalog(None, Recheck::Config)?;
        let (versions, latest) = watch::channel(Versions::default());
        let engine = engine.clone();
        std::thread::spawn(move || {
            for now in woken.iter().map_while(|()| engine.catalog(None, Recheck::Config).ok()) {
                // A client may have listed a generation that went by unseen here.
                let has_gap = now.generation > before.generation + 1;
                let mut next = *versions.borrow();
                for (list, version) in LISTS.iter().zip(&mut next) {
                    if has_gap || (list.differs)(&before, &now, client) {
                        *version = now.generation;
                    }
                }
                versions.send_replace(next);
                before = now;
            }
        });
        Ok(Self { latest, announced: Versions::default() })
    }

    /// Waits for a list to change. Changes that pile up are announced once.
    pub async fn next(&mut self) -> Option<ServerNotification> {
        let latest = *self.latest.wait_for(|latest| *latest != self.announced).await.ok()?;
        let at = (0..LISTS.len()).find(|&at| latest[at] != self.announced[at])?;
        self.announced[at] = latest[at];
        Some((LISTS[at].notification)())
    }
}
