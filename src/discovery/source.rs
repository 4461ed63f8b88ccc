//! What to scan, and how far its links may lead.

use std::fs;
use std::path::{Path, PathBuf};

use super::is_skill_file_name;
use crate::disk::{self, ConfinedDir, FolderIdentity};
use crate::model::problem::{Problem, ProblemCode};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SymlinkPolicy {
    /// Roots, extensions and untrusted projects: nothing outside the boundary.
    Confined,
    /// A trusted project, which may be someone else's clone: outside, only files named `SKILL.md`.
    SkillFiles,
    /// The user's own skills.
    Anywhere,
}

/// Equal sources share one scan, whichever sessions use them.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Source {
    /// A canonical folder.
    pub boundary: PathBuf,
    /// The folder that stood at `boundary`. Its replacement is another source.
    identity: Option<FolderIdentity>,
    pub symlinks: SymlinkPolicy,
    /// The skill folders, in order of precedence.
    pub folders: Vec<PathBuf>,
    /// Whether one of `folders` may itself be a skill, as in a manifest.
    pub folders_may_be_skills: bool,
    /// Whether to enter dot-folders and `node_modules`, to explain why a skill there is missed.
    pub(super) enters_skipped: bool,
}

impl Source {
    pub fn new(boundary: &Path, symlinks: SymlinkPolicy, folders: Vec<PathBuf>) -> Self {
        Self {
            boundary: boundary.to_owned(),
            identity: ConfinedDir::open(boundary).and_then(|fence| fence.identity()).ok(),
            symlinks,
            folders,
            folders_may_be_skills: false,
            enters_skipped: false,
        }
    }

    /// `skill_paths` are relative to the extension, and each is a skill or a folder of skills.
    pub fn of_extension(folder: &Path, skill_paths: &[PathBuf]) -> Self {
        let folders = skill_paths.iter().map(|skills| folder.join(skills).components().collect()).collect();
        Self { folders_may_be_skills: true, ..Self::new(folder, SymlinkPolicy::Confined, folders) }
    }

    /// `None` once the boundary is gone, redirected or replaced.
    pub(super) fn enter(&self) -> Option<SourceReader<'_>> {
        let fence =
            ConfinedDir::open(&self.boundary).ok().filter(|fence| fence.identity().ok() == self.identity);
        (fence.is_some() || self.symlinks == SymlinkPolicy::Anywhere)
            .then_some(SourceReader { source: self, fence })
    }
}

/// A source that is open for reading.
pub(super) struct SourceReader<'a> {
    pub source: &'a Source,
    /// A user without a home folder still has `skills.directories`.
    fence: Option<ConfinedDir>,
}

impl SourceReader<'_> {
    pub fn is_inside(&self, real: &Path) -> bool {
        disk::below(real, &self.source.boundary).is_some()
    }

    /// Where `path` really leads, if this source may go there.
    pub fn follow(&self, path: &Path) -> Result<(PathBuf, fs::Metadata), Problem> {
        let target = disk::real_path(path).and_then(|real| Ok((real.metadata()?, real)));
        let (metadata, real) = target.map_err(|error| {
            let (code, message) = if disk::is_absent(&error) {
                (ProblemCode::BrokenLink, "this link leads nowhere; repoint or remove it".into())
            } else if disk::is_link_loop(&error) {
                (ProblemCode::LinkLoop, "this link leads back to itself; repoint or remove it".into())
            } else {
                (ProblemCode::Unreadable, format!("it cannot be read: {error}"))
            };
            Problem::error(code, path, message)
        })?;
        if self.admits(&real, metadata.is_dir()) { Ok((real, metadata)) } else { Err(self.escape(path)) }
    }

    pub fn admits(&self, real: &Path, is_folder: bool) -> bool {
        match self.source.symlinks {
            SymlinkPolicy::Anywhere => true,
            SymlinkPolicy::SkillFiles if is_folder || real.file_name().is_some_and(is_skill_file_name) => {
                true
            }
            SymlinkPolicy::SkillFiles | SymlinkPolicy::Confined => self.is_inside(real),
        }
    }

    pub fn escape(&self, path: &Path) -> Problem {
        let boundary = self.source.boundary.display();
        let message = format!("it leads outside {boundary}, so it is not read; copy the skill in instead");
        Problem::error(ProblemCode::LinkEscapes, path, message)
    }

    /// Reads a real path that [`Self::admits`] has passed.
    pub fn read(&self, real: &Path, limit: u64) -> Result<(Vec<u8>, fs::Metadata), disk::ReadError> {
        match &self.fence {
            Some(fence) if self.is_inside(real) => fence.read(real, limit),
            _ => disk::read_unconfined(real, limit),
        }
    }
}

/// A path as it was found, and where it really is.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub path: PathBuf,
    pub real: PathBuf,
}

impl Place {
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { path: self.path.join(&name), real: self.real.join(&name) }
    }
}
