//! The process's one set of operating system watches.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::inbox::{Inbox, PendingEvents};
use super::layout::Depth;
use crate::disk::fault;

/// The folders that the operating system watches for this process.
pub struct OsWatches {
    backend: RecommendedWatcher,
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
        // Without the mask, skillcar's own reads would raise events.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let backend = RecommendedWatcher::new(move |event| inbox.receive(event), config);
        Ok(Self {
            backend: backend.map_err(|error| error.to_string())?,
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
                // The system has often dropped it already.
                let _ = self.backend.unwatch(&folder);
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
        let mut operations: Vec<_> = unwanted.map(|(folder, _)| PathOp::unwatch(folder.as_ref())).collect();
        // Parents go first, so that a folder that is replaced meanwhile is reported by its parent.
        let mut in_order: Vec<_> = wanted.iter().collect();
        in_order.sort_unstable_by_key(|(folder, _)| folder.as_os_str().len());
        operations.extend(in_order.into_iter().map(|(folder, depth)| match depth {
            Depth::Tree => PathOp::watch_recursive(folder.as_ref()),
            Depth::Entries => PathOp::watch_non_recursive(folder.as_ref()),
        }));

        (self.missed, self.has_forgotten) = (BTreeSet::new(), false);
        while let Err(failure) = self.backend.update_paths(operations) {
            match (failure.source.kind, failure.origin) {
                (ErrorKind::MaxFilesWatch, _) => {
                    return Err("the system's limit on file watches is reached".into());
                }
                (kind, None) => return Err(notify::Error::new(kind).to_string()),
                (_, Some(operation)) => {
                    self.missed.extend(wanted.remove_entry(operation.as_path()).map(|(it, _)| it))
                }
            }
            operations = failure.remaining;
        }
        self.watched.extend(wanted.clone());
        Ok(NewWatches { has_trees: wanted.values().any(|depth| *depth == Depth::Tree), watches: wanted })
    }
}

/// The range of paths that sort at or after `path`. Those below it come first.
fn from(path: &Path) -> (Bound<&Path>, Bound<&Path>) {
    (Bound::Included(path), Bound::Unbounded)
}
