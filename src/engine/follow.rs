//! The thread that keeps catalogs fresh between requests, by events or by polling.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::surveys::Rescan;
use super::watch_plan::WatchPlan;
use super::{Engine, Recheck};
use crate::discovery::{Footprint, Source};
use crate::disk;
use crate::protocol::WatchStatus;
use crate::settings::WatchMode;
use crate::watch::{Cover, Dirt, Inbox, Watcher};

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// Lets the first answer have the processor. The sweep after set-up catches what changed meanwhile.
const HEAD_START: Duration = Duration::from_millis(25);
/// Changes in more folders than this, within [`STORM_WINDOW`], are a storm.
const STORM_FOLDERS: usize = 4;
const STORM_WINDOW: Duration = Duration::from_millis(150);
/// The longest that a storm holds back a generation.
const STORM_PATIENCE: Duration = Duration::from_secs(1);

/// The link between the engine and its follower.
#[derive(Default)]
pub(super) struct Progress {
    inbox: Arc<Inbox>,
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
        self.reported.wait_while_for(&mut report, is_behind, Duration::from_secs(10));
        report.status.clone()
    }
}

impl Engine {
    /// Starts the follower, which runs until the process ends.
    pub fn follow_changes(self: &Arc<Self>) {
        self.progress.report.lock().is_followed = true;
        self.progress.request();
        let engine = self.clone();
        std::thread::spawn(move || Follower::new(engine).run());
    }
}

struct Covered {
    footprint: Arc<Footprint>,
    cover: Cover,
    is_outdated: bool,
}

struct Follower {
    engine: Arc<Engine>,
    /// `Err` says why events are not to be had. `None` until they are first needed.
    watcher: Option<Result<Watcher, String>>,
    switches: Cover,
    owners: Cover,
    sources: HashMap<Arc<Source>, Covered>,
    /// When to poll next, and what.
    poll: Option<(Instant, Vec<Arc<Source>>)>,
    /// The folders of the latest changes, and when the last came.
    recent: (HashSet<PathBuf>, Instant),
}

impl Follower {
    fn new(engine: Arc<Engine>) -> Self {
        let (switches, owners, recent) =
            (Cover::default(), Cover::default(), (HashSet::new(), Instant::now()));
        Self { engine, watcher: None, switches, owners, sources: HashMap::new(), poll: None, recent }
    }

    fn run(mut self) {
        std::thread::sleep(HEAD_START);
        loop {
            let mut dirt = self.next_dirt(self.poll.as_ref().map(|(due, _)| *due));
            self.outlast_storm(&mut dirt);
            if dirt.overflowed {
                // Lost events may have told of replaced folders, so every watch is set anew.
                self.stop_watching();
            }
            let needs_watches = self.apply(&dirt) || dirt.nudged || dirt.overflowed;
            if let Some((due, sources)) = self.poll.as_mut().filter(|(due, _)| *due <= Instant::now()) {
                self.engine.core.lock().refresh_all(Recheck::Sources);
                self.engine.rescan(&sources.iter().map(Rescan::whole).collect::<Vec<_>>());
                *due = Instant::now() + POLL_INTERVAL;
            }
            if needs_watches {
                self.update_watches();
            }
        }
    }

