//! Writes and removes one generated file, folder or link. Only what differs is written.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use super::sources::{Listing, outline};
use crate::connect::plan::{Content, FolderCopy};
use crate::connect::render::Text;
use crate::discovery::MAX_SKILL_BYTES;
use crate::disk::{self, ConfinedDir, ReadError};

/// The folders that tools fill as a skill's scripts run. Nothing in them is someone's work.
const CACHES: [&str; 3] = ["__pycache__", "node_modules", ".venv"];

/// `listing` holds the files of a copy's source.
pub fn write(path: &Path, content: &Content, listing: Option<&Listing>) -> io::Result<()> {
    if path.is_symlink() {
        remove(path)?;
    }
    match content {
        Content::File(text) => write_text(path, text),
        Content::Copy(copy) => write_copy(path, copy, listing),
        Content::Link(target) => {
            remove(path)?;
            fs::create_dir_all(target)?;
            link_folder(target, path)
        }
    }
}

#[cfg(unix)]
fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// A junction, unlike a symbolic link, needs no privilege.
#[cfg(windows)]
fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    junction::create(target, link)
}

fn write_copy(folder: &Path, copy: &FolderCopy, listing: Option<&Listing>) -> io::Result<()> {
    let rewritten: HashSet<_> = copy.rewritten.iter().map(|(relative, _)| folder.join(relative)).collect();
    let sources =
        listing.iter().flat_map(|listing| &listing.files).map(|file| (folder.join(&file.relative), file));
    let sources: Vec<_> = sources.filter(|(path, _)| !rewritten.contains(path)).collect();

    let wanted: HashSet<_> = sources.iter().map(|(path, _)| path).chain(&rewritten).collect();
    for (extra, _) in files_in(folder).iter().filter(|(path, _)| !wanted.contains(path)) {
        remove(extra)?;
        let emptied = extra.ancestors().skip(1).take_while(|&above| above.starts_with(folder));
        emptied.for_each(|above| drop(fs::remove_dir(above)));
    }

    if let Some(listing) = listing.filter(|_| !sources.is_empty()) {
        let source_folder = ConfinedDir::open(&listing.folder)?;
        for (path, file) in sources {
            if !path.symlink_metadata().is_ok_and(|now| outline(&now) == outline(&file.metadata)) {
                let (bytes, metadata) = source_folder.read(&file.real, u64::MAX).map_err(into_io)?;
                put(&path, &bytes, Some(&metadata))?;
            }
        }
    }
    copy.rewritten.iter().rev().try_for_each(|(relative, text)| write_text(&folder.join(relative), text))
}

fn write_text(path: &Path, text: &Text) -> io::Result<()> {
    let text = match text {
        Text::Literal(text) => text,
        Text::Derived(skill, form) => {
            let (bytes, _) = disk::read_unconfined(&skill.file, MAX_SKILL_BYTES).map_err(into_io)?;
            &form.render(skill, &disk::decode(&bytes).map_err(into_io)?.0)
        }
    };
    match disk::read_unconfined(path, text.len() as u64) {
        Ok((bytes, _)) if bytes == text.as_bytes() => Ok(()),
        _ => put(path, text.as_bytes(), None),
    }
}

/// Replaces a file in one step. It is not flushed, because the next sync can make it again.
fn put(path: &Path, bytes: &[u8], like: Option<&Metadata>) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let draft = disk::draft_of(path);
    remove(&draft)?;
    let mut file = File::create_new(&draft)?;
    file.write_all(bytes)?;
    if let Some(like) = like {
        file.set_modified(like.modified()?)?;
        #[cfg(unix)]
        file.set_permissions(like.permissions())?;
    }
    drop(file);
    disk::fault::point("connect.copy")?;
    fs::rename(draft, path)
}

/// Removes whatever is at `path`. A link is removed, never followed.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Err(error) if disk::is_absent(&error) => Ok(()),
        Ok(metadata) if metadata.is_dir() || metadata.is_symlink() => fs::remove_dir_all(path),
        _ => fs::remove_file(path),
    }
}

/// The time of the newest file at or below `path`.
pub fn newest(path: &Path) -> Duration {
    files_in(path).iter().map(|(_, metadata)| modified(metadata)).max().unwrap_or_default()
}

/// Copies the files at or below `path` that are newer than `since` to `folder`, and tells if there were any.
pub fn rescue(path: &Path, since: Duration, folder: &Path) -> io::Result<bool> {
    let mut has_rescued = false;
    for (file, metadata) in files_in(path) {
        let relative = file.strip_prefix(path.parent().unwrap_or(path)).unwrap_or(&file);
        let is_cached = relative.iter().any(|name| CACHES.iter().any(|cache| name == *cache));
        if metadata.is_file() && modified(&metadata) > since && !is_cached {
            let saved = folder.join(relative);
            fs::create_dir_all(saved.parent().unwrap_or(folder))?;
            fs::copy(&file, saved)?;
            has_rescued = true;
        }
    }
    Ok(has_rescued)
}

/// Everything but folders at or below `path`. No link is followed.
fn files_in(path: &Path) -> Vec<(PathBuf, Metadata)> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::read_dir(path)
            .into_iter()
            .flatten()
            .flatten()
            .flat_map(|entry| files_in(&entry.path()))
            .collect(),
        Ok(metadata) => vec![(path.to_owned(), metadata)],
        Err(_) => Vec::new(),
    }
}

fn modified(metadata: &Metadata) -> Duration {
    metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

fn into_io(error: ReadError) -> io::Error {
    io::Error::other(format!("its original cannot be copied: {error}"))
}
