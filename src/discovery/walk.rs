//! Walks one skill folder, a level at a time and in parallel.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::skill_file::{self, OpenedSkill, POLICY_FOLDER, SKILL_FILE};
use super::source::{Place, SourceReader};
use super::{SkillFile, is_skill_file_name};
use crate::disk::FileFingerprint;
use crate::model::problem::{Problem, ProblemCode};

const MAX_GROUPING_LEVELS: usize = 4;
const MAX_GROUPING_FOLDERS: usize = 2_000;

#[derive(Clone)]
pub(super) struct Stamped {
    pub found: Arc<SkillFile>,
    pub stamp: Option<FileFingerprint>,
}

impl From<OpenedSkill> for Stamped {
    fn from(opened: OpenedSkill) -> Self {
        Self { found: Arc::new(opened.found), stamp: opened.stamp }
    }
}

#[derive(Default)]
pub(super) struct WalkResult {
    pub skills: Vec<Stamped>,
    pub problems: Vec<Problem>,
    /// The real folders that were listed.
    pub groups: Vec<Arc<Path>>,
    pub links: Vec<PathBuf>,
}

pub(super) struct Walk<'a> {
    pub reader: &'a SourceReader<'a>,
    pub rank: usize,
    /// Skills from the last scan that need no reading while their stamps hold, by their folder.
    pub known: &'a HashMap<&'a OsStr, &'a Stamped>,
}

struct Group {
    place: Place,
    entries: Vec<(OsString, FileType)>,
}

enum Visit {
    Skill(Stamped),
    Group(Box<Group>),
    Problems(Vec<Problem>),
    Nothing,
}

impl Walk<'_> {
    pub fn run(&self, folder: &Path) -> WalkResult {
        let mut harvest = WalkResult::default();
        let mut visits = vec![self.visit_top(folder)];
        let mut entered = HashSet::new();
        for level in 0.. {
            let mut groups = Vec::new();
            for visit in visits {
                match visit {
                    Visit::Skill(skill) => harvest.skills.push(skill),
                    Visit::Problems(problems) => harvest.problems.extend(problems),
                    Visit::Group(group) if entered.insert(group.place.real.clone()) => groups.push(*group),
                    Visit::Group(_) | Visit::Nothing => {}
                }
            }
            harvest.cut(folder, level, &mut groups);
            if groups.is_empty() {
                break;
            }
            let entries =
                groups.iter().flat_map(|group| group.entries.iter().map(move |entry| (group, entry)));
            let entries: Vec<_> = entries.filter(|(_, (name, _))| !self.skips(name)).collect();
            let links = entries.iter().filter(|(_, (_, kind))| kind.is_symlink());
            harvest.links.extend(links.map(|(group, (name, _))| group.place.real.join(name)));
            visits = (entries.par_iter().with_min_len(16))
                .map(|(group, (name, kind))| self.visit_entry(&group.place, name, *kind, level == 0))
                .collect();
        }
        harvest
    }

    fn skips(&self, name: &OsStr) -> bool {
        is_skipped(name) && !self.reader.source.enters_skipped
    }

    fn visit_top(&self, folder: &Path) -> Visit {
        if folder.symlink_metadata().is_err_and(|error| crate::disk::is_absent(&error)) {
            return Visit::Nothing;
        }
        match self.reader.follow(folder) {
            Ok((real, metadata)) if metadata.is_dir() => {
                let place = Place { path: folder.to_owned(), real };
                if self.reader.source.folders_may_be_skills { self.visit_folder(place) } else { list(place) }
            }
            Ok(_) => {
                let message = "skills are looked for here, but this is not a folder";
                Visit::Problems(vec![Problem::warning(ProblemCode::Unreadable, folder, message)])
            }
            Err(problem) => Visit::Problems(vec![problem]),
        }
    }

    fn visit_entry(&self, parent: &Place, name: &OsStr, kind: FileType, is_top: bool) -> Visit {
        let mut place = parent.join(name);
        if kind.is_dir() {
            return self.visit_folder(place);
        }
        let is_markdown = Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case("md"));
        if kind.is_symlink() && !place.real.is_file() {
            match self.reader.follow(&place.path) {
                Ok((real, _)) if parent.real.starts_with(&real) => {
                    let message = "this link leads to a folder that holds it; repoint or remove it";
                    return Visit::Problems(vec![Problem::error(
                        ProblemCode::LinkLoop,
                        &place.path,
                        message,
                    )]);
                }
                Ok((real, metadata)) if metadata.is_dir() => {
                    place.real = real;
                    return self.visit_folder(place);
                }
                Ok(_) => {}
                Err(problem) => return Visit::Problems(vec![problem]),
            }
        }
        if !(is_top && is_markdown) {
            return Visit::Nothing;
        }
        match skill_file::open_loose(self.reader, &place, self.rank) {
            Ok(opened) => opened.map_or(Visit::Nothing, |opened| Visit::Skill(opened.into())),
            Err(problems) => Visit::Problems(problems),
        }
    }

    fn visit_folder(&self, place: Place) -> Visit {
        if let Some(unchanged) = self.unchanged(&place) {
            return Visit::Skill(unchanged.clone());
        }
        // Trying the usual name first spares nearly every skill a listing of its folder.
        if let Some(opened) = skill_file::open_in_folder(self.reader, &place, SKILL_FILE.as_ref(), self.rank)
        {
            return Visit::Skill(opened.into());
        }
        let listed = list(place);
        let Visit::Group(group) = &listed else { return listed };
        let other_case = group.entries.iter().find(|(name, _)| is_skill_file_name(name));
        other_case
            .and_then(|(name, _)| skill_file::open_in_folder(self.reader, &group.place, name, self.rank))
            .map_or(listed, |opened| Visit::Skill(opened.into()))
    }

    fn unchanged(&self, place: &Place) -> Option<&Stamped> {
        let known = *self.known.get(place.path.as_os_str())?;
        let file = place.real.join(SKILL_FILE);
        let holds = known.found.rank == self.rank
            && file.as_os_str() == known.found.real.as_os_str()
            && FileFingerprint::of(&file.symlink_metadata().ok()?)? == known.stamp?
            && place.real.join(POLICY_FOLDER).symlink_metadata().is_err();
        holds.then_some(known)
    }
}

