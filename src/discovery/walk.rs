//! Walks one skill folder, a level at a time.

use std::ffi::{OsStr, OsString};
use std::fs::FileType;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::generated::is_generated_name;
use super::link_text::{self, MAX_LINK_BYTES};
use super::policy_file;
use super::skill_file::{MAX_SKILL_BYTES, OpenedSkill, SkillFile, SkillLocation};
use super::source::{ResolvedPath, SKILL_FILE, SourceReader, is_markdown, is_skill_file_name};
use crate::disk::{self, FileFingerprint, Heartbeat};
use crate::model::problem::{Problem, ProblemCode};

const MAX_GROUPING_LEVELS: usize = 4;
pub(super) const MAX_GROUPING_FOLDERS: usize = 2_000;
const MAX_DEEP_ENTRIES: usize = 10_000;
/// Fewer entries than this are read sooner than other threads start.
const MIN_PARALLEL_ENTRIES: usize = 400;

/// A skill file, with the fingerprint that vouches for it if it has one.
#[derive(Clone)]
pub(super) struct FingerprintedFile {
    pub file: Arc<SkillFile>,
    pub fingerprint: Option<FileFingerprint>,
}

impl From<OpenedSkill> for FingerprintedFile {
    fn from(opened: OpenedSkill) -> Self {
        Self { file: Arc::new(opened.file), fingerprint: opened.fingerprint }
    }
}

/// The skills of the last scan, by the folder in which each was found.
pub(super) type KnownSkills<'a> = HashMap<&'a OsStr, &'a FingerprintedFile>;

/// A skill that the walk came upon.
pub(super) enum WalkedSkill {
    Read(FingerprintedFile),
    /// Other paths may lead to the same file, so it is read after the walk, and only once.
    Unread(Box<SkillLocation>),
}

/// What the walk of one skill folder found.
#[derive(Default)]
pub(super) struct WalkResult {
    pub skills: Vec<WalkedSkill>,
    pub problems: Vec<Problem>,
    /// The real folders that were listed, starting with the skill folder itself.
    pub groups: Vec<Arc<Path>>,
    pub links: Vec<PathBuf>,
}

/// The walk of one of a source's skill folders.
pub(super) struct Walk<'a> {
    pub reader: &'a SourceReader<'a>,
    /// The folder's position among the source's.
    pub rank: usize,
    /// These need no reading while their fingerprints hold.
    pub known: &'a KnownSkills<'a>,
    /// The only real folders whose skills may have changed, if that is known.
    pub touched_folders: Option<&'a HashSet<&'a OsStr>>,
    pub heartbeat: &'a Heartbeat,
}

/// A folder that is no skill, but may hold some.
struct Group {
    folder: ResolvedPath,
    entries: Vec<(OsString, FileType)>,
}

/// What one entry of a folder turned out to be.
enum Visit {
    Skill(WalkedSkill),
    Group(Box<Group>),
    Problem(Box<Problem>),
    Nothing,
}

impl From<Problem> for Visit {
    fn from(problem: Problem) -> Self {
        Self::Problem(Box::new(problem))
    }
}

