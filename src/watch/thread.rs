//! The watch thread's loop: it waits for events, polls where there are none, and sends reports.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::debouncer::Debouncer;
use super::inbox::Inbox;
use super::plan::{Changes, WatchPlan, WatchReport};
use super::watches::Watches;
use crate::discovery::Rescan;
use crate::disk::Watchdog;
use crate::protocol::WatchStatus;
use crate::settings::WatchMode;

pub const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Setting the first watches costs as much as the first scan, so a client's first request goes before it.
/// Nothing is missed, since each source is scanned again once it is watched.
const START_DELAY: Duration = Duration::from_millis(20);

/// The way to talk to the watch thread, which runs until the process ends.
pub struct WatchHandle {
    inbox: Arc<Inbox>,
}

impl WatchHandle {
    /// Starts the thread. While `send` waits, events are merged and none is lost.
    pub fn start(watchdog: Watchdog, send: impl Fn(WatchReport) + Send + 'static) -> Self {
        let inbox = Arc::new(Inbox::default());
        let handle = Self { inbox: inbox.clone() };
        thread::spawn(move || {
            thread::sleep(START_DELAY);
            let mut thread = WatchThread {
                watches: Watches::new(inbox.clone(), watchdog),
                debouncer: Debouncer::default(),
                plan: Arc::default(),
                status: WatchStatus::default(),
                poll_due: None,
            };
            loop {
                if catch_unwind(AssertUnwindSafe(|| thread.step(&send))).is_err() {
                    thread::sleep(POLL_INTERVAL);
                    inbox.add(|pending| pending.overflowed = true);
                }
            }
        });
        handle
    }

    pub fn watch(&self, plan: Arc<WatchPlan>) {
        self.inbox.add(|pending| pending.plan = Some(plan));
    }

    /// Sets every watch anew, which also reports everything as changed.
    pub fn start_over(&self) {
        self.inbox.add(|pending| pending.overflowed = true);
    }
}

struct WatchThread {
    watches: Watches,
    debouncer: Debouncer,
    plan: Arc<WatchPlan>,
    status: WatchStatus,
    /// This is `None` while nothing needs polling.
    poll_due: Option<Instant>,
}

impl WatchThread {
    fn step(&mut self, send: &impl Fn(WatchReport)) {
        let deadline = if self.watches.are_outdated() { Some(Instant::now()) } else { self.poll_due };
        let mut events = self.watches.next_events(deadline);
        self.debouncer.gather(&mut events, |deadline| self.watches.next_events(Some(deadline)));

        // Changes go first and watches second, so that an edit shows at once.
        let changes = self.watches.take_in(&events);
        let needs_watches = events.plan.is_some() || self.watches.are_outdated();
        self.plan = events.plan.unwrap_or_else(|| self.plan.clone());
        if !changes.is_empty() {
            send(self.report(changes, !needs_watches));
        }
        if needs_watches {
            let changes = self.apply_plan();
            send(self.report(changes, true));
        }
        if self.poll_due.is_some_and(|due| due <= Instant::now()) {
            let changes = self.poll();
            send(self.report(changes, true));
            self.poll_due = Some(Instant::now() + POLL_INTERVAL);
        }
    }

    fn report(&self, changes: Changes, is_plan_applied: bool) -> WatchReport {
        let is_in_place = is_plan_applied && !self.watches.are_outdated();
        WatchReport { changes, in_place: is_in_place.then(|| (self.plan.clone(), self.status.clone())) }
    }

    fn apply_plan(&mut self) -> Changes {
        let (roots, polled_roots) = (self.plan.watched_roots.len(), self.plan.polled_roots.len());
        let applied = self.watches.apply(&self.plan);
        self.status = match &applied {
            Ok(_) => {
                let watches = self.watches.count();
                WatchStatus { mode: WatchMode::Events, roots, watches, polled_roots, detail: None }
            }
            Err(cause) => WatchStatus::polling(roots + polled_roots, cause),
        };
        let needs_polling = applied.is_err()
            || self.watches.have_gaps()
            || self.plan.polls_owners
            || !self.plan.polled.is_empty();
        self.poll_due =
            needs_polling.then(|| self.poll_due.unwrap_or_else(|| Instant::now() + POLL_INTERVAL));
        applied.unwrap_or_default()
    }

    fn poll(&mut self) -> Changes {
        self.watches.look_into_gaps();
        let unwatched = self.plan.watched.keys().filter(|_| self.status.mode == WatchMode::Poll);
        let rescans = self.plan.polled.iter().chain(unwatched).map(Rescan::whole).collect();
        Changes { config_files: true, owners: true, rescans }
    }
}

impl WatchStatus {
    /// The status of a process that polls everything, for this cause.
    pub(crate) fn polling(polled_roots: usize, cause: &str) -> Self {
        Self { mode: WatchMode::Poll, roots: 0, watches: 0, polled_roots, detail: Some(cause.to_owned()) }
    }
}
