//! The folders to watch so that no change to some paths is missed, wherever their links lead and
//! whether or not they exist yet.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::{self, Job, Watchdog};

/// The folders above some paths, as the disk was when they were worked out.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct WatchedAncestors {
    /// The real paths whose change matters: each link on the way to one of the paths, and each end.
    targets: BTreeSet<PathBuf>,
    /// The nearest existing folder above each target.
    pub parents: BTreeSet<Arc<Path>>,
}

impl WatchedAncestors {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let targets: BTreeSet<_> = paths.into_iter().flat_map(|path| disk::symlink_chain(path)).collect();
        let above: BTreeSet<_> = targets.iter().filter_map(|target| target.parent()).collect();
        let existing = above.into_iter().filter_map(|parent| parent.ancestors().find(|it| it.is_dir()));
        Self { parents: existing.map(Arc::from).collect(), targets }
    }

    /// Does as [`Self::of`], but leaves out each path that does not answer.
    pub fn of_those_that_answer(paths: &BTreeSet<PathBuf>, watchdog: &Watchdog) -> Self {
        let job = |path: &PathBuf| {
            let owned = path.clone();
            Job::new(path, move || Self::of([&owned]))
        };
        let mut all = Self::default();
        for one in watchdog.run_all(paths.iter().map(job).collect(), 1).into_iter().flatten() {
            all.targets.extend(one.targets);
            all.parents.extend(one.parents);
        }
        all
    }

    /// Takes the value `now`, and returns whether that is another.
    pub fn update(&mut self, now: Self) -> bool {
        std::mem::replace(self, now) != *self
    }

    /// Whether `path` is a target or lies above one. If it is replaced, these folders are outdated.
    pub fn lead_through(&self, path: &Path) -> bool {
        let mut from_path = self.targets.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_path.next().is_some_and(|target| target.starts_with(path))
    }

    pub fn lead_through_any<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> bool {
        paths.into_iter().any(|path| self.lead_through(path))
    }

    /// Whether `path` lies at, above or below a target.
    pub fn concern(&self, path: &Path) -> bool {
        self.lead_through(path) || path.ancestors().any(|above| self.targets.contains(above))
    }
}
