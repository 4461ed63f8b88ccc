//! Keeps the watches that a plan calls for, and says what their events mean.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::ancestors::WatchedAncestors;
use super::inbox::{Inbox, PendingEvents};
use super::layout::{Wanted, layout};
use super::os_watches::OsWatches;
use super::plan::{Changes, WatchPlan};
use super::platform::Platform;
use crate::discovery::{Rescan, Source, WatchTargets};
use crate::disk::{self, Watchdog};
use crate::settings::WatchMode;

/// What is watched for one source.
#[derive(Default)]
struct WatchedSource {
    targets: Arc<WatchTargets>,
    ancestors: WatchedAncestors,
    /// Whether `ancestors` may no longer match the disk.
    is_outdated: bool,
}

/// Why the system gives no events.
struct Failure {
    cause: String,
    /// Each try may use up the system's watches, so the next waits for fewer sources than this.
    sources: usize,
}

/// Everything that is watched, and for whom.
pub(super) struct Watches {
    platform: Platform,
    inbox: Arc<Inbox>,
    watchdog: Watchdog,
    os_watches: Option<OsWatches>,
    failure: Option<Failure>,
    config_files: WatchedAncestors,
    owners: WatchedAncestors,
    sources: HashMap<Arc<Source>, WatchedSource>,
    are_outdated: bool,
    /// Whether some folders that matter have no watch.
    have_gaps: bool,
}

impl Watches {
    pub fn new(inbox: Arc<Inbox>, watchdog: Watchdog) -> Self {
        Self {
            platform: Platform::current(),
            inbox,
            watchdog,
            os_watches: None,
            failure: None,
            config_files: WatchedAncestors::default(),
            owners: WatchedAncestors::default(),
            sources: HashMap::new(),
            are_outdated: false,
            have_gaps: false,
        }
    }

    pub fn count(&self) -> usize {
        self.os_watches.as_ref().map_or(0, OsWatches::count)
    }

    /// Whether [`Self::apply`] has something to do even if the plan is the same.
    pub fn are_outdated(&self) -> bool {
        self.are_outdated || self.os_watches.as_ref().is_some_and(OsWatches::has_forgotten)
    }

    /// Whether [`Self::look_into_gaps`] must be called from time to time.
    pub fn have_gaps(&self) -> bool {
        self.have_gaps
    }

    /// Makes the next [`Self::apply`] look whether a folder has come or gone where no watch sees it.
    pub fn look_into_gaps(&mut self) {
        self.are_outdated |= self.have_gaps;
        for watched in self.sources.values_mut().filter(|_| self.have_gaps) {
            watched.is_outdated |= watched.ancestors.parents.iter().any(|it| self.platform.is_fixed(it));
        }
    }

    /// Waits for events that concern the plan. Parent folders are watched too, and most of theirs do not.
    pub fn next_events(&self, deadline: Option<Instant>) -> PendingEvents {
        loop {
            let mut events = self.inbox.take(deadline);
            events.touched.retain(|path| self.concern(path));
            events.replaced.retain(|path| events.touched.contains(path));
            if !events.is_empty() || deadline.is_some_and(|deadline| deadline <= Instant::now()) {
                return events;
            }
        }
    }

    fn concern(&self, path: &Path) -> bool {
        self.config_files.lead_through(path)
            || self.owners.lead_through(path)
            || self.sources.values().any(|watched| watched.ancestors.concern(path))
    }

    /// Says what `events` mean, and marks the watches that they have made outdated.
    pub fn take_in(&mut self, events: &PendingEvents) -> Changes {
        if events.overflowed {
            // Lost events may have told of replaced folders. Setting the watches anew looks at everything.
            self.stop();
            self.are_outdated = true;
            return Changes::default();
        }
        let is_replaced = |ancestors: &WatchedAncestors| ancestors.lead_through_any(&events.replaced);
        self.are_outdated |= is_replaced(&self.owners) || is_replaced(&self.config_files);
        let mut rescans = Vec::new();
        for (source, WatchedSource { ancestors, is_outdated, .. }) in &mut self.sources {
            let touched: Vec<_> =
                events.touched.iter().filter(|path| ancestors.concern(path)).cloned().collect();
            if !touched.is_empty() {
                let is_local = !ancestors.lead_through_any(&touched);
                rescans.push(Rescan { source: source.clone(), touched: is_local.then_some(touched) });
                *is_outdated |= is_replaced(ancestors);
                self.are_outdated |= *is_outdated;
            }
        }
        self.os_watches.iter_mut().for_each(|os_watches| os_watches.note(events));
        self.await_saved_manifests(events);
        Changes {
            config_files: self.config_files.lead_through_any(&events.touched),
            owners: self.owners.lead_through_any(&events.touched),
            rescans,
        }
    }

