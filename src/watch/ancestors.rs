//! The folders to watch so that no change to some paths is missed, wherever their links lead and
//! whether or not they exist yet.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::{self, Job, Watchdog};

/// The folders at and above some paths, as the disk was when they were worked out.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct WatchedAncestors {
    /// The real paths whose change matters: each link on the way to one of the paths, and each end.
    /// They are in the form of [`comparable`].
    targets: BTreeSet<PathBuf>,
    /// The folders in which every entry counts as a target.
    listed: BTreeSet<PathBuf>,
    /// Those targets that are folders.
    pub ends: BTreeSet<Arc<Path>>,
    /// The nearest existing folder above each other target.
    pub parents: BTreeSet<Arc<Path>>,
}

impl WatchedAncestors {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let targets: BTreeSet<_> = paths.into_iter().flat_map(|path| disk::symlink_chain(path)).collect();
        let (ends, others): (Vec<_>, Vec<_>) =
            targets.iter().partition(|target| target.symlink_metadata().is_ok_and(|it| it.is_dir()));
        let above: BTreeSet<_> = others.into_iter().filter_map(|target| target.parent()).collect();
        let existing = above.into_iter().filter_map(|parent| parent.ancestors().find(|it| it.is_dir()));
        Self {
            listed: BTreeSet::new(),
            ends: ends.into_iter().map(|end| as_stored(end)).collect(),
            parents: existing.map(as_stored).collect(),
            targets: targets.iter().map(|target| comparable(target).into_owned()).collect(),
        }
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
            all.ends.extend(one.ends);
            all.parents.extend(one.parents);
        }
        all
    }

    /// Adds every entry, present or to come, of the real `folders`.
    pub fn with_entries_of(mut self, folders: &BTreeSet<PathBuf>) -> Self {
        self.parents.extend(folders.iter().filter(|it| it.is_dir()).map(|it| as_stored(it)));
        Self { listed: folders.iter().map(|folder| comparable(folder).into_owned()).collect(), ..self }
    }

    /// Takes the value `now`, and returns whether that is another.
    pub fn update(&mut self, now: Self) -> bool {
        std::mem::replace(self, now) != *self
    }

    /// The folders in which a change to a target shows.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.parents
            .iter()
            .map(AsRef::as_ref)
            .chain(self.ends.iter().flat_map(|end| end.parent().or(Some(end))))
    }

    /// Whether `path` is a target or lies above one. If it is replaced, these folders are outdated.
    pub fn lead_through(&self, path: &Path) -> bool {
        let path = &*comparable(path);
        let mut from_path = self.targets.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_path.next().is_some_and(|target| target.starts_with(path))
            || path.parent().is_some_and(|folder| self.listed.contains(folder))
    }

    pub fn lead_through_any<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> bool {
        paths.into_iter().any(|path| self.lead_through(path))
    }

    /// Whether `path` lies at, above or below a target.
    pub fn concern(&self, path: &Path) -> bool {
        self.lead_through(path) || comparable(path).ancestors().any(|it| self.targets.contains(it))
    }
}

/// A folder in the letter case that it has on disk, so that one folder never gets two watches.
fn as_stored(folder: &Path) -> Arc<Path> {
    let real = disk::IGNORES_CASE.then(|| disk::real_path(folder).ok()).flatten();
    real.as_deref().unwrap_or(folder).into()
}

/// The form in which paths are compared. Events have the letter case of the disk, and settings may not.
fn comparable(path: &Path) -> Cow<'_, Path> {
    match path.to_str().filter(|_| disk::IGNORES_CASE) {
        Some(text) => Cow::Owned(text.to_lowercase().into()),
        None => Cow::Borrowed(path),
    }
}