impl WalkResult {
    /// Drops the groups that lie past a limit, with a problem, and notes the others as listed.
    fn cut(&mut self, folder: &Path, level: usize, groups: &mut Vec<Group>) {
        // The skill folder itself is not a grouping folder.
        let room = MAX_GROUPING_FOLDERS + 1 - self.groups.len().min(MAX_GROUPING_FOLDERS + 1);
        if groups.len() > room {
            let message =
                format!("it has over {MAX_GROUPING_FOLDERS} grouping folders; the rest are not searched");
            self.problems.push(Problem::warning(ProblemCode::TooManyFolders, folder, message));
            groups.truncate(room);
        }
        self.groups.extend(groups.iter().map(|group| group.place.real.as_path().into()));
        if level > MAX_GROUPING_LEVELS {
            let message =
                format!("only {MAX_GROUPING_LEVELS} levels of grouping folders are searched; move it up");
            let cut = groups.drain(..).filter(|group| group.entries.iter().any(|(_, kind)| !kind.is_file()));
            self.problems
                .extend(cut.map(|it| Problem::warning(ProblemCode::TooDeep, &it.place.path, &message)));
        }
    }
}

/// Whether a file or folder of this name is passed over.
pub fn is_skipped(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "node_modules"
}

fn list(place: Place) -> Visit {
    let entries = place.real.read_dir().and_then(|entries| {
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
            Visit::Group(Box::new(Group { place, entries }))
        }
        Err(error) if crate::disk::is_absent(&error) => Visit::Nothing,
        Err(error) => {
            let message = format!("it cannot be read: {error}");
            Visit::Problems(vec![Problem::error(ProblemCode::Unreadable, &place.path, message)])
        }
    }
}