    /// A manifest that is caught in the middle of a save would take all its skills away for a moment.
    fn await_saved_manifests(&self, events: &PendingEvents) {
        let is_manifest = |path: &&PathBuf| {
            self.owners.lead_through(path) && path.extension().is_some_and(|it| it == "json")
        };
        let manifests: Vec<_> = events.touched.iter().filter(is_manifest).collect();
        disk::retry_while_saving(
            || manifests.iter().all(|it| it.metadata().is_ok_and(|file| file.len() > 0)),
            |saved| !saved,
        );
    }

    /// Watches what `plan` asks for. The result covers whatever changed before its watch was in place.
    /// The error says why everything must be polled.
    pub fn apply(&mut self, plan: &WatchPlan) -> Result<Changes, String> {
        self.are_outdated = false;
        self.failure.take_if(|failure| plan.watched.len() < failure.sources);
        let applied = match (plan.mode, &self.failure) {
            (WatchMode::Poll, _) => Err("skills.watch is \"poll\"".to_owned()),
            (WatchMode::Events, Some(failure)) => Err(failure.cause.clone()),
            (WatchMode::Events, None) => self.watch(plan).inspect_err(|cause| {
                tracing::warn!("polling every 2 s, because file watching failed: {cause}");
                self.failure = Some(Failure { cause: cause.clone(), sources: plan.watched.len() });
            }),
        };
        applied.inspect_err(|_| self.stop())
    }

    fn stop(&mut self) {
        *self = Self { failure: self.failure.take(), ..Self::new(self.inbox.clone(), self.watchdog.clone()) };
    }

    fn watch(&mut self, plan: &WatchPlan) -> Result<Changes, String> {
        let owners = WatchedAncestors::of_those_that_answer(&plan.owners, &self.watchdog)
            .with_entries_of(&plan.plugin_folders);
        let owners_moved =
            self.config_files.update(WatchedAncestors::of(&plan.config_files)) | self.owners.update(owners);
        let released = self.sources.extract_if(|source, _| !plan.watched.contains_key(source)).count();
        let moved = self.update_sources(plan);
        let os_watches = match &mut self.os_watches {
            Some(os_watches) => os_watches,
            none => none.insert(OsWatches::new(self.inbox.clone())?),
        };
        if !owners_moved && released == 0 && moved.is_empty() && !os_watches.has_forgotten() {
            return Ok(Changes::default());
        }

        let ancestors =
            || self.sources.values().map(|it| &it.ancestors).chain([&self.config_files, &self.owners]);
        let wanted = Wanted {
            contents: self.sources.values().flat_map(|it| &it.targets.folders).collect(),
            parents: ancestors().flat_map(|it| &it.parents).collect(),
            ends: ancestors().flat_map(|it| &it.ends).collect(),
        };
        let layout = layout(&self.platform, &wanted)?;
        self.have_gaps = layout.has_gaps;
        let new = os_watches.watch_only(layout.watches)?;

        let owners =
            owners_moved || self.config_files.folders().chain(self.owners.folders()).any(|it| new.see(it));
        let mut changes = Changes { owners, ..Changes::default() };
        for (source, watched) in &mut self.sources {
            let contents = watched.targets.folders.iter().map(AsRef::as_ref);
            if moved.contains(source) || watched.ancestors.folders().chain(contents).any(|it| new.see(it)) {
                watched.is_outdated = true;
                changes.rescans.push(Rescan::whole(source));
            }
        }
        // A folder that was made just before its parent was watched calls for one more look.
        self.are_outdated = !changes.is_empty();
        Ok(changes)
    }

    /// Returns the sources whose targets or ancestors are not what they were.
    fn update_sources<'a>(&mut self, plan: &'a WatchPlan) -> HashSet<&'a Arc<Source>> {
        let mut moved = HashSet::new();
        for (source, targets) in &plan.watched {
            let watched = self.sources.entry(source.clone()).or_default();
            let has_new_targets = !Arc::ptr_eq(&watched.targets, targets);
            if std::mem::take(&mut watched.is_outdated) || has_new_targets {
                watched.targets = targets.clone();
                if watched.ancestors.update(WatchedAncestors::of(&targets.paths)) || has_new_targets {
                    moved.insert(source);
                }
            }
        }
        moved
    }
}
