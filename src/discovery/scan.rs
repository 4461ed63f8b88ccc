//! The skill files that one source holds, and how two scans of it differ.

mod names;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use self::names::{Names, name_of};
use super::skill_file::SkillFile;
use crate::model::problem::Problem;
use crate::text::fuzzy::Letters;

/// What a source held when it was scanned. An unchanged file keeps its `Arc` from scan to scan.
#[derive(Debug, Default)]
pub struct Scan {
    /// The files stand by key, then by precedence. One real file appears once.
    pub skills: Vec<Arc<SkillFile>>,
    names: Arc<Names>,
    /// The positions of the files that were reached through a link.
    linked: Vec<usize>,
    /// The problems that belong to no skill.
    pub problems: Vec<Problem>,
    /// Positions in `skills`, by real file and by real folder.
    by_real_path: OnceLock<HashMap<Arc<Path>, usize>>,
}

impl PartialEq for Scan {
    fn eq(&self, other: &Self) -> bool {
        self.skills == other.skills && self.problems == other.problems
    }
}

impl Eq for Scan {}

impl Scan {
    pub(super) fn new(files: Vec<Arc<SkillFile>>, problems: Vec<Problem>) -> Self {
        let linked = (0..files.len()).filter(|&position| files[position].is_linked()).collect();
        Self { names: Arc::new(Names::of(&files)), linked, skills: files, problems, ..Self::default() }
    }

    /// The same scan with newer `files`, which have the same keys and paths.
    pub(super) fn with_files(&self, files: Vec<Arc<SkillFile>>) -> Self {
        let keeps_name = |(a, b): (&Arc<SkillFile>, _)| Arc::ptr_eq(a, b) || name_of(a) == name_of(b);
        if !files.iter().zip(&self.skills).all(keeps_name) {
            return Self::new(files, self.problems.clone());
        }
        let (names, linked, problems) = (self.names.clone(), self.linked.clone(), self.problems.clone());
        Self { skills: files, names, linked, problems, ..Self::default() }
    }

    /// The files whose keys sort at or after `key`.
    pub fn files_from(&self, key: &str) -> &[Arc<SkillFile>] {
        &self.skills[self.names.count_before(key)..]
    }

    /// The files whose names may hold all of `letters` but for `tolerance` of them, each with its name.
    pub fn files_with(
        &self,
        letters: Letters,
        tolerance: usize,
    ) -> impl Iterator<Item = (&Arc<SkillFile>, &str)> {
        self.names.with(letters, tolerance).map(|(position, name)| (&self.skills[position], name))
    }

    pub fn linked_files(&self) -> impl Iterator<Item = &Arc<SkillFile>> {
        self.linked.iter().map(|&position| &self.skills[position])
    }

    /// The skill whose file, or whose own folder, really is at `real`.
    pub fn file_at(&self, real: &Path) -> Option<&Arc<SkillFile>> {
        let index = self.by_real_path.get_or_init(|| {
            let mut index = HashMap::new();
            for (position, file) in self.skills.iter().enumerate() {
                index
                    .extend(file.real_folder.iter().chain([&file.real]).map(|path| (path.clone(), position)));
            }
            index
        });
        index.get(real).map(|&position| &self.skills[position])
    }

    /// The files that only `earlier` has, and those that only this scan has. An edited file is in both.
    pub fn changes_since<'a>(&'a self, earlier: &'a Self) -> [Vec<&'a SkillFile>; 2] {
        let (mut gone, mut new) = (Vec::new(), Vec::new());
        let (mut before, mut now) = (earlier.skills.iter().peekable(), self.skills.iter().peekable());
        while !std::ptr::eq(self, earlier) {
            match (before.peek(), now.peek()) {
                (None, None) => break,
                (Some(old), Some(current)) if Arc::ptr_eq(old, current) => drop((before.next(), now.next())),
                (Some(old), current) if current.is_none_or(|it| precedence(old) <= precedence(it)) => {
                    gone.extend(before.next().map(Arc::as_ref));
                }
                _ => new.extend(now.next().map(Arc::as_ref)),
            }
        }
        [gone, new]
    }
}

/// Among namesakes in one skill folder, the one whose folder has the skill's name wins, so that a
/// backup such as `pdf.bak/` never beats `pdf/`.
pub(super) fn precedence(file: &SkillFile) -> (&str, usize, bool, &[u8]) {
    (&file.key, file.rank, file.other_folder_key.is_some(), file.path.as_os_str().as_encoded_bytes())
}