impl Walk<'_> {
    pub fn run(&self, folder: &Path) -> WalkResult {
        let mut result = WalkResult::default();
        let mut visits = vec![self.visit_top(folder)];
        let mut entered = HashSet::default();
        for level in 0.. {
            let mut groups = Vec::new();
            for visit in visits {
                match visit {
                    Visit::Skill(skill) => {
                        groups
                            .extend(self.inside(&skill).filter(|it| entered.insert(it.folder.real.clone())));
                        result.skills.push(skill);
                    }
                    Visit::Problem(problem) => result.problems.push(*problem),
                    Visit::Group(group) if entered.insert(group.folder.real.clone()) => groups.push(*group),
                    Visit::Group(_) | Visit::Nothing => {}
                }
            }
            result.apply_limits(folder, level, &mut groups);
            if groups.is_empty() || (level > 0 && self.reader.source.flat_folders.contains(folder)) {
                break;
            }
            let entries =
                groups.iter().flat_map(|group| group.entries.iter().map(move |entry| (group, entry)));
            let entries: Vec<_> = entries.filter(|(_, (name, _))| !self.skips(name)).collect();
            let links = entries.iter().filter(|(_, (_, kind))| kind.is_symlink());
            result.links.extend(links.map(|(group, (name, _))| group.folder.real.join(name)));
            visits = read_in_parallel(&entries, self.heartbeat, |(group, (name, kind))| {
                self.visit_entry(&group.folder, name, *kind, level == 0)
            });
        }
        result
    }

    fn skips(&self, name: &OsStr) -> bool {
        let source = self.reader.source;
        let is_entered = source.enters_dot_folders && name != ".git" && name != "node_modules";
        is_generated_name(name) || (is_skipped(name) && !is_entered)
    }

    /// The folders inside a skill, if the source looks there and there are any.
    fn inside(&self, skill: &WalkedSkill) -> Option<Group> {
        if !self.reader.source.enters_skills {
            return None;
        }
        let (path, real) = match skill {
            WalkedSkill::Read(skill) => (skill.file.base_dir(), skill.file.real_folder.as_deref()?),
            WalkedSkill::Unread(it) => {
                (it.file.path.parent()?, it.file.real.parent().filter(|_| it.has_own_folder)?)
            }
        };
        let Visit::Group(mut group) = list(ResolvedPath { path: path.into(), real: real.into() }) else {
            return None;
        };
        group.entries.retain(|(_, kind)| !kind.is_file());
        (!group.entries.is_empty()).then_some(*group)
    }

    fn visit_top(&self, folder: &Path) -> Visit {
        match folder.symlink_metadata().map_err(|error| error.kind()) {
            Err(io::ErrorKind::NotFound) => return Visit::Nothing,
            Err(io::ErrorKind::NotADirectory) => {
                let link_text = folder.parent().and_then(|parent| self.link_text(parent));
                return link_text.map_or(Visit::Nothing, Visit::from);
            }
            _ => {}
        }
        match self.reader.follow(folder) {
            Ok((real, metadata)) if metadata.is_dir() => {
                let folder = ResolvedPath { path: folder.to_owned(), real };
                if self.reader.source.folders_may_be_skills {
                    self.visit_folder(folder)
                } else {
                    list(folder)
                }
            }
            Ok(_) if self.reader.source.folders_may_be_skills && is_markdown(folder) => {
                self.visit_named_file(folder)
            }
            Ok(_) => {
                let message = "skills are looked for here, but this is not a folder";
                let not_a_folder = || Problem::warning(ProblemCode::Unreadable, folder, message);
                self.link_text(folder).unwrap_or_else(not_a_folder).into()
            }
            Err(problem) => problem.into(),
        }
    }

    /// A manifest may name a Markdown file, which then counts as if it lay directly in a skill folder.
    fn visit_named_file(&self, file: &Path) -> Visit {
        let (Some(parent), Some(name)) = (file.parent(), file.file_name()) else { return Visit::Nothing };
        match self.reader.follow(parent) {
            Ok((real, _)) => self.unread(&ResolvedPath { path: parent.to_owned(), real }, name, false),
            Err(problem) => problem.into(),
        }
    }

    fn visit_entry(&self, parent: &ResolvedPath, name: &OsStr, kind: FileType, is_top: bool) -> Visit {
        let entry = parent.join(name);
        if kind.is_dir() {
            return self.visit_folder(entry);
        }
        if kind.is_symlink() && !entry.real.is_file() {
            match self.reader.follow(&entry.path) {
                Ok((real, metadata)) if metadata.is_dir() => {
                    return self.visit_linked_folder(parent, ResolvedPath { path: entry.path, real });
                }
                Ok(_) => {}
                Err(problem) => return problem.into(),
            }
        }
        if is_top && is_markdown(&entry.path) {
            self.unread(parent, name, false)
        } else if kind.is_file() && entry.path.extension().is_none() {
            self.link_text(&entry.path).map_or(Visit::Nothing, Visit::from)
        } else {
            Visit::Nothing
        }
    }

    /// A link may lead to a folder that holds it only if that is the source's own top, and a skill.
    fn visit_linked_folder(&self, parent: &ResolvedPath, folder: ResolvedPath) -> Visit {
        let is_own_top = folder.real == self.reader.source.boundary && folder.real.join(SKILL_FILE).exists();
        if parent.real.starts_with(&folder.real) && !is_own_top {
            let message = "this link leads to a folder that holds it; repoint or remove it";
            return Problem::error(ProblemCode::LinkLoop, &folder.path, message).into();
        }
        self.visit_folder(folder)
    }

    fn visit_folder(&self, folder: ResolvedPath) -> Visit {
        if let Some(skill) = self.unchanged(&folder).or_else(|| self.read_usual_file(&folder)) {
            return Visit::Skill(WalkedSkill::Read(skill));
        }
        let usual = folder.real.join(SKILL_FILE);
        if !usual.symlink_metadata().is_err_and(|error| disk::is_absent(&error))
            && disk::has_exact_name(&usual)
        {
            return self.unread(&folder, SKILL_FILE.as_ref(), true);
        }
        let listed = list(folder);
        let Visit::Group(group) = &listed else { return listed };
        match group.entries.iter().find(|(name, _)| is_skill_file_name(name)) {
            Some((other_case, _)) => self.unread(&group.folder, other_case, true),
            None => listed,
        }
    }

    fn unread(&self, folder: &ResolvedPath, name: &OsStr, has_own_folder: bool) -> Visit {
        let location = SkillLocation::new(folder, name, has_own_folder, self.rank);
        Visit::Skill(WalkedSkill::Unread(Box::new(location)))
    }

    /// Nearly every skill is a plain `SKILL.md` behind no link, and such a file is read at once.
    fn read_usual_file(&self, folder: &ResolvedPath) -> Option<FingerprintedFile> {
        if folder.passes_a_link() {
            return None;
        }
        let location = SkillLocation::new(folder, SKILL_FILE.as_ref(), true, self.rank);
        let read = self.reader.read(&location.file.real, MAX_SKILL_BYTES).ok();
        let read = read.filter(|_| disk::has_exact_name(&location.file.real))?;
        location.interpret(self.reader, &location.file.real, Ok(read)).ok().map(Into::into)
    }

    fn unchanged(&self, folder: &ResolvedPath) -> Option<FingerprintedFile> {
        let known = *self.known.get(folder.path.as_os_str())?;
        let file = folder.real.join(SKILL_FILE);
        if known.file.rank != self.rank || file.as_os_str() != known.file.real.as_os_str() {
            return None;
        }
        let is_touched = self.touched_folders.map(|it| it.contains(folder.real.as_os_str()));
        // An event outweighs a fingerprint, which on Windows two files can share.
        if is_touched == Some(true) {
            return None;
        }
        let is_untouched =
            is_touched.is_some() && known.file.dependencies.is_empty() && !folder.passes_a_link();
        let holds = is_untouched
            || (known.fingerprint? == FileFingerprint::of(&file.symlink_metadata().ok()?)?
                && !policy_file::may_exist(&folder.real));
        holds.then(|| known.clone())
    }

    fn link_text(&self, path: &Path) -> Option<Problem> {
        let (real, _) = self.reader.follow(path).ok()?;
        link_text::problem(path, &self.reader.read(&real, MAX_LINK_BYTES).ok()?.0)
    }
}

