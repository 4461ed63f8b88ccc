//! Scans made for one answer, by the same code that the catalog's are.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::advice::add_command;
use super::search::SKILLS;
use crate::discovery::{CachedScan, Scan, Source, SymlinkPolicy};

/// What the root at `top` reads: the `usual` skill folders, `skills/`, and its `stored` folders.
pub fn root_source(top: &Path, mut usual: Vec<PathBuf>, stored: &[String]) -> Source {
    let inside = |folder: &str| top.join(folder).components().collect::<PathBuf>();
    let stored: Vec<_> = stored.iter().map(|folder| inside(folder)).collect();
    usual.push(inside(SKILLS));
    with_places(Source::new(top, SymlinkPolicy::Confined, usual), stored)
}

/// Adds folders, each of which is a skill or holds skills. Only one called `skills` is searched further
/// down, since in any other a build or a test's fixture may turn up.
fn with_places(mut source: Source, places: Vec<PathBuf>) -> Source {
    source.folders_may_be_skills = !places.is_empty();
    source.flat_folders = places.iter().filter(|place| !place.ends_with(SKILLS)).cloned().collect();
    source.folders.extend(places);
    source
}

pub(super) fn scan(source: &Source) -> Arc<Scan> {
    CachedScan::new(source).scan
}

/// Scans folders below `top`, each of which is a skill or holds skills.
pub(super) fn scan_places<'a>(top: &Path, places: impl IntoIterator<Item = &'a Path>) -> Arc<Scan> {
    let source = Source::new(top, SymlinkPolicy::Confined, Vec::new());
    scan(&with_places(source, places.into_iter().map(Into::into).collect()))
}

/// Says where the root or extension at `top` was searched in vain, and what may help.
pub fn describe_empty(source: &Source, top: &Path) -> String {
    let folders = source.folders.iter().map(|folder| folder.strip_prefix(top).unwrap_or(folder).display());
    let folders: Vec<_> = folders.map(|folder| folder.to_string()).filter(|it| !it.is_empty()).collect();
    let place = if folders.is_empty() { String::new() } else { format!(" in {}", folders.join(", ")) };
    format!("it has no skills{place}; {} finds any that lie elsewhere in it", add_command(top))
}
