//! What to scan, and the one place that says how far its links may lead.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::disk::{self, ConfinedDir, FolderIdentity};
use crate::model::name;
use crate::model::problem::{Problem, ProblemCode};
use crate::store::Manifest;

pub const SKILL_FILE: &str = "SKILL.md";

pub fn is_skill_file_name(name: &std::ffi::OsStr) -> bool {
    name.eq_ignore_ascii_case(SKILL_FILE)
}

pub(super) fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md"))
}

/// How far the links in a source may lead.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SymlinkPolicy {
    /// Nothing outside the boundary is read. This is for roots, extensions and untrusted projects.
    Confined,
    /// Outside the boundary, only files named `SKILL.md` are read, and no folder above the boundary is
    /// entered. This is for a trusted project, which may still be someone else's clone.
    SkillFiles,
    /// The user's own links may lead anywhere.
    Anywhere,
}

impl SymlinkPolicy {
    fn may_enter(self, boundary: &Path, real_folder: &Path) -> bool {
        match self {
            Self::Anywhere => true,
            Self::SkillFiles if !boundary.starts_with(real_folder) => true,
            Self::SkillFiles | Self::Confined => disk::below(real_folder, boundary).is_some(),
        }
    }

    fn may_read(self, boundary: &Path, real_file: &Path) -> bool {
        match self {
            Self::Anywhere => true,
            Self::SkillFiles if real_file.file_name().is_some_and(is_skill_file_name) => true,
            Self::SkillFiles | Self::Confined => disk::below(real_file, boundary).is_some(),
        }
    }
}

/// A set of skill folders that are scanned together. Equal sources share one scan.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Source {
    /// The canonical folder to which `symlinks` refers.
    pub boundary: PathBuf,
    /// The folder that stood at `boundary`. A folder that replaces it is another source.
    identity: Option<FolderIdentity>,
    pub symlinks: SymlinkPolicy,
    /// The skill folders, in order of precedence.
    pub folders: Vec<PathBuf>,
    /// The folders of command files, which rank after `folders`. One may also be a single file.
    pub command_folders: Vec<PathBuf>,
    /// Whether to look for more skills inside a skill, as some agents do.
    pub enters_skills: bool,
    /// Whether to enter dot-folders other than `.git`, as some agents do.
    pub enters_dot_folders: bool,
    /// Whether one of `folders` may itself be a skill, as in a manifest.
    pub folders_may_be_skills: bool,
    /// Those of `folders` that give only the skills directly in them, and none in grouping folders.
    pub flat_folders: BTreeSet<PathBuf>,
}

/// A source has a dozen folders, and is looked up several times for each change. The first tells it from the others.
impl Hash for Source {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.folders.first().hash(hasher);
    }
}

impl Source {
    pub fn new(boundary: &Path, symlinks: SymlinkPolicy, folders: Vec<PathBuf>) -> Self {
        Self {
            boundary: boundary.to_owned(),
            identity: ConfinedDir::open(boundary).and_then(|folder| folder.identity()).ok(),
            symlinks,
            folders,
            command_folders: Vec::new(),
            enters_skills: false,
            enters_dot_folders: false,
            folders_may_be_skills: false,
            flat_folders: BTreeSet::new(),
        }
    }

    /// `skill_paths` are relative to the extension, and each is a skill or a folder of skills.
    pub fn of_extension(folder: &Path, skill_paths: &[PathBuf]) -> Self {
        let folders = skill_paths.iter().map(|skills| folder.join(skills).components().collect()).collect();
        Self { folders_may_be_skills: true, ..Self::new(folder, SymlinkPolicy::Confined, folders) }
    }

    /// An extension's skills and commands.
    pub fn of_manifest(folder: &Path, manifest: &Manifest) -> Self {
        let command_folders =
            manifest.command_paths.iter().map(|path| folder.join(path).components().collect());
        Self {
            command_folders: command_folders.collect(),
            ..Self::of_extension(folder, &manifest.skill_paths)
        }
    }

    /// The name of the command at `path`, if `rank` is that of a folder of commands. A name cannot hold
    /// a slash or a space, so `git/push.md` is `git-push`.
    pub(super) fn command_name(&self, rank: usize, path: &Path) -> Option<String> {
        let folder = self.command_folders.get(rank.checked_sub(self.folders.len())?)?;
        let relative =
            if path == folder { path.file_name()?.as_ref() } else { path.strip_prefix(folder).ok()? };
        let name = relative.with_extension("").to_string_lossy().replace(|c| !name::is_name_char(c), "-");
        Some(name.trim_matches(|c| !name::is_edge_char(c)).to_owned())
    }

