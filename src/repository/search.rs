//! Finds skill files at any depth, and tells published ones from fixtures and ignored files.

use std::ffi::{OsStr, OsString};
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::discovery::{is_generated_name, is_skill_file_name};

/// How many folders one search lists. Ignored folders get what the others leave.
pub(super) const MAX_FOLDERS: usize = 50_000;
pub(super) const SKILLS: &str = "skills";

const NEVER_ENTERED: [&str; 4] = [".git", ".hg", ".jj", ".svn"];
const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", ".venv", "site-packages", "__pycache__"];
const TEST_FOLDERS: [&str; 11] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "test-data",
    "test_data",
    "fixtures",
    "__fixtures__",
    "test-fixtures",
    "e2e",
    "evals",
];
const RESOURCE_FOLDERS: [&str; 6] = ["assets", "examples", "references", "scripts", "templates", "vendor"];

/// Why a skill file is not one that its repository publishes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Exclusion {
    #[strum(to_string = "git ignores it")]
    Ignored,
    #[strum(to_string = "it belongs to an installed dependency, as in node_modules")]
    Dependency,
    #[strum(to_string = "it lies among tests or fixtures")]
    Fixture,
    #[strum(to_string = "it is a resource of the skill that holds it")]
    Resource,
}

/// A file that a search came across.
#[derive(Debug, Clone)]
pub struct Sighting {
    pub file: PathBuf,
    pub exclusion: Option<Exclusion>,
    /// The folder of the nearest skill above this one.
    pub outer_skill: Option<Arc<Path>>,
}

impl Sighting {
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// The nearest folder called `skills` that holds the file and lies below `top`.
    pub fn skills_folder(&self, top: &Path) -> Option<&Path> {
        let mut below_top =
            self.folder().ancestors().skip(1).take_while(|it| it.starts_with(top) && *it != top);
        below_top.find(|folder| folder.ends_with(SKILLS))
    }
}

/// What a search found, in the order of the paths.
#[derive(Default)]
pub struct SearchResult {
    pub sightings: Vec<Sighting>,
    /// Whether the limit left out folders that git does not ignore.
    pub is_cut: bool,
}

/// A walk through a whole folder. It follows no link, so it never leaves the folder.
pub struct Search<'a> {
    pub enters_ignored: bool,
    /// Says whether to stay out of a folder.
    pub skips: &'a dyn Fn(&Path) -> bool,
    /// Says whether to report a file of this name in this folder, besides every `SKILL.md`.
    pub also_wants: &'a dyn Fn(&Path, &OsStr) -> bool,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self { enters_ignored: false, skips: &|_| false, also_wants: &|_, _| false }
    }
}

/// A folder that is yet to be listed, with what it inherits from those above it.
#[derive(Clone, Default)]
struct Pending {
    path: PathBuf,
    /// The rules of each `.gitignore` above, outermost first.
    ignore_rules: Vec<Arc<Gitignore>>,
    exclusion: Option<Exclusion>,
    outer_skill: Option<Arc<Path>>,
    /// Whether the folder lies under `skills/` and in no skill, where `test` is a subject like any other.
    is_among_skills: bool,
}

