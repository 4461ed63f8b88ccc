//! Where events and plans wait, merged, until the watch thread takes them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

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

    /// Records a change at `path`. After a write, the path is still the same file or folder.
    pub fn note(&mut self, path: PathBuf, is_write: bool) {
        if !is_write {
            self.replaced.insert(path.clone());
        }
        self.touched.insert(path);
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

    /// Takes in events from the system.
    pub fn receive(&self, events: PendingEvents) {
        self.add(|pending| {
            if pending.touched.len() < MAX_PATHS {
                pending.absorb(events);
            } else {
                pending.overflowed = true;
            }
        });
    }
}