    /// Whether the folder that stood at the boundary still does.
    pub fn is_in_place(&self) -> bool {
        self.open().is_some_and(|reader| reader.boundary.is_some())
    }

    /// Opens the source, unless its boundary is gone, redirected or replaced.
    pub(super) fn open(&self) -> Option<SourceReader<'_>> {
        let boundary =
            ConfinedDir::open(&self.boundary).ok().filter(|it| it.identity().ok() == self.identity);
        let is_readable = boundary.is_some() || self.symlinks == SymlinkPolicy::Anywhere;
        is_readable.then_some(SourceReader { source: self, boundary })
    }
}

/// Follows links and reads files as far as one source's policy allows.
pub(super) struct SourceReader<'a> {
    pub source: &'a Source,
    /// This is `None` for a user without a home folder, who may still have `skills.directories`.
    boundary: Option<ConfinedDir>,
}

impl SourceReader<'_> {
    fn is_inside(&self, real: &Path) -> bool {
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
        let (policy, boundary) = self.policy_at(path);
        let is_admitted = match metadata.is_dir() {
            true => policy.may_enter(&boundary, &real),
            false => policy.may_read(&boundary, &real),
        };
        if is_admitted { Ok((real, metadata)) } else { Err(escape(path, &boundary)) }
    }

    /// Where a skill file that is a link leads, if this source may read a skill there.
    pub fn follow_to_skill_file(&self, path: &Path) -> Result<PathBuf, Problem> {
        let (real, metadata) = self.follow(path)?;
        if metadata.is_file() && !is_markdown(&real) && self.policy_at(path).0 != SymlinkPolicy::Anywhere {
            let message = "it leads to a file that is not Markdown, so it is not read; link to a .md file";
            return Err(Problem::error(ProblemCode::LinkEscapes, path, message));
        }
        Ok(real)
    }

    /// The policy for a link at `path`, and its boundary. A repository that was cloned into one of the
    /// user's skill folders holds a stranger's links, so they go no further than a project's.
    fn policy_at(&self, path: &Path) -> (SymlinkPolicy, PathBuf) {
        let Source { symlinks, boundary, folders, .. } = self.source;
        let is_in_skill_folder =
            |inner: &&Path| folders.iter().any(|top| inner.starts_with(top) && inner != top);
        let holders = path.ancestors().skip(1).take_while(|_| *symlinks == SymlinkPolicy::Anywhere);
        let clone =
            holders.take_while(is_in_skill_folder).find(|it| it.join(".git").exists() && !it.is_symlink());
        match clone.and_then(|clone| disk::real_path(clone).ok()) {
            Some(clone) => (SymlinkPolicy::SkillFiles, clone),
            None => (*symlinks, boundary.clone()),
        }
    }

    pub fn may_read(&self, real_file: &Path) -> bool {
        self.source.symlinks.may_read(&self.source.boundary, real_file)
    }

    /// The problem with a link that leads further than this source allows.
    pub fn escape(&self, path: &Path) -> Problem {
        escape(path, &self.source.boundary)
    }

    /// Reads a real path that the policy has admitted. It fails if the file is itself a link.
    pub fn read(&self, real: &Path, limit: u64) -> Result<(Vec<u8>, fs::Metadata), disk::ReadError> {
        match &self.boundary {
            Some(boundary) if self.is_inside(real) => boundary.read(real, limit),
            _ => disk::read_unconfined(real, limit),
        }
    }
}

fn escape(path: &Path, boundary: &Path) -> Problem {
    let message =
        format!("it leads outside {}, so it is not read; copy the skill in instead", boundary.display());
    Problem::error(ProblemCode::LinkEscapes, path, message)
}

/// Does as [`Path::join`] with one allocation, where that takes two. A scan joins several paths for each skill.
pub(super) fn join(folder: &Path, name: &Path) -> PathBuf {
    let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.as_os_str().len());
    path.extend([folder, name]);
    path
}

/// A path as it was found, and the same path with the links in its folders resolved.
#[derive(Debug, Clone)]
pub(super) struct ResolvedPath {
    pub path: PathBuf,
    pub real: PathBuf,
}

impl ResolvedPath {
    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { path: join(&self.path, name.as_ref()), real: join(&self.real, name.as_ref()) }
    }

    pub fn passes_a_link(&self) -> bool {
        self.path.as_os_str() != self.real.as_os_str()
    }
}
