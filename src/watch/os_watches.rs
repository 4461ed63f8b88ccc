//! The process's one set of operating system watches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::inbox::{Inbox, PendingEvents};
#[cfg(target_os = "linux")]
use super::inotify::Backend;
use super::layout::Depth;
#[cfg(not(target_os = "linux"))]
use super::notifier::Backend;
use crate::disk::fault;

/// The folders that the operating system watches for this process.
pub struct OsWatches {
    backend: Backend,
    watched: BTreeMap<Arc<Path>, Depth>,
    /// The folders that are wanted, but were gone or unreadable when their turn came.
    missed: BTreeSet<Arc<Path>>,
    has_forgotten: bool,
}

/// The watches that one call has added.
pub struct NewWatches {
    watches: HashMap<Arc<Path>, Depth>,
    has_trees: bool,
}

impl NewWatches {
    /// Whether one of them sees `folder`, whose earlier changes may then have gone unseen.
    pub fn see(&self, folder: &Path) -> bool {
        let is_tree = |above: &Path| self.watches.get(above) == Some(&Depth::Tree);
        self.watches.contains_key(folder) || (self.has_trees && folder.ancestors().any(is_tree))
    }
}

impl OsWatches {
    /// The error says why the system gives no events.
    pub fn new(inbox: Arc<Inbox>) -> Result<Self, String> {
        Ok(Self {
            backend: Backend::new(inbox)?,
            watched: BTreeMap::new(),
            missed: BTreeSet::new(),
            has_forgotten: false,
        })
    }

    pub fn count(&self) -> usize {
        self.watched.len()
    }

    /// Whether [`Self::watch_only`] should be asked again, even for the same folders.
    pub fn has_forgotten(&self) -> bool {
        self.has_forgotten
    }

    /// Drops the watches at and below each replaced path, because a watch follows its folder and not its path.
    pub fn note(&mut self, events: &PendingEvents) {
        for replaced in &events.replaced {
            let below = self.watched.range::<Path, _>(from(replaced)).map(|(folder, _)| folder);
            let gone: Vec<_> = below.take_while(|folder| folder.starts_with(replaced)).cloned().collect();
            for folder in gone {
                self.watched.remove(&folder);
                self.backend.unwatch(&folder);
                self.has_forgotten = true;
            }
        }
        let may_be_back = |path: &Path| {
            self.missed.range::<Path, _>(from(path)).next().is_some_and(|it| it.starts_with(path))
        };
        self.has_forgotten |= events.touched.iter().any(|path| may_be_back(path));
    }

    /// Sets exactly the `wanted` watches.
    pub fn watch_only(&mut self, mut wanted: HashMap<Arc<Path>, Depth>) -> Result<NewWatches, String> {
        fault::point("watch").map_err(|error| error.to_string())?;
        let unwanted = self.watched.extract_if(.., |folder, depth| {
            let is_kept = wanted.get(folder) == Some(depth);
            if is_kept {
                wanted.remove(folder);
            }
            !is_kept
        });
        let unwanted: Vec<_> = unwanted.map(|(folder, _)| folder).collect();
        // Parents go first, so that a folder that is replaced meanwhile is reported by its parent.
        let mut in_order: Vec<_> = wanted.iter().collect();
        in_order.sort_unstable_by_key(|(folder, _)| folder.as_os_str().len());
        let missed = self.backend.update(&unwanted, &in_order)?;
        self.missed = missed.into_iter().filter(|folder| wanted.remove(folder).is_some()).collect();
        self.has_forgotten = false;
        self.watched.extend(wanted.iter().map(|(folder, depth)| (folder.clone(), *depth)));
        Ok(NewWatches { has_trees: wanted.values().any(|depth| *depth == Depth::Tree), watches: wanted })
    }
}

/// The range of paths that sort at or after `path`. Those below it come first.
fn from(path: &Path) -> (Bound<&Path>, Bound<&Path>) {
    (Bound::Included(path), Bound::Unbounded)
}
