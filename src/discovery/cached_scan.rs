//! A source's scan, and how it is brought up to date at the least cost.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::commands;
use super::scan::{Scan, precedence};
use super::skill_file::SkillFile;
use super::source::{Source, SourceReader};
use super::walk::{FingerprintedFile, KnownSkills, Walk, WalkResult, WalkedSkill, read_in_parallel};
use crate::disk::{self, FileFingerprint, Heartbeat, fault};
use crate::model::problem::{Problem, ProblemCode};

const MAX_SKILLS: usize = 100_000;

/// The places where a change can alter a scan.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct WatchTargets {
    /// The real folders whose entries matter: those that hold skills, and each skill's own.
    pub folders: Vec<Arc<Path>>,
    /// Paths that may not exist yet, or may lead elsewhere later.
    pub paths: Vec<PathBuf>,
}

/// A scan, with what is needed to update it. An update keeps each `Arc` whose content is the same.
#[derive(Clone, Default)]
pub struct CachedScan {
    pub scan: Arc<Scan>,
    pub targets: Arc<WatchTargets>,
    /// There is one for each of the scan's files.
    fingerprints: Vec<Option<FileFingerprint>>,
    /// Whether the source stopped answering, so that this scan holds nothing but that problem.
    pub is_unresponsive: bool,
}

impl CachedScan {
    pub fn new(source: &Source) -> Self {
        Self::default().rescan(source, None, &Heartbeat::default())
    }

    pub(super) fn unresponsive(source: &Source) -> Self {
        let folder = &source.boundary;
        let problem = Problem::error(ProblemCode::Unreadable, folder, disk::unresponsive(folder));
        Self {
            scan: Arc::new(Scan::new(Vec::new(), vec![problem])),
            is_unresponsive: true,
            ..Self::default()
        }
    }

    /// Walks the whole source, and reads only the files whose fingerprints do not vouch for them.
    /// If only the real paths `touched` have changed, the skills elsewhere are not looked at.
    pub(super) fn rescan(&self, source: &Source, touched: Option<&[PathBuf]>, heartbeat: &Heartbeat) -> Self {
        let _ = fault::point("scan");
        // A source whose folder has gone is about to be replaced as a whole. Emptying it here would
        // blame each skill for the absence of its root.
        let Some(reader) = source.open() else { return self.clone() };
        let WalkResult { skills, mut problems, groups: mut folders, links: mut paths } =
            self.walk(&reader, touched, heartbeat);
        problems.extend(unfetched_submodules(source));
        let mut skills =
            read_each_file_once(skills, &reader, heartbeat, &mut problems, &mut folders, &mut paths);
        if skills.len() > MAX_SKILLS {
            let message = format!("it has over {MAX_SKILLS} skills, and the rest are left out; split it");
            problems.push(Problem::error(ProblemCode::TooManySkills, &source.boundary, message));
            skills.truncate(MAX_SKILLS);
        }
        skills.sort_by(|a, b| precedence(&a.file).cmp(&precedence(&b.file)));
        self.share_unchanged(&mut skills);

        let (files, fingerprints) = skills.into_iter().map(|skill| (skill.file, skill.fingerprint)).unzip();
        Self {
            scan: same_if_equal(&self.scan, Scan::new(files, problems)),
            targets: same_if_equal(&self.targets, WatchTargets { folders, paths }),
            fingerprints,
            is_unresponsive: false,
        }
    }

