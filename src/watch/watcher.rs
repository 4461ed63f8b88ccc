//! The process's one set of operating system watches.

use std::collections::{BTreeSet, HashSet};
use std::ops::Bound;
use std::path::Path;
use std::sync::Arc;

use notify::{Config, ErrorKind, EventKindMask, PathOp, RecommendedWatcher, Watcher as _};

use super::Inbox;
use crate::disk::fault;

/// macOS and Windows watch a whole tree for the price of one folder, and macOS caps the folders.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

pub struct Watcher {
    backend: RecommendedWatcher,
    watched: BTreeSet<Arc<Path>>,
    has_forgotten: bool,
}

impl Watcher {
    /// The error says why events are not to be had.
    pub fn new(inbox: Arc<Inbox>) -> Result<Self, String> {
        // Without the mask, skillcar's own reads would raise events.
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let backend = RecommendedWatcher::new(move |event| inbox.receive(event), config);
        Ok(Self {
            backend: backend.map_err(|error| error.to_string())?,
            watched: BTreeSet::new(),
            has_forgotten: false,
        })
    }

    pub fn count(&self) -> usize {
        self.watched.len()
    }

    /// Whether a watch was dropped since the last [`Self::watch_only`].
    pub fn has_forgotten(&self) -> bool {
        self.has_forgotten
    }

    /// Drops the watches at and below a replaced path: a watch follows its folder, not its path.
    pub fn forget(&mut self, replaced: &Path) {
        let from_path = self.watched.range::<Path, _>((Bound::Included(replaced), Bound::Unbounded));
        let gone: Vec<_> = from_path.take_while(|folder| folder.starts_with(replaced)).cloned().collect();
        for folder in &gone {
            self.watched.remove(folder);
            // The system has often dropped it already.
            let _ = self.backend.unwatch(folder);
        }
        self.has_forgotten |= !gone.is_empty();
    }

    /// Watches exactly the entries of `parents` and of `folders`, and returns those that are new.
    pub fn watch_only<'a>(
        &mut self,
        parents: impl Iterator<Item = &'a Arc<Path>>,
        folders: impl Iterator<Item = &'a Arc<Path>>,
    ) -> Result<HashSet<Arc<Path>>, String> {
        let mut wanted: HashSet<_> = folders.collect();
        let trees: HashSet<&Path> = if WATCHES_TREES {
            wanted.iter().map(|&folder| folder.as_ref()).collect()
        } else {
            HashSet::new()
        };
        wanted.extend(parents);
        if WATCHES_TREES {
            wanted.retain(|folder| !folder.ancestors().skip(1).any(|above| trees.contains(above)));
        }

        self.has_forgotten = false;
        let mut operations = Vec::new();
        self.watched.retain(|folder| {
            let stays = wanted.remove(folder);
            operations.extend((!stays).then(|| PathOp::unwatch(folder.as_ref())));
            stays
        });
        let mut new: HashSet<_> = wanted.into_iter().cloned().collect();
        operations.extend(new.iter().map(|folder| match trees.contains(folder.as_ref()) {
            true => PathOp::watch_recursive(folder.as_ref()),
            false => PathOp::watch_non_recursive(folder.as_ref()),
        }));

        fault::point("watch").map_err(|error| error.to_string())?;
        while let Err(failure) = self.backend.update_paths(operations) {
            match (failure.source.kind, failure.origin) {
                (ErrorKind::MaxFilesWatch, _) => {
                    return Err("the system's limit on file watches is reached".into());
                }
                (kind, None) => return Err(notify::Error::new(kind).to_string()),
                // A folder that is gone or closed to us: its parent reports when that changes.
                (_, Some(operation)) => drop(new.remove(operation.as_path())),
            }
            operations = failure.remaining;
        }
        self.watched.extend(new.iter().cloned());
        Ok(new)
    }
}
