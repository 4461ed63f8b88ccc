//! Finds the files of one name that no source reads, and says what would load each.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::advice::add_command;
use super::scans::scan_places;
use super::search::SKILLS;
use super::{Search, Sighting};
use crate::discovery::{SKILL_FILE, fallback_name, is_skill_file_name, is_skipped};
use crate::disk::{self, Heartbeat};
use crate::model::name;
use crate::store::{Manifest, Marketplace};

/// What a folder is to the workspace, which decides why a file in it is not read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Area {
    Workspace,
    MainCheckout,
    /// A root, with its aliasId.
    Root(String),
    /// An extension, with its name.
    Extension(String),
    /// The repository of a marketplace from which plugins were added.
    Marketplace,
    /// A skill folder that is read, or a skill that one links to.
    SkillFolder,
    /// A skill folder above the workspace.
    Above,
}

/// A file that looks like the skill, but is not read.
pub struct Stray {
    pub path: PathBuf,
    pub detail: String,
}

/// One search for the files that could have been the skill `key`.
pub struct StraySearch {
    pub key: String,
    /// The real files that the catalog has read.
    pub known_files: HashSet<Arc<Path>>,
    /// The folders that have a search of their own.
    pub searched_apart: HashSet<PathBuf>,
    /// Whether to look inside loaded skills and ignored folders too, which can take far longer.
    pub is_thorough: bool,
}

impl StraySearch {
    /// Searches the canonical folder `top`, and beats `heartbeat` as it goes.
    pub fn find(&self, top: &Path, area: &Area, heartbeat: &Heartbeat) -> Vec<Stray> {
        let skips = |folder: &Path| {
            heartbeat.beat();
            self.searched_apart.contains(folder)
                || (!self.is_thorough && self.known_files.contains(folder.join(SKILL_FILE).as_path()))
        };
        let also_wants = |folder: &Path, file: &OsStr| self.is_misplaced(folder, file);
        let search = Search { enters_ignored: self.is_thorough, skips: &skips, also_wants: &also_wants };
        let mut sightings = search.run(top).sightings;
        sightings.retain(|sighting| !self.known_files.contains(sighting.file.as_path()));

        // A header may give a skill another name than its folder's.
        let scan = scan_places(top, sightings.iter().filter(|it| is_skill(it)).map(Sighting::folder));
        let named = scan.skills.iter().filter(|file| file.key == self.key);
        let named: HashSet<_> = named.map(|file| file.path.as_ref()).collect();
        sightings.retain(|it| {
            let is_named = named.contains(it.file.as_path()) || self.is_key(&fallback_name(&it.file));
            (is_named || !is_skill(it)) && !self.is_link_to_known(&it.file)
        });
        let stray = |it: Sighting| Stray { detail: describe(&it, top, area), path: it.file };
        sightings.into_iter().map(stray).collect()
    }

    fn is_key(&self, text: &str) -> bool {
        name::key(text.trim_start_matches('.')) == self.key
    }

    fn is_link_to_known(&self, file: &Path) -> bool {
        disk::real_path(file).is_ok_and(|real| self.known_files.contains(real.as_path()))
    }

    /// Whether this is `NAME.md` among skills or commands, or a near miss such as `NAME/SKILLS.md`.
    fn is_misplaced(&self, folder: &Path, file: &OsStr) -> bool {
        let file = file.to_string_lossy();
        if file.strip_suffix(".md").is_some_and(|stem| self.is_key(stem)) {
            let mut nearest = folder.iter().rev().take(2);
            return nearest.any(|it| it == SKILLS || it == "commands") && !folder.join(SKILL_FILE).exists();
        }
        let near_misses =
            ["SKILLS.md", "SKILL.md.txt", "SKILL.md.md", "SKILL.txt", "SKILL.markdown", "SKILL"];
        near_misses.iter().any(|near| file.eq_ignore_ascii_case(near))
            && folder.file_name().is_some_and(|it| self.is_key(&it.to_string_lossy()))
    }
}

fn is_skill(sighting: &Sighting) -> bool {
    sighting.file.file_name().is_some_and(is_skill_file_name)
}

fn describe(sighting: &Sighting, top: &Path, area: &Area) -> String {
    if !is_skill(sighting) {
        return describe_misplaced(sighting);
    }
    let own = sighting.folder();
    let below_top = own.strip_prefix(top).unwrap_or(own);
    let (cause, folder) = match (sighting.exclusion, sighting.outer_skill.as_deref(), area) {
        (_, _, Area::MainCheckout) => ("it lies in the main checkout, and not in this worktree".into(), own),
        (_, _, Area::Above) => ("it lies above the workspace, where no skill folder is read".into(), top),
        (Some(exclusion), _, _) => (format!("it is not read, because {exclusion}"), own),
        (None, _, Area::Root(label)) => (format!("it lies outside the folders of the root {label}"), top),
        (None, Some(outer), _) if outer != top || *area == Area::SkillFolder => {
            (format!("it lies inside the skill {}, which is not searched", outer.display()), outer)
        }
        (None, _, Area::Extension(label)) => {
            (format!("the manifest of {label} does not name its folder"), own)
        }
        (None, _, Area::Marketplace) => ("it belongs to no plugin that was added".into(), own),
        (None, _, Area::SkillFolder) if below_top.iter().any(is_skipped) => {
            ("it lies in a dot-folder, which is not searched".into(), own)
        }
        (None, _, Area::SkillFolder) => ("the search of its skill folder does not reach it".into(), own),
        (None, _, Area::Workspace) => {
            let cause = "it lies outside the skill folders from here up to the workspace's top";
            (cause.into(), package_of(sighting, top))
        }
    };
    // A plugin or a marketplace would give only what its manifest names.
    let is_packaged = Manifest::file_in(folder).is_some() || Marketplace::find(folder).is_some();
    let is_sure = sighting.exclusion.is_none() && (!is_packaged || matches!(area, Area::Root(_)));
    format!("{cause}; to load it, run {}", add_command(if is_sure { folder } else { own }))
}

fn describe_misplaced(sighting: &Sighting) -> String {
    let is_near_miss = sighting.file.file_name().is_some_and(|file| {
        file.to_string_lossy()
            .to_ascii_uppercase()
            .split('.')
            .next()
            .is_some_and(|it| it.starts_with("SKILL"))
    });
    match is_near_miss {
        true => format!("a skill's file must be called {SKILL_FILE}; rename it"),
        false => format!(
            "this Markdown file is not read as a skill or a command; move it to .agents/skills/{}/{SKILL_FILE}",
            fallback_name(&sighting.file)
        ),
    }
}

/// The folder below `top` that a skill is published with: `web` for `web/.agents/skills/lint`.
fn package_of<'a>(sighting: &'a Sighting, top: &Path) -> &'a Path {
    let Some(skills) = sighting.skills_folder(top) else { return sighting.folder() };
    let package = skills.ancestors().skip(1).find(|it| !it.file_name().is_some_and(is_skipped));
    package.filter(|package| package.starts_with(top) && *package != top).unwrap_or(skills)
}