    fn walk(&self, reader: &SourceReader, touched: Option<&[PathBuf]>, heartbeat: &Heartbeat) -> WalkResult {
        let fingerprinted = |(file, &fingerprint): (&Arc<SkillFile>, &Option<FileFingerprint>)| {
            FingerprintedFile { file: file.clone(), fingerprint }
        };
        let previous: Vec<FingerprintedFile> =
            self.scan.skills.iter().zip(&self.fingerprints).map(fingerprinted).collect();
        let known = previous.iter().map(|it| (it.file.base_dir().as_os_str(), it)).collect();
        let touched_folders = touched.and_then(|touched| self.folders_holding(touched, &known));

        let folders = reader.source.folders.iter().chain(&reader.source.command_folders);
        let mut all = WalkResult { links: folders.clone().cloned().collect(), ..WalkResult::default() };
        let mut tops = HashSet::new();
        for (rank, folder) in folders.enumerate() {
            let result = if rank < reader.source.folders.len() {
                Walk { reader, rank, known: &known, touched_folders: touched_folders.as_ref(), heartbeat }
                    .run(folder)
            } else {
                commands::walk(reader, rank, folder)
            };
            all.skills.extend(result.skills);
            // A skill folder that is a link to an earlier one would only repeat its problems.
            if result.groups.first().is_none_or(|top| tops.insert(top.clone())) {
                all.problems.extend(result.problems);
                all.groups.extend(result.groups);
                all.links.extend(result.links);
            }
        }
        all
    }

    /// The watched folder at or above each of `touched`. The result is `None` if any skill may have
    /// changed, because a path lies in no such folder or is itself a folder of several skills.
    fn folders_holding<'a>(&self, touched: &'a [PathBuf], known: &KnownSkills) -> Option<HashSet<&'a OsStr>> {
        let watched: HashSet<_> = self.targets.folders.iter().map(|folder| folder.as_os_str()).collect();
        let mut folders = HashSet::new();
        for path in touched {
            let folder = path.ancestors().map(Path::as_os_str).find(|it| watched.contains(it))?;
            if folder == path.as_os_str() && !known.contains_key(folder) {
                return None;
            }
            folders.insert(folder);
        }
        Some(folders)
    }

    /// Whether a skill that `earlier` could load is gone or broken, as it is in the middle of a save.
    pub(super) fn lost_a_skill_of(&self, earlier: &Self) -> bool {
        let [gone, new] = self.scan.changes_since(&earlier.scan).map(|files| {
            files
                .into_iter()
                .filter(|file| file.header.is_some())
                .map(|file| &file.path)
                .collect::<HashSet<_>>()
        });
        !gone.is_subset(&new)
    }

    fn share_unchanged(&self, skills: &mut [FingerprintedFile]) {
        let mut earlier = self.scan.skills.iter().peekable();
        for FingerprintedFile { file, .. } in skills {
            while earlier.next_if(|it| !Arc::ptr_eq(it, file) && precedence(it) < precedence(file)).is_some()
            {
            }
            if let Some(same) = earlier.next_if(|it| *it == file) {
                *file = same.clone();
            }
        }
    }

    /// Reads again only the skills at the real paths `touched`. The result is `None` unless each of
    /// those is, or lies directly in, a known skill that keeps its name and place.
    pub(super) fn reread_skills(&self, source: &Source, touched: &[PathBuf]) -> Option<Self> {
        let positions_of = |is_wanted: &mut dyn FnMut(&SkillFile) -> bool| -> Vec<_> {
            (0..self.scan.skills.len()).filter(|&at| is_wanted(&self.scan.skills[at])).collect()
        };
        let mut files: HashSet<&OsStr> = touched.iter().map(|path| path.as_os_str()).collect();
        let mut positions =
            positions_of(&mut |it| it.real_folder.is_none() && files.remove(it.real.as_os_str()));
        let mut folders: HashSet<&OsStr> =
            files.into_iter().filter_map(|file| Path::new(file).parent()).map(Path::as_os_str).collect();
        positions.extend(positions_of(&mut |it| {
            it.real_folder.as_ref().is_some_and(|folder| folders.remove(folder.as_os_str()))
        }));
        if !folders.is_empty() {
            return None;
        }

        let (mut files, mut fingerprints) = (self.scan.skills.clone(), self.fingerprints.clone());
        for at in positions {
            let FingerprintedFile { file, fingerprint } = files[at].reopen(source)?.into();
            let before = &files[at];
            let keeps_place = precedence(&file) == precedence(before)
                && file.real == before.real
                && file.dependencies == before.dependencies;
            if !keeps_place {
                return None;
            }
            fingerprints[at] = fingerprint;
            if file != *before {
                files[at] = file;
            }
        }
        let scan = same_if_equal(&self.scan, self.scan.with_files(files));
        Some(Self { scan, targets: self.targets.clone(), fingerprints, is_unresponsive: false })
    }
}