impl Search<'_> {
    pub fn run(&self, top: &Path) -> SearchResult {
        let mut result = SearchResult::default();
        let mut room = MAX_FOLDERS;
        let ignore_rules = read_ignore_rules(top, &top.join(".git/info/exclude")).into_iter().collect();
        let is_among_skills = top.ends_with(SKILLS);
        let mut level =
            vec![Pending { path: top.to_owned(), ignore_rules, is_among_skills, ..Pending::default() }];
        let mut postponed = Vec::new();
        while !level.is_empty() {
            result.is_cut |= level.len() > room && !level[0].is_ignored();
            level.truncate(room);
            room -= level.len();
            let listed: Vec<_> = level.into_iter().map(|it| self.list(top, it)).collect();
            level = Vec::new();
            for (sightings, folders) in listed {
                result.sightings.extend(sightings);
                for folder in folders {
                    if folder.is_ignored() { postponed.push(folder) } else { level.push(folder) }
                }
            }
            if level.is_empty() && self.enters_ignored {
                level = std::mem::take(&mut postponed);
            }
        }
        result.sightings.sort_by(|a, b| (a.folder(), &a.file).cmp(&(b.folder(), &b.file)));
        result
    }

    /// Returns the folder's wanted files, and its subfolders.
    fn list(&self, top: &Path, mut folder: Pending) -> (Vec<Sighting>, Vec<Pending>) {
        let entries = sorted_entries(&folder.path);
        if !folder.is_ignored() && entries.iter().any(|(name, _)| name == ".gitignore") {
            folder.ignore_rules.extend(read_ignore_rules(&folder.path, &folder.path.join(".gitignore")));
        }
        let files = || entries.iter().filter(|(_, kind)| !kind.is_dir()).map(|(name, _)| name);
        let skill_file = files().find(|name| is_skill_file_name(name));
        let others =
            files().filter(|name| !is_skill_file_name(name) && (self.also_wants)(&folder.path, name));
        let sighting = |name| {
            let file = folder.path.join(name);
            let exclusion = folder.exclusion.or(folder.ignores(&file, false).then_some(Exclusion::Ignored));
            Sighting { file, exclusion, outer_skill: folder.outer_skill.clone() }
        };
        let sightings = skill_file.into_iter().chain(others).map(sighting).collect();

        // A folder's name says what lies below it, so a skill may itself be called `test`.
        if folder.path != top {
            folder.exclusion = folder.exclusion.or(folder.exclusion_by_name(top));
        }
        if skill_file.is_some() {
            (folder.outer_skill, folder.is_among_skills) = (Some(folder.path.as_path().into()), false);
        }
        let subfolders = (entries.iter())
            .filter(|(name, kind)| {
                kind.is_dir() && !is_one_of(name, &NEVER_ENTERED) && !is_generated_name(name)
            })
            .map(|(name, _)| folder.child(name))
            .filter(|child| !(self.skips)(&child.path));
        (sightings, subfolders.collect())
    }
}

impl Pending {
    fn child(&self, name: &OsStr) -> Self {
        let mut child = Self { path: self.path.join(name), ..self.clone() };
        child.is_among_skills |= name == SKILLS;
        if is_one_of(name, &DEPENDENCY_FOLDERS) {
            child.exclusion = Some(Exclusion::Dependency);
        } else if !self.is_ignored() && self.ignores(&child.path, true) {
            child.exclusion = Some(Exclusion::Ignored);
        }
        child
    }

    fn exclusion_by_name(&self, top: &Path) -> Option<Exclusion> {
        let name = self.path.file_name()?;
        let is_in_skill = self.outer_skill.as_deref().is_some_and(|outer| outer != top);
        if is_one_of(name, &TEST_FOLDERS) && !self.is_among_skills {
            return Some(Exclusion::Fixture);
        }
        (is_in_skill && is_one_of(name, &RESOURCE_FOLDERS)).then_some(Exclusion::Resource)
    }

    fn is_ignored(&self) -> bool {
        matches!(self.exclusion, Some(Exclusion::Ignored | Exclusion::Dependency))
    }

    /// The nearest `.gitignore` that mentions a path decides.
    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.ignore_rules.iter().rev().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn read_ignore_rules(folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
    // Git follows no link here either, and opening a FIFO would block.
    file.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
    let mut builder = GitignoreBuilder::new(folder);
    builder.add(file);
    builder.build().ok().map(Arc::new)
}

fn sorted_entries(folder: &Path) -> Vec<(OsString, FileType)> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut entries: Vec<_> = entries.filter_map(|it| Some((it.file_name(), it.file_type().ok()?))).collect();
    entries.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    entries
}

fn is_one_of(name: &OsStr, names: &[&str]) -> bool {
    names.iter().any(|it| name.eq_ignore_ascii_case(it))
}
