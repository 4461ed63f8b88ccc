//! Replacing a file so that a crash leaves the old or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::read::retry_while_in_use;
use super::{fault, link_target, read_if_present};
use crate::model::error::{ErrorCode, Result};

/// On Windows a file can be replaced only while nobody has it open, which is seldom if many read it.
const REPLACE_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Written {
    Replaced,
    /// The file no longer held the bytes that the edit started from, and was left alone.
    Outdated,
}

/// Durably replaces the file that `path` leads to, keeping its mode, its owner and the links to it.
pub fn replace(path: &Path, before: Option<&[u8]>, after: &[u8]) -> Result<Written> {
    let target = link_target(path);
    let draft = draft_of(&target);
    let written = swap(&target, &draft, before, after);
    if !matches!(written, Ok(Written::Replaced)) {
        let _ = fs::remove_file(&draft);
    }
    written.map_err(|error| {
        ErrorCode::WriteFailed.because(format!("{} was left as it is: {error}", path.display()))
    })
}

/// Where the next content of `file` is written first. The name is fixed, so that crashes leave one stray
/// file at most.
pub fn draft_of(file: &Path) -> PathBuf {
    file.with_added_extension("skillcar-tmp")
}

fn swap(target: &Path, draft: &Path, before: Option<&[u8]>, after: &[u8]) -> io::Result<Written> {
    let folder = target.parent().unwrap_or(target);
    fault::point("write.create")?;
    fs::create_dir_all(folder)?;
    // Removing first means that a link planted under the draft's name is never written through.
    let _ = fs::remove_file(draft);
    let mut file = File::create_new(draft)?;
    if let Ok(existing) = target.metadata() {
        // The owner comes first, since changing it may clear bits of the mode.
        keep_owner(&file, &existing);
        file.set_permissions(existing.permissions())?;
    }
    fault::point("write.fill")?;
    file.write_all(after)?;
    fault::point("write.sync")?;
    file.sync_all()?;

    // Text editors take no lock.
    fault::point("write.compare")?;
    let limit = before.map_or(0, |bytes| bytes.len() as u64);
    let is_replaced = retry_while_in_use(REPLACE_PATIENCE, || {
        if !read_if_present(target, limit).is_ok_and(|now| now.as_deref() == before) {
            return Ok(false);
        }
        fault::point("write.rename")?;
        fs::rename(draft, target).map(|()| true)
    })?;
    if !is_replaced {
        return Ok(Written::Outdated);
    }

    // Readers already see the new file, so a failure from here on cannot be called a refusal.
    if let Err(error) = fault::point("write.sync_folder").and_then(|()| sync_folder(folder)) {
        tracing::warn!("{} may not survive a power cut: {error}", target.display());
    }
    Ok(Written::Replaced)
}

/// Without this, one write under `sudo` would take a file from its user.
#[cfg(unix)]
fn keep_owner(draft: &File, existing: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};

    // Only root may give a file away, but anyone may keep a group that they belong to.
    let _ = fchown(draft, Some(existing.uid()), Some(existing.gid()))
        .or_else(|_| fchown(draft, None, Some(existing.gid())));
}

#[cfg(not(unix))]
fn keep_owner(_draft: &File, _existing: &fs::Metadata) {}

fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
