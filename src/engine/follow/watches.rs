//! Keeps the watches that a plan calls for, and says what work their events mean.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use crate::discovery::{Source, WatchTargets};
use crate::disk;
use crate::engine::Recheck;
use crate::engine::surveys::Rescan;
use crate::engine::watch_plan::WatchPlan;
use crate::settings::WatchMode;
use crate::watch::{Cover, Dirt, Inbox, Watcher};

/// What must be read again.
#[derive(Default)]
pub(super) struct Work {
    pub recheck: Option<Recheck>,
    pub rescans: Vec<Rescan>,
}

#[derive(Default)]
struct Covered {
    footprint: Arc<WatchTargets>,
    cover: Cover,
    /// The cover may no longer match the disk.
    is_outdated: bool,
}

impl Covered {
    fn folders(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.cover.parents.iter().chain(&self.footprint.folders)
    }
}

/// Why events are not to be had.
struct Failure {
    cause: String,
    /// Each try may use up the system's watches, so the next waits for fewer sources than these.
    sources: usize,
}

#[derive(Default)]
pub(super) struct Watches {
    inbox: Arc<Inbox>,
    watcher: Option<Watcher>,
    failure: Option<Failure>,
    switches: Cover,
    owners: Cover,
    sources: HashMap<Arc<Source>, Covered>,
    are_outdated: bool,
}

impl Watches {
    pub fn new(inbox: Arc<Inbox>) -> Self {
        Self { inbox, ..Self::default() }
    }

    pub fn count(&self) -> usize {
        self.watcher.as_ref().map_or(0, Watcher::count)
    }

    /// Whether [`Self::keep`] has something to do even if the plan is the same.
    pub fn are_outdated(&self) -> bool {
        self.are_outdated || self.watcher.as_ref().is_some_and(Watcher::has_forgotten)
    }

