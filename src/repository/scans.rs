//! Scans made for one answer, by the same code that the catalog's are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::advice::add_command;
use super::search::SKILLS;
use crate::discovery::{CachedScan, Scan, Source, SymlinkPolicy};

/// What the root at `top` reads: the `usual` skill folders, `skills/`, and its `stored` folders.
pub fn root_source(top: &Path, mut usual: Vec<PathBuf>, stored: &[String]) -> Source {
    let others = [SKILLS].into_iter().chain(stored.iter().map(String::as_str));
    usual.extend(others.map(|folder| top.join(folder).components().collect()));
    let mut source = Source::new(top, SymlinkPolicy::Confined, usual);
    source.folders_may_be_skills = !stored.is_empty();
    source
}

pub(super) fn scan(source: &Source) -> Arc<Scan> {
    CachedScan::new(source).scan
}

/// Scans folders below `top`, each of which is a skill or holds skills.
pub(super) fn scan_places<'a>(top: &Path, places: impl IntoIterator<Item = &'a Path>) -> Arc<Scan> {
    let mut source = Source::new(top, SymlinkPolicy::Confined, places.into_iter().map(Into::into).collect());
    source.folders_may_be_skills = true;
    scan(&source)
}

/// Says where the root or extension at `top` was searched in vain, and what may help.
pub fn describe_empty(source: &Source, top: &Path) -> String {
    let folders = source.folders.iter().map(|folder| folder.strip_prefix(top).unwrap_or(folder).display());
    let folders: Vec<_> = folders.map(|folder| folder.to_string()).filter(|it| !it.is_empty()).collect();
    let place = if folders.is_empty() { String::new() } else { format!(" in {}", folders.join(", ")) };
    format!("it has no skills{place}; {} finds any that lie elsewhere in it", add_command(top))
}
