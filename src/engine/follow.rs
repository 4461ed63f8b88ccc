//! The thread that takes in the watcher's reports, so that catalogs stay fresh between requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread;

use super::refresh::Recheck;
use super::session::Snapshot;
use super::state::Engine;
use crate::connect;
use crate::protocol::WatchStatus;
use crate::watch::{Changes, POLL_INTERVAL, WatchHandle, WatchPlan, WatchReport};

impl Engine {
    /// Starts watching, until the process ends.
    pub fn follow_changes(self: &Arc<Self>) {
        let (sender, reports) = mpsc::sync_channel(1);
        if self.watch_progress.channel.set(sender.clone()).is_err() {
            return;
        }
        let watcher =
            WatchHandle::start(self.watchdog.clone(), move |report| drop(sender.send(Some(report))));
        let mut task = ReportReader {
            engine: self.clone(),
            watcher,
            syncs: connect::sync_in_background(self.clone()),
            synced: Vec::new(),
            plan: None,
            status: None,
        };
        self.watch_progress.wake();
        thread::spawn(move || {
            for report in reports {
                if catch_unwind(AssertUnwindSafe(|| task.take_in(report))).is_err() {
                    task.start_over();
                }
            }
        });
    }

    fn take_in_changes(&self, changes: Changes, is_woken: bool) {
        self.scans.rescan(changes.rescans);
        for session in self.sessions.all() {
            if changes.owners {
                self.refresh(&session, Recheck::All);
            } else if is_woken || changes.config_files || !session.snapshot().has_current_scans() {
                self.refresh(&session, Recheck::Config);
            }
        }
    }

    fn watch_plan(&self) -> WatchPlan {
        let mut plan = WatchPlan::default();
        for snapshot in self.sessions.all().iter().map(|session| session.snapshot()) {
            plan.add_session(
                &snapshot.catalog.inputs,
                snapshot.files.paths(),
                snapshot.scans.iter().map(|(it, _)| &**it),
            );
        }
        plan
    }
}

struct ReportReader {
    engine: Arc<Engine>,
    watcher: WatchHandle,
    /// Takes the workspaces whose connected agents may be out of step.
    syncs: mpsc::Sender<PathBuf>,
    /// The snapshots for which that was last done.
    synced: Vec<Arc<Snapshot>>,
    /// The last plan that the watcher was given.
    plan: Option<Arc<WatchPlan>>,
    /// This is present while the watches of that plan are in place.
    status: Option<WatchStatus>,
}

impl ReportReader {
    fn take_in(&mut self, report: Option<WatchReport>) {
        let is_woken = self.engine.watch_progress.begin();
        let mut changes = Changes::default();
        if let Some(report) = report {
            let is_current =
                |(plan, _): &(Arc<WatchPlan>, _)| self.plan.as_ref().is_some_and(|it| Arc::ptr_eq(it, plan));
            self.status = report.in_place.filter(is_current).map(|(_, status)| status);
            changes = report.changes;
        }
        self.engine.take_in_changes(changes, is_woken);
        self.sync_changed_workspaces();

        let plan = self.engine.watch_plan();
        if self.plan.as_deref() != Some(&plan) {
            self.watcher.watch(self.plan.insert(Arc::new(plan)).clone());
            self.status = None;
        }
        if let Some(status) = &self.status {
            self.engine.watch_progress.finish(status.clone());
        }
    }

    fn sync_changed_workspaces(&mut self) {
        let mut snapshots: Vec<_> =
            self.engine.sessions.all().iter().map(|session| session.snapshot()).collect();
        snapshots.retain(|it| it.catalog.inputs.options.trusted && !it.connected_agents().is_empty());
        for changed in snapshots.iter().filter(|it| !self.synced.iter().any(|synced| synced.is_same_as(it))) {
            let _ = self.syncs.send(changed.catalog.origin().to_owned());
        }
        self.synced = snapshots;
    }

    /// A panic may have lost a change, so after a pause everything is looked at again.
    fn start_over(&mut self) {
        let cause = "following changes failed and is starting again; standard error has the details";
        self.engine.watch_progress.finish(WatchStatus::polling(0, cause));
        thread::sleep(POLL_INTERVAL);
        self.status = None;
        self.watcher.start_over();
        self.engine.watch_progress.wake();
    }
}