    /// Waits for dirt that concerns the plan: parents are watched too, and most of theirs does not.
    pub fn next_dirt(&self, deadline: Option<Instant>) -> Dirt {
        loop {
            let mut dirt = self.inbox.take(deadline);
            dirt.touched.retain(|path| self.concern(path));
            dirt.replaced.retain(|path| dirt.touched.contains(path));
            if !dirt.is_empty() || deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return dirt;
            }
        }
    }

    fn concern(&self, path: &Path) -> bool {
        self.switches.leads_through(path)
            || self.owners.leads_through(path)
            || self.sources.values().any(|covered| covered.cover.concerns(path))
    }

    pub fn work_for(&self, dirt: &Dirt) -> Work {
        if dirt.overflowed {
            // Setting the watches anew looks at everything.
            return Work::default();
        }
        let recheck = if self.owners.leads_through_any(&dirt.touched) {
            self.await_saved_manifests(dirt);
            Some(Recheck::Sources)
        } else {
            self.switches.leads_through_any(&dirt.touched).then_some(Recheck::Switches)
        };
        let rescans = self.sources.iter().filter_map(|(source, Covered { cover, .. })| {
            let touched: Vec<_> = dirt.touched.iter().filter(|path| cover.concerns(path)).cloned().collect();
            let is_local = !cover.leads_through_any(&touched);
            (!touched.is_empty())
                .then(|| Rescan { source: source.clone(), touched: is_local.then_some(touched) })
        });
        Work { recheck, rescans: rescans.collect() }
    }

    /// A manifest caught in the middle of a save would take all its skills away for a moment.
    fn await_saved_manifests(&self, dirt: &Dirt) {
        let is_manifest = |path: &&PathBuf| {
            self.owners.leads_through(path) && path.extension().is_some_and(|it| it == "json")
        };
        let manifests: Vec<_> = dirt.touched.iter().filter(is_manifest).collect();
        disk::retry_while_saving(
            || manifests.iter().all(|it| it.metadata().is_ok_and(|file| file.len() > 0)),
            |saved| !saved,
        );
    }

    /// Marks the covers and watches that `dirt` has made outdated.
    pub fn note(&mut self, dirt: &Dirt) {
        if dirt.overflowed {
            // Lost events may have told of replaced folders.
            self.stop();
            self.are_outdated = true;
        }
        let is_replaced = |cover: &Cover| cover.leads_through_any(&dirt.replaced);
        self.are_outdated |= is_replaced(&self.owners) || is_replaced(&self.switches);
        for covered in self.sources.values_mut().filter(|covered| is_replaced(&covered.cover)) {
            (covered.is_outdated, self.are_outdated) = (true, true);
        }
        if let Some(watcher) = &mut self.watcher {
            watcher.note(dirt);
        }
    }

    /// Watches what `plan` asks for. The work covers whatever changed before its watch was in place.
    /// The error says why everything must be polled.
    pub fn keep(&mut self, plan: &WatchPlan) -> Result<Work, String> {
        self.are_outdated = false;
        self.failure.take_if(|failure| plan.watched.len() < failure.sources);
        let kept = match (plan.mode, &self.failure) {
            (WatchMode::Poll, _) => Err("skills.watch is \"poll\"".to_owned()),
            (WatchMode::Events, Some(failure)) => Err(failure.cause.clone()),
            (WatchMode::Events, None) => self.watch(plan).inspect_err(|cause| {
                tracing::warn!("polling every 2 s, because file watching failed: {cause}");
                self.failure = Some(Failure { cause: cause.clone(), sources: plan.watched.len() });
            }),
        };
        kept.inspect_err(|_| self.stop())
    }

    fn stop(&mut self) {
        *self = Self { failure: self.failure.take(), ..Self::new(self.inbox.clone()) };
    }

    fn watch(&mut self, plan: &WatchPlan) -> Result<Work, String> {
        let controls_moved = self.switches.renew(&plan.switches) | self.owners.renew(&plan.owners);
        let released = self.sources.extract_if(|source, _| !plan.watched.contains_key(source)).count();
        let moved = self.renew_sources(plan);
        let watcher = match &mut self.watcher {
            Some(watcher) => watcher,
            none => none.insert(Watcher::new(self.inbox.clone())?),
        };
        if !controls_moved && released == 0 && moved.is_empty() && !watcher.has_forgotten() {
            return Ok(Work::default());
        }

        let control_parents = || self.switches.parents.iter().chain(&self.owners.parents);
        let new = watcher.watch_only(
            control_parents().chain(self.sources.values().flat_map(|it| &it.cover.parents)),
            self.sources.values().flat_map(|it| &it.footprint.folders),
        )?;
        let is_new = |folder| new.contains(folder);
        let recheck = (controls_moved || control_parents().any(is_new)).then_some(Recheck::Sources);
        let mut rescans = Vec::new();
        for (source, covered) in &mut self.sources {
            if moved.contains(source) || (!new.is_empty() && covered.folders().any(|it| new.contains(it))) {
                covered.is_outdated = true;
                rescans.push(Rescan::whole(source));
            }
        }
        // A folder made just before its parent was watched calls for one more look.
        self.are_outdated = recheck.is_some() || !rescans.is_empty();
        Ok(Work { recheck, rescans })
    }

    /// Returns the sources whose footprint or cover is not what it was.
    fn renew_sources<'a>(&mut self, plan: &'a WatchPlan) -> HashSet<&'a Arc<Source>> {
        let mut moved = HashSet::new();
        for (source, footprint) in &plan.watched {
            let covered = self.sources.entry(source.clone()).or_default();
            let is_new_footprint = !Arc::ptr_eq(&covered.footprint, footprint);
            if std::mem::take(&mut covered.is_outdated) || is_new_footprint {
                covered.footprint = footprint.clone();
                if covered.cover.renew(&footprint.paths) || is_new_footprint {
                    moved.insert(source);
                }
            }
        }
        moved
    }
}
