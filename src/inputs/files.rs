//! The configuration files from which a session's inputs were read.

use std::path::Path;
use std::sync::Arc;

use crate::disk::FileVersion;
use crate::model::error::{Error, Result};
use crate::store::{State, StateView};

/// What each file held at the time. Requests check these against the disk, and the watcher watches them.
#[derive(Clone)]
pub struct InputFiles {
    pub state: StateView,
    /// Every file that was read, present or not.
    pub(super) versions: Vec<Arc<FileVersion>>,
    /// Git's lock, if the workspace's settings are those from before a checkout.
    pub(super) checkout: Option<Arc<FileVersion>>,
}

impl InputFiles {
    /// Reads every file, and says whether each still holds the same.
    pub fn are_current(&self) -> bool {
        self.versions.iter().all(|file| file.is_current())
            && self.checkout.as_ref().is_none_or(|lock| lock.path().exists())
    }

    pub fn are_same_as(&self, other: &Self) -> bool {
        self.versions.iter().map(Arc::as_ptr).eq(other.versions.iter().map(Arc::as_ptr))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.versions.iter().map(|file| file.path())
    }

    /// What the file held, or `None` if it was absent or unreadable.
    pub fn bytes_of(&self, path: &Path) -> Option<&[u8]> {
        self.versions.iter().find(|file| file.path() == path)?.bytes()
    }

    pub fn stored_state(&self) -> Result<&State> {
        self.state.state().map_err(Error::storage_unavailable)
    }
}
