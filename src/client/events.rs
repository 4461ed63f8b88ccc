//! The events of a sidecar, and their subscribers.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::protocol::{CatalogChanged, Handshake};

/// Something that happened to the sidecar or to one of its catalogs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Event {
    /// A catalog has changed. This is queued before the reply to the call that caused it.
    Changed(CatalogChanged),
    /// The process has ended, for whatever reason.
    Exited,
    /// A new process serves. Its generations do not compare with earlier ones.
    Restarted(Handshake),
}

/// A queue that drops nothing, since a lost `revoked` would leave a skill in use. Read it or drop it.
pub type Events = UnboundedReceiver<Event>;

/// The sending ends of the queues that hosts have asked for.
#[derive(Clone, Default)]
pub(super) struct Listeners(Arc<Mutex<Vec<UnboundedSender<Event>>>>);

impl Listeners {
    pub fn add(&self) -> Events {
        let (sender, events) = mpsc::unbounded_channel();
        self.0.lock().push(sender);
        events
    }

    pub fn notify(&self, event: &Event) {
        self.0.lock().retain(|listener| listener.send(event.clone()).is_ok());
    }
}
