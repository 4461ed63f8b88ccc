//! Where events wait, merged, until the follower takes them.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use notify::event::{EventKind, ModifyKind};
use parking_lot::{Condvar, Mutex};

/// Past this many paths it is cheaper to look at everything than to remember them.
const MAX_PATHS: usize = 50_000;

#[derive(Debug, Default)]
pub struct Dirt {
    pub touched: HashSet<PathBuf>,
    /// Those of `touched` that were created, removed or renamed.
    pub replaced: HashSet<PathBuf>,
    /// Events were lost.
    pub overflowed: bool,
    /// What should be watched may have changed.
    pub nudged: bool,
}

impl Dirt {
    pub fn is_empty(&self) -> bool {
        self.touched.is_empty() && !self.overflowed && !self.nudged
    }

    pub fn absorb(&mut self, other: Self) {
        self.touched.extend(other.touched);
        self.replaced.extend(other.replaced);
        self.overflowed |= other.overflowed;
        self.nudged |= other.nudged;
    }
}

#[derive(Default)]
pub struct Inbox {
    dirt: Mutex<Dirt>,
    arrived: Condvar,
}

impl Inbox {
    pub fn nudge(&self) {
        self.dirt.lock().nudged = true;
        self.arrived.notify_one();
    }

    /// Waits for dirt. At the deadline the result is empty.
    pub fn take(&self, deadline: Option<Instant>) -> Dirt {
        let mut dirt = self.dirt.lock();
        match deadline {
            Some(deadline) => {
                self.arrived.wait_while_until(&mut dirt, |dirt| dirt.is_empty(), deadline);
            }
            None => self.arrived.wait_while(&mut dirt, |dirt| dirt.is_empty()),
        }
        std::mem::take(&mut dirt)
    }

    pub(super) fn receive(&self, event: notify::Result<notify::Event>) {
        let mut dirt = self.dirt.lock();
        match event {
            Ok(event) if !event.need_rescan() && dirt.touched.len() < MAX_PATHS => {
                if !matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_))) {
                    dirt.replaced.extend(event.paths.iter().cloned());
                }
                dirt.touched.extend(event.paths);
            }
            _ => dirt.overflowed = true,
        }
        drop(dirt);
        self.arrived.notify_one();
    }
}
