//! Where events and plans wait, merged, until the watch thread takes them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use notify::event::{EventKind, ModifyKind};
use parking_lot::{Condvar, Mutex};

use super::plan::WatchPlan;

/// Past this many paths it is cheaper to look at everything than to remember them.
const MAX_PATHS: usize = 50_000;

/// What has happened since the watch thread last looked.
#[derive(Default)]
pub struct PendingEvents {
    pub touched: HashSet<PathBuf>,
    /// Those of `touched` that were created, removed or renamed.
    pub replaced: HashSet<PathBuf>,
    /// Whether events were lost.
    pub overflowed: bool,
    /// The newest plan, if one has come.
    pub plan: Option<Arc<WatchPlan>>,
}

impl PendingEvents {
    pub fn is_empty(&self) -> bool {
        self.touched.is_empty() && !self.overflowed && self.plan.is_none()
    }

    pub fn absorb(&mut self, later: Self) {
        self.touched.extend(later.touched);
        self.replaced.extend(later.replaced);
        self.overflowed |= later.overflowed;
        self.plan = later.plan.or(self.plan.take());
    }
}

#[derive(Default)]
pub struct Inbox {
    pending: Mutex<PendingEvents>,
    arrived: Condvar,
}

impl Inbox {
    pub fn add(&self, note: impl FnOnce(&mut PendingEvents)) {
        note(&mut self.pending.lock());
        self.arrived.notify_one();
    }

    /// Waits for something to happen. At the deadline the result is empty.
    pub fn take(&self, deadline: Option<Instant>) -> PendingEvents {
        let mut pending = self.pending.lock();
        match deadline {
            Some(deadline) => {
                self.arrived.wait_while_until(&mut pending, |pending| pending.is_empty(), deadline);
            }
            None => self.arrived.wait_while(&mut pending, |pending| pending.is_empty()),
        }
        std::mem::take(&mut pending)
    }

    pub fn receive(&self, event: notify::Result<notify::Event>) {
        if event.as_ref().is_ok_and(is_echo_in_folder) {
            return;
        }
        self.add(|pending| match event {
            Ok(event) if !event.need_rescan() && pending.touched.len() < MAX_PATHS => {
                if !is_write(event.kind) {
                    pending.replaced.extend(event.paths.iter().cloned());
                }
                pending.touched.extend(event.paths);
            }
            _ => pending.overflowed = true,
        });
    }
}

/// Whether the path is still the same file or folder. Windows does not say what kind of write it was.
fn is_write(kind: EventKind) -> bool {
    matches!(kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_) | ModifyKind::Any))
}

/// Windows reports a folder as written whenever one of its entries changes, which has its own event.
fn is_echo_in_folder(event: &notify::Event) -> bool {
    event.kind == EventKind::Modify(ModifyKind::Any) && event.paths.iter().all(|path| path.is_dir())
}