/// Reads the skills that the walk left unread. A real file is read by the first path that leads to
/// it, and remembers the others. Whatever must be watched is added to `folders` and `paths`.
fn read_each_file_once(
    walked: Vec<WalkedSkill>,
    reader: &SourceReader,
    heartbeat: &Heartbeat,
    problems: &mut Vec<Problem>,
    folders: &mut Vec<Arc<Path>>,
    paths: &mut Vec<PathBuf>,
) -> Vec<FingerprintedFile> {
    let real_files: Vec<Arc<Path>> = (walked.iter().inspect(|_| heartbeat.beat()))
        .map(|skill| match skill {
            WalkedSkill::Read(skill) => skill.file.real.clone(),
            WalkedSkill::Unread(it) => it.resolve(reader).unwrap_or_else(|_| it.file.real.clone()).into(),
        })
        .collect();
    // A file may be a skill in a folder of its own and yet no skill as a loose file, so each is tried.
    let mut seen = HashSet::with_capacity(walked.len());
    let unread: Vec<_> = (walked.iter().zip(&real_files).enumerate())
        .filter_map(|(position, (skill, real))| match skill {
            WalkedSkill::Read(_) => {
                seen.insert((real.as_os_str(), true));
                None
            }
            WalkedSkill::Unread(it) => {
                seen.insert((real.as_os_str(), it.has_own_folder)).then_some((position, it))
            }
        })
        .collect();
    let read = read_in_parallel(&unread, heartbeat, |(position, location)| {
        (*position, location.open(reader).map(FingerprintedFile::from))
    });
    let mut read: HashMap<_, _> = read.into_iter().collect();

    let mut skills: Vec<FingerprintedFile> = Vec::with_capacity(walked.len());
    let mut paths_to: HashMap<&OsStr, Vec<Arc<Path>>> = HashMap::with_capacity(walked.len());
    for (position, (skill, real)) in walked.into_iter().zip(&real_files).enumerate() {
        let (path, skill) = match skill {
            WalkedSkill::Read(skill) => {
                folders.extend(skill.file.real_folder.clone());
                (skill.file.path.clone(), Some(skill))
            }
            WalkedSkill::Unread(location) => {
                folders
                    .extend(location.file.real.parent().filter(|_| location.has_own_folder).map(Arc::from));
                paths.extend((**real != location.file.real).then_some(location.file.real));
                let skill = read.remove(&position).and_then(|it| it.map_err(|it| problems.extend(it)).ok());
                (location.file.path.into(), skill)
            }
        };
        match (paths_to.get_mut(real.as_os_str()), skill) {
            (Some(other_paths), _) => other_paths.push(path),
            (None, Some(skill)) => {
                paths.extend_from_slice(&skill.file.dependencies);
                paths_to.insert(real.as_os_str(), Vec::new());
                skills.push(skill);
            }
            (None, None) => {}
        }
    }
    for FingerprintedFile { file, .. } in &mut skills {
        let mut other_paths = paths_to.remove(file.real.as_os_str()).unwrap_or_default();
        other_paths.retain(|path| *path != file.path);
        if other_paths != file.other_paths {
            Arc::make_mut(file).other_paths = other_paths;
        }
    }
    skills
}

/// The empty submodules that lie in one of the source's folders, or would hold one.
fn unfetched_submodules(source: &Source) -> Vec<Problem> {
    let mut problems = disk::unfetched_submodules(&source.boundary);
    problems.retain(|problem| {
        let submodule = Path::new(&problem.path);
        source.folders.iter().any(|folder| submodule.starts_with(folder) || folder.starts_with(submodule))
    });
    problems
}

fn same_if_equal<T: PartialEq>(before: &Arc<T>, now: T) -> Arc<T> {
    if **before == now { before.clone() } else { Arc::new(now) }
}
