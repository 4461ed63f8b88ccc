//! The thread that keeps catalogs fresh between requests, by events or by polling.

mod progress;
mod watches;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

pub(super) use self::progress::Progress;
use self::watches::{Watches, Work};
use super::surveys::Rescan;
use super::{Engine, Recheck};
use crate::discovery::Source;
use crate::protocol::WatchStatus;
use crate::settings::WatchMode;
use crate::watch::{Dirt, Storm};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Lets the first answer have the processor. The sweep after set-up catches what changed meanwhile.
const HEAD_START: Duration = Duration::from_millis(25);

impl Engine {
    /// Starts the follower, which runs until the process ends.
    pub fn follow_changes(self: &Arc<Self>) {
        self.progress.start();
        let engine = self.clone();
        thread::spawn(move || {
            thread::sleep(HEAD_START);
            loop {
                // It ends only in a panic. Its successor sets every watch anew and looks at everything.
                let _ = catch_unwind(AssertUnwindSafe(|| Follower::new(&engine).run()));
                let progress = &engine.progress;
                let cause = "following changes failed and is starting again; standard error has the details";
                progress.report(progress.requested(), polling(0, cause.to_owned()));
                thread::sleep(POLL_INTERVAL);
                progress.request();
            }
        });
    }
}

fn polling(polled_roots: usize, cause: String) -> WatchStatus {
    WatchStatus { mode: WatchMode::Poll, roots: 0, watches: 0, polled_roots, detail: Some(cause) }
}

struct Poll {
    due: Instant,
    sources: Vec<Arc<Source>>,
}

struct Follower<'a> {
    engine: &'a Engine,
    watches: Watches,
    storm: Storm,
    poll: Option<Poll>,
}

impl<'a> Follower<'a> {
    fn new(engine: &'a Engine) -> Self {
        let watches = Watches::new(engine.progress.inbox.clone());
        Self { engine, watches, storm: Storm::default(), poll: None }
    }

    fn run(mut self) {
        loop {
            let mut dirt = self.watches.next_dirt(self.poll.as_ref().map(|poll| poll.due));
            self.storm.outlast(&mut dirt, |deadline| self.watches.next_dirt(Some(deadline)));
            self.follow(&dirt);
            self.poll_if_due();
            if dirt.nudged || self.watches.are_outdated() {
                self.update_watches();
            }
        }
    }

    /// The catalog comes first and the watches second, so that an edit shows at once.
    fn follow(&mut self, dirt: &Dirt) {
        self.perform(&self.watches.work_for(dirt));
        self.watches.note(dirt);
    }

    fn poll_if_due(&mut self) {
        let Some(Poll { sources, .. }) = self.poll.take_if(|poll| poll.due <= Instant::now()) else { return };
        let rescans = sources.iter().map(Rescan::whole).collect();
        self.perform(&Work { recheck: Some(Recheck::Sources), rescans });
        self.poll = Some(Poll { due: Instant::now() + POLL_INTERVAL, sources });
    }

    fn perform(&self, work: &Work) {
        if let Some(recheck) = work.recheck {
            self.engine.core.lock().refresh_all(recheck);
        }
        if !work.rescans.is_empty() {
            self.engine.rescan(&work.rescans);
        }
    }

    fn update_watches(&mut self) {
        let progress = &self.engine.progress;
        let (serving, plan) = {
            let core = self.engine.core.lock();
            (progress.requested(), core.watch_plan())
        };
        let (roots, polled_roots) = (plan.watched_roots, plan.polled_roots);
        let (status, sources) = match self.watches.keep(&plan) {
            Ok(work) => {
                self.perform(&work);
                let watches = self.watches.count();
                (
                    WatchStatus { mode: WatchMode::Events, roots, watches, polled_roots, detail: None },
                    plan.polled,
                )
            }
            Err(cause) => {
                (polling(roots + polled_roots, cause), plan.watched.into_keys().chain(plan.polled).collect())
            }
        };
        let due = self.poll.take().map_or_else(|| Instant::now() + POLL_INTERVAL, |poll| poll.due);
        self.poll = (!sources.is_empty()).then_some(Poll { due, sources });
        if self.watches.are_outdated() {
            progress.request();
        }
        progress.report(serving, status);
    }
}
