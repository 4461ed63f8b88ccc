//! Lists the files of a folder that is to be copied, within the limits for a copy.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::hash::{Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use xxhash_rust::xxh3::Xxh3Default;

use crate::connect::plan::Source;
use crate::discovery::{SKILL_FILE, is_skill_file_name, is_skipped};
use crate::disk;

/// The most files and folders, and the most bytes, in one copy.
const SKILL_LIMITS: (usize, u64) = (2_000, 32 << 20);
const PLUGIN_LIMITS: (usize, u64) = (20_000, 256 << 20);

pub struct SourceFile {
    pub relative: PathBuf,
    pub real: PathBuf,
    pub metadata: Metadata,
}

pub struct Listing {
    pub folder: PathBuf,
    pub files: Vec<SourceFile>,
    /// A hash of each file's name, size, time and mode.
    pub digest: u64,
}

/// The listings of one sync, so that a folder is walked once for all agents.
#[derive(Default)]
pub struct Sources(Mutex<HashMap<Source, Arc<Result<Listing, String>>>>);

impl Sources {
    /// The error says why the folder cannot be copied.
    pub fn list(&self, source: &Source) -> Arc<Result<Listing, String>> {
        if let Some(listing) = self.0.lock().get(source) {
            return listing.clone();
        }
        let listing = Arc::new(Walk::list(source).map_err(|error| error.to_string()));
        self.0.lock().insert(source.clone(), listing.clone());
        listing
    }
}

struct Walk<'a> {
    source: &'a Source,
    top: &'a Path,
    limits: (usize, u64),
    entries: usize,
    bytes: u64,
    files: Vec<SourceFile>,
}

impl<'a> Walk<'a> {
    fn list(source: &'a Source) -> io::Result<Listing> {
        let (folder, limits) = match source {
            Source::Skill(folder) => (folder.clone(), SKILL_LIMITS),
            Source::Plugin { folder, .. } => (disk::real_path(folder)?, PLUGIN_LIMITS),
        };
        let mut walk = Walk { source, top: &folder, limits, entries: 0, bytes: 0, files: Vec::new() };
        walk.enter(&folder, Path::new(""))?;
        let mut files = walk.files;
        files.sort_by(|a, b| a.relative.cmp(&b.relative));
        let mut hasher = Xxh3Default::new();
        for file in &files {
            (&file.relative, outline(&file.metadata)).hash(&mut hasher);
        }
        Ok(Listing { folder, files, digest: hasher.finish() })
    }

    fn enter(&mut self, real_folder: &Path, relative_folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(real_folder)? {
            let entry = entry?;
            let relative = relative_folder.join(entry.file_name());
            if self.is_left_out(&relative) {
                continue;
            }
            let mut real = entry.path();
            let mut metadata = entry.metadata()?;
            if metadata.is_symlink() {
                let Some(target) = self.follow(&real) else { continue };
                metadata = target.metadata()?;
                real = target;
            }
            self.count(&metadata)?;
            if metadata.is_dir()
                && !(matches!(self.source, Source::Skill(_)) && real.join(SKILL_FILE).exists())
            {
                self.enter(&real, &relative)?;
            } else if metadata.is_file() {
                self.files.push(SourceFile { relative, real, metadata });
            }
        }
        Ok(())
    }

    /// A link is followed only to something that would be copied anyway, and not to a folder above it.
    fn follow(&self, link: &Path) -> Option<PathBuf> {
        let target = disk::real_path(link).ok().filter(|target| !link.starts_with(target))?;
        let mut inside = target.strip_prefix(self.top).ok()?.ancestors();
        (!inside.any(|path| self.is_left_out(path))).then_some(target)
    }

    fn is_left_out(&self, relative: &Path) -> bool {
        let Some(name) = relative.file_name() else { return false };
        match self.source {
            Source::Skill(_) => is_skipped(name) || is_skill_file_name(name),
            Source::Plugin { offered, .. } => {
                let is_skill = is_skill_file_name(name)
                    && relative.starts_with("skills")
                    && relative.iter().count() == 3;
                name == ".git" || (is_skill && !offered.contains(relative))
            }
        }
    }

    fn count(&mut self, metadata: &Metadata) -> io::Result<()> {
        self.entries += 1;
        self.bytes += if metadata.is_file() { metadata.len() } else { 0 };
        let (max_entries, max_bytes) = self.limits;
        if self.entries > max_entries || self.bytes > max_bytes {
            return Err(io::Error::other(format!(
                "they are over the limit of {max_entries} files or {} MiB",
                max_bytes >> 20
            )));
        }
        Ok(())
    }
}

/// What tells two versions of a file apart without reading them. A copy keeps all of it.
pub fn outline(metadata: &Metadata) -> impl Hash + Eq + use<> {
    #[cfg(unix)]
    let mode = std::os::unix::fs::MetadataExt::mode(metadata);
    #[cfg(not(unix))]
    let mode = 0;
    (metadata.len(), metadata.modified().ok(), mode)
}
