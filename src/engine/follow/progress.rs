//! The link between the engine and its follower: requests one way, the watch status the other.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::protocol::WatchStatus;
use crate::watch::Inbox;

const STATUS_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(in crate::engine) struct Progress {
    pub(super) inbox: Arc<Inbox>,
    report: Mutex<Report>,
    reported: Condvar,
}

#[derive(Default)]
struct Report {
    is_followed: bool,
    requested: u64,
    served: u64,
    status: WatchStatus,
}

impl Progress {
    /// Asks the follower to look again at what needs watching.
    pub fn request(&self) {
        self.report.lock().requested += 1;
        self.inbox.nudge();
    }

    /// Waits briefly for the watches to catch up with the sessions.
    pub fn settled_status(&self) -> WatchStatus {
        let mut report = self.report.lock();
        let is_behind = |report: &mut Report| report.is_followed && report.served < report.requested;
        self.reported.wait_while_for(&mut report, is_behind, STATUS_PATIENCE);
        report.status.clone()
    }

    pub(super) fn start(&self) {
        self.report.lock().is_followed = true;
        self.request();
    }

    /// How many requests have been made.
    pub(super) fn requested(&self) -> u64 {
        self.report.lock().requested
    }

    /// Says that `status` answers the first `served` requests.
    pub(super) fn report(&self, served: u64, status: WatchStatus) {
        let mut report = self.report.lock();
        (report.served, report.status) = (served, status);
        self.reported.notify_all();
    }
}
