//! A source's scan, and how it is brought up to date at the least cost.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::walk::{Stamped, Walk, WalkResult};
use super::{SkillFile, Source, is_skipped};
use crate::disk::{FileFingerprint, fault};
use crate::model::problem::{Problem, ProblemCode};

const MAX_SKILLS: usize = 100_000;

/// What a source holds.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Scan {
    /// By key, then by precedence. One real file appears once.
    pub skills: Vec<Arc<SkillFile>>,
    /// Those that belong to no skill.
    pub problems: Vec<Problem>,
}

/// Where a change can alter a scan.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct WatchTargets {
    /// Real folders whose entries matter.
    pub folders: Vec<Arc<Path>>,
    /// How many of them, from the first, hold skills rather than are one.
    groups: usize,
    /// Paths that may not exist yet, or may lead elsewhere later.
    pub paths: Vec<PathBuf>,
}

/// A newer survey keeps the very same `scan` and `footprint` unless they really differ.
#[derive(Clone, Default)]
pub struct CachedScan {
    pub scan: Arc<Scan>,
    pub footprint: Arc<WatchTargets>,
    /// One for each of the scan's skills.
    stamps: Vec<Option<FileFingerprint>>,
}

impl CachedScan {
    pub fn new(source: &Source) -> Self {
        Self::default().sweep(source)
    }

    /// Brings the survey up to date after changes at the real paths `touched`, and nowhere else.
    pub fn update(&self, source: &Source, touched: &[PathBuf]) -> Self {
        self.reread_skills(source, touched).unwrap_or_else(|| self.sweep(source))
    }

    /// Walks the whole source, reading only the files whose stamps do not vouch for them.
    pub fn sweep(&self, source: &Source) -> Self {
        let _ = fault::point("scan");
        // A source whose folder has gone is about to be replaced as a whole. Emptying it here would
        // blame each skill for the absence of its root.
        let Some(reader) = source.enter() else { return self.clone() };
        let previous: Vec<_> = self.stamped().collect();
        let known = previous.iter().map(|it| (it.found.base_dir().as_os_str(), it)).collect();
        let walk = |(rank, folder): (_, &PathBuf)| Walk { reader: &reader, rank, known: &known }.run(folder);
        let harvests: Vec<_> = source.folders.par_iter().enumerate().map(walk).collect();

        let mut all = WalkResult { links: source.folders.clone(), ..WalkResult::default() };
        // A skill folder that is a link to an earlier one would only repeat its problems.
        let mut tops = HashSet::new();
        let is_new = |harvest: &WalkResult| harvest.groups.first().is_none_or(|top| tops.insert(top.clone()));
        for harvest in harvests.into_iter().filter(is_new) {
            all.skills.extend(harvest.skills);
            all.problems.extend(harvest.problems);
            all.groups.extend(harvest.groups);
            all.links.extend(harvest.links);
        }
        let WalkResult { mut skills, mut problems, groups: mut folders, links: mut paths } = all;
        let groups = folders.len();
        folders.extend(skills.iter().filter_map(|skill| skill.found.real_folder.clone()));
        paths.extend(skills.iter().flat_map(|skill| skill.found.dependencies.iter().cloned()));

        let mut seen = HashSet::with_capacity(skills.len());
        let is_first: Vec<_> = skills.iter().map(|skill| seen.insert(skill.found.real.as_os_str())).collect();
        let mut is_first = is_first.into_iter();
        skills.retain(|_| is_first.next() == Some(true));
        if skills.len() > MAX_SKILLS {
            let message = format!("it has over {MAX_SKILLS} skills, and the rest are left out; split it");
            problems.push(Problem::error(ProblemCode::TooManySkills, &source.boundary, message));
            skills.truncate(MAX_SKILLS);
        }
        skills.sort_by(|a, b| precedence(&a.found).cmp(&precedence(&b.found)));
        self.share_unchanged(&mut skills);

        let (skills, stamps) = skills.into_iter().map(|skill| (skill.found, skill.stamp)).unzip();
        Self {
            scan: same_if_equal(&self.scan, Scan { skills, problems }),
            footprint: same_if_equal(&self.footprint, WatchTargets { folders, groups, paths }),
            stamps,
        }
    }

