//! Keeps a workspace's restrictions while git has taken its settings file away to write it again.

use std::path::Path;
use std::sync::Arc;

use super::layers::Settings;
use crate::disk::{ConfigFormat, ConfigReader, Content, FileVersion, git};
use crate::model::decision::Scope;

/// Git's lock on the index. Only whether it is there counts.
struct IndexLock;

impl ConfigFormat for IndexLock {
    const MAX_BYTES: u64 = 0;

    fn parse(_: &Path, _: Content<'_>) -> Self {
        Self
    }
}

/// Puts the `earlier` workspace settings into `settings` if a checkout may be why their file is blank.
/// It then returns git's lock, with whose end the settings must be read again.
pub fn keep_settings(
    reader: &ConfigReader,
    origin: &Path,
    earlier: &Settings,
    settings: &mut Settings,
) -> Option<Arc<FileVersion>> {
    let kept = earlier.layer(Scope::Workspace)?;
    let layer = settings.layers.iter_mut().find(|layer| layer.scope == Scope::Workspace && *layer != kept)?;
    let is_blank =
        |file: &Arc<FileVersion>| layer.lists.is_some() && file.bytes().is_none_or(<[u8]>::is_empty);
    let file = reader.version_of(&layer.path).filter(is_blank)?;
    let lock = git::index_lock(origin)?;
    // One checkout may have ended since the file was read, and another may have begun since.
    if !(lock.exists() || !file.is_current() || lock.exists()) {
        return None;
    }
    *layer = kept.clone();
    Some(reader.read::<IndexLock>(&lock).version)
}
