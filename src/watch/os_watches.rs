//! The process's one set of operating system watches.

use std::collections::{BTreeSet, HashSet};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::inbox::{Inbox, PendingEvents};
use crate::disk::fault;

/// macOS and Windows watch a whole tree for the price of one folder, and macOS caps the folders.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

/// The folders that the operating system watches for this process.
pub struct OsWatches {
    backend: RecommendedWatcher,
    watched: BTreeSet<Arc<Path>>,
    /// The folders that are wanted, but were gone or unreadable when their turn came.
    missed: BTreeSet<Arc<Path>>,
    has_forgotten: bool,
}

impl OsWatches {
    /// The error says why the system gives no events.
    pub fn new(inbox: Arc<Inbox>) -> Result<Self, String> {
        // Without the mask, skillcar's own reads would raise events.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let backend = RecommendedWatcher::new(move |event| inbox.receive(event), config);
        Ok(Self {
            backend: backend.map_err(|error| error.to_string())?,
            watched: BTreeSet::new(),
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

    /// Drops the watches at and below each replaced path: a watch follows its folder, not its path.
    pub fn note(&mut self, events: &PendingEvents) {
        for replaced in &events.replaced {
            let gone: Vec<_> = at_or_below(&self.watched, replaced).cloned().collect();
            for folder in gone {
                self.watched.remove(&folder);
                // The system has often dropped it already.
                let _ = self.backend.unwatch(&folder);
                self.has_forgotten = true;
            }
        }
        self.has_forgotten |=
            events.touched.iter().any(|path| at_or_below(&self.missed, path).next().is_some());
    }

    /// Watches exactly the entries of `parents` and of `folders`, and returns those that are new.
    pub fn watch_only<'a>(
        &mut self,
        parents: impl Iterator<Item = &'a Arc<Path>>,
        folders: impl Iterator<Item = &'a Arc<Path>>,
    ) -> Result<HashSet<Arc<Path>>, String> {
        fault::point("watch").map_err(|error| error.to_string())?;
        let mut new: HashSet<_> = folders.cloned().collect();
        let mut trees = HashSet::new();
        if WATCHES_TREES {
            trees.clone_from(&new);
            new.extend(parents.cloned());
            new.retain(|folder| !folder.ancestors().skip(1).any(|above| trees.contains(above)));
        } else {
            // A folder hears nothing when one far above it is moved.
            let above: HashSet<_> = parents.flat_map(|parent| parent.ancestors()).collect();
            new.extend(above.into_iter().map(Arc::from));
        }

        let unwanted = self.watched.extract_if(.., |folder| !new.remove(folder));
        let mut operations: Vec<_> = unwanted.map(|folder| PathOp::unwatch(folder.as_ref())).collect();
        // From the top down, so that a folder replaced meanwhile is reported by its parent.
        let mut in_order: Vec<_> = new.iter().collect();
        in_order.sort_unstable_by_key(|folder| folder.as_os_str().len());
        operations.extend(in_order.into_iter().map(|folder| match trees.contains(folder) {
            true => PathOp::watch_recursive(folder.as_ref()),
            false => PathOp::watch_non_recursive(folder.as_ref()),
        }));

        (self.missed, self.has_forgotten) = (BTreeSet::new(), false);
        while let Err(failure) = self.backend.update_paths(operations) {
            match (failure.source.kind, failure.origin) {
                (ErrorKind::MaxFilesWatch, _) => {
                    return Err("the system's limit on file watches is reached".into());
                }
                (kind, None) => return Err(notify::Error::new(kind).to_string()),
                (_, Some(operation)) => self.missed.extend(new.take(operation.as_path())),
            }
            operations = failure.remaining;
        }
        self.watched.extend(new.iter().cloned());
        Ok(new)
    }
}

fn at_or_below<'a>(folders: &'a BTreeSet<Arc<Path>>, top: &'a Path) -> impl Iterator<Item = &'a Arc<Path>> {
    let from_top = folders.range::<Path, _>((Bound::Included(top), Bound::Unbounded));
    from_top.take_while(move |folder| folder.starts_with(top))
}
