//! The folders to watch so that no change to some paths is missed, wherever their links lead and
//! whether or not they exist yet.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Cover {
    /// Real paths: each link on the way to a covered path, and each end.
    anchors: BTreeSet<PathBuf>,
    /// The nearest existing folder above each anchor.
    pub parents: BTreeSet<Arc<Path>>,
}

impl Cover {
    /// Covers `paths` as the disk is now. Returns whether that differs from before.
    pub fn renew(&mut self, paths: &[PathBuf]) -> bool {
        std::mem::replace(self, Self::of(paths)) != *self
    }

    fn of(paths: &[PathBuf]) -> Self {
        let anchors: BTreeSet<_> = paths.iter().flat_map(|path| disk::symlink_chain(path)).collect();
        let above: BTreeSet<_> = anchors.iter().filter_map(|anchor| anchor.parent()).collect();
        let existing = above.into_iter().filter_map(|parent| parent.ancestors().find(|it| it.is_dir()));
        Self { parents: existing.map(Arc::from).collect(), anchors }
    }

    /// Whether `path` is an anchor or lies above one. If it is replaced, this cover is outdated.
    pub fn leads_through(&self, path: &Path) -> bool {
        let mut from_path = self.anchors.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_path.next().is_some_and(|anchor| anchor.starts_with(path))
    }

    pub fn leads_through_any<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> bool {
        paths.into_iter().any(|path| self.leads_through(path))
    }

    /// Whether `path` lies at, above or below an anchor.
    pub fn concerns(&self, path: &Path) -> bool {
        self.leads_through(path) || path.ancestors().any(|above| self.anchors.contains(above))
    }
}