    /// Parents are watched too, so most of what happens around the sources is none of our business.
    fn next_dirt(&self, deadline: Option<Instant>) -> Dirt {
        loop {
            let mut dirt = self.engine.progress.inbox.take(deadline);
            dirt.touched.retain(|path| self.concerns_us(path));
            dirt.replaced.retain(|path| dirt.touched.contains(path));
            if !dirt.is_empty() || deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return dirt;
            }
        }
    }

    fn concerns_us(&self, path: &Path) -> bool {
        self.switches.leads_through(path)
            || self.owners.leads_through(path)
            || self.sources.values().any(|covered| covered.cover.concerns(path))
    }

    /// A lone change is acted on at once. In a storm, changes gather until it lets up.
    fn outlast_storm(&mut self, dirt: &mut Dirt) {
        if dirt.touched.is_empty() {
            return;
        }
        let started = Instant::now();
        if started - self.recent.1 > STORM_WINDOW {
            self.recent.0.clear();
        }
        let folder =
            |path: &PathBuf| if path.extension().is_some() { path.with_file_name("") } else { path.clone() };
        self.recent.0.extend(dirt.touched.iter().take(STORM_FOLDERS * 8).map(folder));
        while self.recent.0.len() > STORM_FOLDERS && started.elapsed() < STORM_PATIENCE {
            let lull =
                Duration::from_millis((10 + self.recent.0.len().max(dirt.touched.len()) as u64).min(100));
            let more = self.next_dirt(Some(Instant::now() + lull));
            if more.is_empty() {
                break;
            }
            dirt.absorb(more);
        }
        if self.recent.0.len() > STORM_FOLDERS * 64 {
            self.recent.0.clear();
        }
        self.recent.1 = Instant::now();
    }

    /// Refreshes what `dirt` concerns. Returns whether watches must be set anew.
    fn apply(&mut self, dirt: &Dirt) -> bool {
        let touches = |cover: &Cover| dirt.touched.iter().any(|path| cover.leads_through(path));
        let replaces = |cover: &Cover| dirt.replaced.iter().any(|path| cover.leads_through(path));
        if touches(&self.owners) {
            self.await_saved_manifests(dirt);
            self.engine.core.lock().refresh_all(Recheck::Sources);
        } else if touches(&self.switches) {
            self.engine.core.lock().refresh_all(Recheck::Switches);
        }
        let mut needs_watches = replaces(&self.owners) || replaces(&self.switches);

        let mut rescans = Vec::new();
        for (source, covered) in &mut self.sources {
            let touched: Vec<_> =
                dirt.touched.iter().filter(|path| covered.cover.concerns(path)).cloned().collect();
            if !touched.is_empty() {
                covered.is_outdated |= replaces(&covered.cover);
                needs_watches |= covered.is_outdated;
                let is_local =
                    !covered.is_outdated && !touched.iter().any(|path| covered.cover.leads_through(path));
                rescans.push(Rescan { source: source.clone(), touched: is_local.then_some(touched) });
            }
        }
        self.engine.rescan(&rescans);
        if let Some(Ok(watcher)) = &mut self.watcher {
            dirt.replaced.iter().for_each(|path| watcher.forget(path));
            needs_watches |= watcher.has_forgotten();
        }
        needs_watches
    }

    /// A manifest caught in the middle of a save would take all its skills away for a moment.
    fn await_saved_manifests(&self, dirt: &Dirt) {
        let is_manifest = |path: &&PathBuf| {
            self.owners.leads_through(path) && path.extension().is_some_and(|it| it == "json")
        };
        let manifests: Vec<_> = dirt.touched.iter().filter(is_manifest).collect();
        disk::settle(
            || manifests.iter().all(|it| it.metadata().is_ok_and(|file| file.len() > 0)),
            |saved| !saved,
        );
    }

    fn stop_watching(&mut self) {
        self.watcher.take_if(|watcher| watcher.is_ok());
        (self.switches, self.owners) = Default::default();
        self.sources.clear();
    }

    fn update_watches(&mut self) {
        let progress = self.engine.progress.clone();
        let (serving, plan) = {
            let core = self.engine.core.lock();
            (progress.report.lock().requested, core.watch_plan())
        };
        let watched = match plan.mode {
            WatchMode::Events => self.watch(&plan),
            WatchMode::Poll => Err("skills.watch is \"poll\"".to_owned()),
        };
        let (status, polled) = match watched {
            Ok(watches) => {
                let (roots, polled_roots) = (plan.watched_roots, plan.polled_roots);
                (
                    WatchStatus { mode: WatchMode::Events, roots, watches, polled_roots, detail: None },
                    plan.polled,
                )
            }
            Err(cause) => {
                self.stop_watching();
                let polled_roots = plan.watched_roots + plan.polled_roots;
                let status = WatchStatus {
                    mode: WatchMode::Poll,
                    roots: 0,
                    watches: 0,
                    polled_roots,
                    detail: Some(cause),
                };
                (status, plan.watched.into_keys().chain(plan.polled).collect())
            }
        };
        let due = self.poll.take().map_or_else(|| Instant::now() + POLL_INTERVAL, |(due, _)| due);
        self.poll = (!polled.is_empty()).then_some((due, polled));

        let mut report = progress.report.lock();
        (report.served, report.status) = (serving, status);
        progress.reported.notify_all();
    }

    /// Watches first and looks afterwards, so that no change falls in between. Returns the count.
    fn watch(&mut self, plan: &WatchPlan) -> Result<usize, String> {
        let inbox = &self.engine.progress.inbox;
        let watcher = self
            .watcher
            .get_or_insert_with(|| Watcher::new(inbox.clone()))
            .as_mut()
            .map_err(|it| it.clone())?;

        let renew = |cover: &mut Cover, paths: &[PathBuf]| {
            let before = std::mem::replace(cover, Cover::of(paths));
            before != *cover
        };
        let mut controls_moved =
            renew(&mut self.switches, &plan.switches) | renew(&mut self.owners, &plan.owners);
        let mut moved = HashSet::new();
        let known = self.sources.len();
        self.sources.retain(|source, _| plan.watched.contains_key(source));
        let released = self.sources.len() < known;
        for (source, footprint) in &plan.watched {
            let blank = || Covered { footprint: Arc::default(), cover: Cover::default(), is_outdated: true };
            let covered = self.sources.entry(source.clone()).or_insert_with(blank);
            let is_new_footprint = !Arc::ptr_eq(&covered.footprint, footprint);
            if std::mem::take(&mut covered.is_outdated) || is_new_footprint {
                covered.footprint = footprint.clone();
                if renew(&mut covered.cover, &footprint.paths) || is_new_footprint {
                    moved.insert(source);
                }
            }
        }
        if !(controls_moved || released || !moved.is_empty() || watcher.has_forgotten()) {
            return Ok(watcher.count());
        }

        let control_parents = || self.switches.parents.iter().chain(&self.owners.parents);
        let parents = control_parents().chain(self.sources.values().flat_map(|it| &it.cover.parents));
        let new =
            match watcher.watch_only(parents, self.sources.values().flat_map(|it| &it.footprint.folders)) {
                Ok(new) => new,
                Err(cause) => {
                    tracing::warn!("polling every 2 s, because file watching failed: {cause}");
                    self.watcher = Some(Err(cause.clone()));
                    return Err(cause);
                }
            };
        let count = watcher.count();
        controls_moved |= control_parents().any(|folder| new.contains(folder));
        let mut rescans = Vec::new();
        for (source, covered) in &mut self.sources {
            let mut folders = covered.cover.parents.iter().chain(&covered.footprint.folders);
            if moved.contains(source) || (!new.is_empty() && folders.any(|folder| new.contains(folder))) {
                covered.is_outdated = true;
                rescans.push(Rescan::whole(source));
            }
        }
        if controls_moved {
            self.engine.core.lock().refresh_all(Recheck::Sources);
        }
        self.engine.rescan(&rescans);
        // A folder made just before its parent was watched calls for one more look.
        if controls_moved || !rescans.is_empty() {
            self.engine.progress.request();
        }
        Ok(count)
    }
}