impl WalkResult {
    /// Drops the groups that lie past a limit, with a problem, and notes the others as listed.
    fn apply_limits(&mut self, folder: &Path, level: usize, groups: &mut Vec<Group>) {
        // The skill folder itself is not a grouping folder.
        let room = (MAX_GROUPING_FOLDERS + 1).saturating_sub(self.groups.len());
        if groups.len() > room {
            let message =
                format!("it has over {MAX_GROUPING_FOLDERS} grouping folders; the rest are not searched");
            self.problems.push(Problem::warning(ProblemCode::TooManyFolders, folder, message));
            groups.truncate(room);
        }
        self.groups.extend(groups.iter().map(|group| group.folder.real.as_path().into()));
        if level > MAX_GROUPING_LEVELS {
            let message =
                format!("only {MAX_GROUPING_LEVELS} levels of grouping folders are searched; move it up");
            let cut = groups.drain(..).filter(hides_a_skill);
            self.problems
                .extend(cut.map(|it| Problem::warning(ProblemCode::TooDeep, &it.folder.path, &message)));
        }
    }
}

/// Whether a skill lies further down. It looks at a bounded number of entries, and past those assumes so.
fn hides_a_skill(group: &Group) -> bool {
    let mut walk = ignore::WalkBuilder::new(&group.folder.real);
    walk.standard_filters(false).filter_entry(|entry| !is_skipped(entry.file_name()));
    let mut entries = walk.build().flatten().enumerate();
    entries.any(|(seen, entry)| seen >= MAX_DEEP_ENTRIES || is_skill_file_name(entry.file_name()))
}

/// Whether a file or folder of this name is passed over.
pub fn is_skipped(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules" || is_generated_name(name)
}

/// Maps `items` in order, with a beat for each.
pub(super) fn read_in_parallel<T: Sync, R: Send>(
    items: &[T],
    heartbeat: &Heartbeat,
    read: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    in_parallel(items, |item| {
        heartbeat.beat();
        read(item)
    })
}

/// Maps `items` in order. The threads are this call's own, so a read that hangs holds up nothing else.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], read: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let pool = (items.len() >= MIN_PARALLEL_ENTRIES).then(|| rayon::ThreadPoolBuilder::new().build());
    match pool {
        Some(Ok(pool)) => pool.install(|| items.par_iter().with_min_len(16).map(&read).collect()),
        _ => items.iter().map(read).collect(),
    }
}

fn list(folder: ResolvedPath) -> Visit {
    let entries = folder.real.read_dir().and_then(|entries| {
        entries
            .map(|entry| entry.and_then(|it| Ok((it.file_name(), it.file_type()?))))
            .collect::<Result<Vec<_>, _>>()
    });
    match entries {
        Ok(mut entries) => {
            // Links come last, so that a folder reached twice keeps its own path.
            entries.sort_unstable_by(|(a, a_kind), (b, b_kind)| {
                (a_kind.is_symlink(), a).cmp(&(b_kind.is_symlink(), b))
            });
            Visit::Group(Box::new(Group { folder, entries }))
        }
        Err(error) if disk::is_absent(&error) => Visit::Nothing,
        Err(error) => {
            Problem::error(ProblemCode::Unreadable, &folder.path, format!("it cannot be read: {error}"))
                .into()
        }
    }
}