    /// Scans the dot-folders and `node_modules` that this survey passed over, to explain what it missed.
    pub fn scan_skipped(&self, source: &Source) -> Arc<Scan> {
        let groups = &self.footprint.folders[..self.footprint.groups];
        let entries = groups.iter().filter_map(|group| group.read_dir().ok()).flatten().flatten();
        let mut skipped = source.clone();
        skipped.folders =
            entries.filter(|entry| is_skipped(&entry.file_name())).map(|it| it.path()).collect();
        (skipped.folders_may_be_skills, skipped.enters_skipped) = (true, true);
        Self::new(&skipped).scan
    }

    /// Whether a skill that `earlier` could load is gone or broken, as it is in the middle of a save.
    pub fn lost_a_skill_of(&self, earlier: &Self) -> bool {
        if Arc::ptr_eq(&self.scan, &earlier.scan) {
            return false;
        }
        let (before, after) = (&earlier.scan.skills, &self.scan.skills);
        let same = before.iter().zip(after).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        let pairs = before[same..].iter().rev().zip(after[same..].iter().rev());
        let same_at_end = pairs.take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        let loadable = |skills: &[Arc<SkillFile>]| -> HashSet<_> {
            let middle = skills[same..skills.len() - same_at_end].iter();
            middle.filter(|found| found.header.is_some()).map(|found| found.path.clone()).collect()
        };
        !loadable(before).is_subset(&loadable(after))
    }

    fn stamped(&self) -> impl Iterator<Item = Stamped> {
        self.scan
            .skills
            .iter()
            .zip(&self.stamps)
            .map(|(found, &stamp)| Stamped { found: found.clone(), stamp })
    }

    /// Later stages tell an unchanged skill by its address.
    fn share_unchanged(&self, skills: &mut [Stamped]) {
        let before: HashMap<_, _> = self.scan.skills.iter().map(|it| (it.path.as_os_str(), it)).collect();
        if before.is_empty() {
            return;
        }
        for skill in skills {
            if let Some(&same) = before.get(skill.found.path.as_os_str()).filter(|it| ***it == skill.found) {
                skill.found = same.clone();
            }
        }
    }

    fn positions(&self, mut is_wanted: impl FnMut(&SkillFile) -> bool) -> Vec<usize> {
        (0..self.stamps.len()).filter(|&at| is_wanted(&self.scan.skills[at])).collect()
    }

    /// `None` unless every touched path is, or lies directly in, a known skill that keeps its place.
    fn reread_skills(&self, source: &Source, touched: &[PathBuf]) -> Option<Self> {
        let mut files: HashSet<&OsStr> = touched.iter().map(|path| path.as_os_str()).collect();
        let mut positions =
            self.positions(|it| it.real_folder.is_none() && files.remove(it.real.as_os_str()));
        let mut unexplained: HashSet<&OsStr> =
            files.into_iter().filter_map(|file| Path::new(file).parent()).map(Path::as_os_str).collect();
        positions.extend(
            self.positions(|it| it.real_folder.as_ref().is_some_and(|it| unexplained.remove(it.as_os_str()))),
        );
        if !unexplained.is_empty() {
            return None;
        }

        let (mut skills, mut stamps) = (self.scan.skills.clone(), self.stamps.clone());
        for at in positions {
            let Stamped { found, stamp } = skills[at].reopen(source)?.into();
            let before = &skills[at];
            let keeps_place = precedence(&found) == precedence(before)
                && found.real == before.real
                && found.dependencies == before.dependencies;
            if !keeps_place {
                return None;
            }
            stamps[at] = stamp;
            if found != *before {
                skills[at] = found;
            }
        }
        let scan = same_if_equal(&self.scan, Scan { skills, problems: self.scan.problems.clone() });
        Some(Self { scan, footprint: self.footprint.clone(), stamps })
    }
}

fn precedence(found: &SkillFile) -> (&str, usize, &[u8]) {
    (&found.key, found.rank, found.path.as_os_str().as_encoded_bytes())
}

fn same_if_equal<T: PartialEq>(before: &Arc<T>, now: T) -> Arc<T> {
    if **before == now { before.clone() } else { Arc::new(now) }
}
