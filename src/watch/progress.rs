//! Wakes the thread that reads the reports, and tells when that thread has caught up.

use std::sync::OnceLock;
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::plan::WatchReport;
use crate::protocol::WatchStatus;

const STATUS_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct WatchProgress {
    /// This is set once changes are followed. `None` in the channel only wakes the thread.
    pub channel: OnceLock<SyncSender<Option<WatchReport>>>,
    progress: Mutex<Progress>,
    caught_up: Condvar,
}

#[derive(Default)]
struct Progress {
    /// Whether a session has changed since the thread last looked.
    is_woken: bool,
    /// Whether the thread is at work, or waits for its watches.
    is_busy: bool,
    status: WatchStatus,
}

impl WatchProgress {
    /// Asks the thread to look at every session, and at what needs watching. This never blocks.
    pub fn wake(&self) {
        let Some(channel) = self.channel.get() else { return };
        self.progress.lock().is_woken = true;
        // A full channel wakes the thread anyway.
        let _ = channel.try_send(None);
    }

    /// Notes that the thread is at work, and returns whether it was woken since it last was.
    pub fn begin(&self) -> bool {
        let mut progress = self.progress.lock();
        progress.is_busy = true;
        std::mem::take(&mut progress.is_woken)
    }

    pub fn finish(&self, status: WatchStatus) {
        let mut progress = self.progress.lock();
        (progress.is_busy, progress.status) = (false, status);
        self.caught_up.notify_all();
    }

    /// Waits briefly for the watches to catch up with the sessions.
    pub fn status(&self) -> WatchStatus {
        let mut progress = self.progress.lock();
        self.caught_up.wait_while_for(&mut progress, |it| it.is_woken || it.is_busy, STATUS_PATIENCE);
        progress.status.clone()
    }
}
