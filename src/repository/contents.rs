//! Decides what adding a folder means: which plugins, which root, and what is left out.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::advice::add_command;
use super::scans::{root_source, scan, scan_places};
use super::search::MAX_FOLDERS;
use super::{FoundPlugin, Search, Sighting, listed_plugins};
use crate::discovery::{self, SKILL_FILE, Scan, Source, SymlinkPolicy};
use crate::disk;
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::name;
use crate::model::problem::{Problem, Severity};
use crate::model::root::Root;
use crate::protocol::LeftOut;
use crate::store::{Manifest, Marketplace, PluginSource};

/// A message that sums up many things names only this many of them.
const MAX_NAMED: usize = 3;

/// What one folder has to offer.
#[derive(Debug, Default)]
pub struct Contents {
    /// Each of these has a skill.
    pub plugins: Vec<FoundPlugin>,
    /// Present if the folder becomes a root. These are the places that it reads besides the usual ones.
    pub root_folders: Option<Vec<String>>,
    pub left_out: Vec<LeftOut>,
}

impl Contents {
    /// Looks through the canonical folder `top`, and refuses one that has nothing to add.
    ///
    /// `usual` holds the skill folders that any root has, and `root` is the one that `top` already is.
    /// `has_extensions` says whether any that lie in `top` are registered.
    pub fn plan(
        top: &Path,
        usual: &[PathBuf],
        root: Option<&Root>,
        has_extensions: bool,
        workspace: &Path,
    ) -> Result<Self> {
        let mut planner = Planner::new(top, usual);
        let is_packaged = planner.take_declared_plugins()?;
        if !is_packaged {
            planner.take_inner_plugins();
        }
        let would_repeat = |root: &&Root| {
            root.alias_id.as_deref().is_some_and(|alias_id| planner.has_plugin_named(alias_id))
                || (!has_extensions && planner.has_skills_of(root))
        };
        if let Some(alias_id) = root.filter(would_repeat).and_then(|root| root.alias_id.as_deref()) {
            return Ok(Self::of_existing_root(top, usual, alias_id));
        }
        // Beside a marketplace's plugins lie the few skills that its maintainers use. Where most
        // skills lie outside the plugins, those are what the repository publishes.
        let loose = planner.loose_skills();
        if (!is_packaged || loose.len() > planner.reached.len()) && top != workspace {
            planner.take_root(&loose);
        }
        let contents = planner.finish(top == workspace);
        if contents.plugins.is_empty() && contents.root_folders.is_none() {
            return Err(contents.refusal(top, top == workspace));
        }
        Ok(contents)
    }

    /// An extension would give the root's skills again, free of their switches, or be hidden by its name.
    fn of_existing_root(top: &Path, usual: &[PathBuf], alias_id: &str) -> Self {
        let mut planner = Planner::new(top, usual);
        let detail = format!(
            "its manifest is not used, as it is already a root; run `skillcar root remove {alias_id}` first to add it as a plugin"
        );
        planner.leave_out(top, detail);
        planner.take_root(&planner.loose_skills());
        planner.finish(false)
    }

    fn refusal(&self, top: &Path, is_workspace: bool) -> Error {
        let (code, cause) = match is_workspace {
            true => (ErrorCode::RootIsOrigin, "is the workspace itself, whose skill folders need no adding"),
            false => (
                ErrorCode::NoSkills,
                "has no skill to add; a manifest, a marketplace file and SKILL.md at any depth were looked for",
            ),
        };
        let mut message = format!("{} {cause}", top.display());
        for LeftOut { path, detail } in self.left_out.iter().take(MAX_NAMED) {
            message += &format!(". {path} is left out: {detail}");
        }
        code.because(message)
    }
}

/// A path to a skill's file, a manifest or a marketplace file stands for the folder that has it.
pub fn folder_meant_by(path: &Path) -> &Path {
    // Some names end in others, as `.claude-plugin/plugin.json` does in `plugin.json`.
    let files = Manifest::FILES.into_iter().chain(Marketplace::FILES).chain([SKILL_FILE]);
    let depth = files.filter(|file| path.ends_with(file)).map(|file| Path::new(file).iter().count()).max();
    depth.and_then(|depth| path.ancestors().nth(depth)).filter(|_| path.is_file()).unwrap_or(path)
}

/// The work of one [`Contents::plan`].
struct Planner<'a> {
    top: &'a Path,
    usual: &'a [PathBuf],
    sightings: Vec<Sighting>,
    /// The real files that the plugins and the root so far would read.
    reached: HashSet<Arc<Path>>,
    /// The folders of plugins that cannot be read, whose skills may have been restricted.
    broken: Vec<PathBuf>,
    contents: Contents,
}

impl<'a> Planner<'a> {
    fn new(top: &'a Path, usual: &'a [PathBuf]) -> Self {
        let found = Search { enters_ignored: true, ..Search::default() }.run(top);
        let mut planner = Self {
            top,
            usual,
            sightings: found.sightings,
            reached: HashSet::new(),
            broken: Vec::new(),
            contents: Contents::default(),
        };
        if found.is_cut {
            let detail =
                format!("only {MAX_FOLDERS} of its folders were searched; add a folder further down");
            planner.leave_out(top, detail);
        }
        for submodule in disk::unfetched_submodules(top) {
            planner.leave_out(Path::new(&submodule.path), submodule.message);
        }
        planner
    }

    /// Takes the plugins of the folder's marketplace, and the one that it is. Says whether there were any.
    fn take_declared_plugins(&mut self) -> Result<bool> {
        if let Some(marketplace) = Marketplace::find(self.top) {
            let marketplace = marketplace.map_err(|cause| ErrorCode::InvalidManifest.because(cause))?;
            for plugin in listed_plugins(self.top, &marketplace) {
                self.take_plugin(plugin);
            }
            self.leave_out_remote(&marketplace);
        }
        let is_taken = self.contents.plugins.iter().any(|plugin| plugin.folder == self.top);
        match FoundPlugin::at(self.top).filter(|_| !is_taken) {
            Some(Err(problem)) if self.contents.plugins.is_empty() => {
                return Err(ErrorCode::InvalidManifest.because(problem.message));
            }
            Some(Ok(plugin)) => self.take_plugin(Ok(plugin)),
            _ => {}
        }
        Ok(!self.contents.plugins.is_empty())
    }

    /// Takes each plugin further down that holds a published skill.
    fn take_inner_plugins(&mut self) {
        let above_skills = self.published().flat_map(|it| it.folder().ancestors().skip(1));
        let inner = above_skills.filter(|folder| folder.starts_with(self.top) && *folder != self.top);
        let folders: BTreeSet<_> = inner.map(Path::to_owned).collect();
        for folder in folders {
            if let Some(plugin) = FoundPlugin::at(&folder) {
                self.take_plugin(plugin);
            }
        }
    }

    fn take_plugin(&mut self, plugin: Result<FoundPlugin, Problem>) {
        let plugin = match plugin {
            Ok(plugin) => plugin,
            Err(problem) => {
                self.broken.push(PathBuf::from(&problem.path));
                return self.leave_out(Path::new(&problem.path), problem.message);
            }
        };
        let key = name::key(&plugin.manifest.name);
        if let Some(earlier) = self.contents.plugins.iter().find(|it| name::key(&it.manifest.name) == key) {
            if earlier.folder != plugin.folder {
                let detail = format!("the plugin in {} has the same name", earlier.folder.display());
                self.leave_out(&plugin.folder, detail);
            }
            return;
        }
        let scan = scan(&plugin.source());
        if scan.skills.is_empty() {
            return self.leave_out(&plugin.folder, "this plugin has no skills or commands".into());
        }
        self.take_scan(&scan);
        self.contents.plugins.push(plugin);
    }

    fn leave_out_remote(&mut self, marketplace: &Marketplace) {
        let remote = marketplace.entries.iter().filter(|entry| entry.source == PluginSource::Remote);
        let names: Vec<_> = remote.map(|entry| entry.name.as_str()).collect();
        let mut named = names[..names.len().min(MAX_NAMED)].join(", ");
        if names.len() > MAX_NAMED {
            named += &format!(" and {} more", names.len() - MAX_NAMED);
        }
        if !names.is_empty() {
            let detail = format!("it lists plugins of other repositories ({named}); clone one, and add that");
            self.leave_out(&marketplace.path, detail);
        }
    }

    fn has_plugin_named(&self, key: &str) -> bool {
        self.contents.plugins.iter().any(|plugin| name::key(&plugin.manifest.name) == key)
    }

    /// Whether the plugins so far would read any skill that `root` reads.
    fn has_skills_of(&self, root: &Root) -> bool {
        let source = root_source(self.top, self.usual.to_vec(), root.folders.as_deref().unwrap_or_default());
        !self.reached.is_empty() && scan(&source).skills.iter().any(|file| self.reached.contains(&file.real))
    }

    fn published(&self) -> impl Iterator<Item = &Sighting> {
        self.sightings.iter().filter(|sighting| sighting.exclusion.is_none())
    }

    fn plugin_of(&self, sighting: &Sighting) -> Option<&FoundPlugin> {
        let holders = self.contents.plugins.iter().filter(|it| sighting.file.starts_with(&it.folder));
        holders.max_by_key(|plugin| plugin.folder.as_os_str().len())
    }

    fn is_in_broken_plugin(&self, sighting: &Sighting) -> bool {
        self.broken.iter().any(|folder| sighting.file.starts_with(folder))
    }

    /// The published skills that belong to no plugin.
    fn loose_skills(&self) -> Vec<Sighting> {
        let is_loose = |it: &&Sighting| self.plugin_of(it).is_none() && !self.is_in_broken_plugin(it);
        self.published().filter(is_loose).cloned().collect()
    }

    /// Chooses the widest places that give these skills and no others, so that new skills there show too.
    fn take_root(&mut self, skills: &[Sighting]) {
        if skills.is_empty() && !self.contents.plugins.is_empty() {
            return;
        }
        let wanted: HashSet<_> = skills.iter().map(real_file).collect();
        let usual = scan(&root_source(self.top, self.usual.to_vec(), &[]));
        let mut covered: HashSet<_> = usual.skills.iter().map(|file| file.real.to_path_buf()).collect();
        let (mut folders, mut tried) = (Vec::new(), HashSet::new());
        for skill in skills {
            let real = real_file(skill);
            let parent = skill.folder().parent().filter(|parent| parent.starts_with(self.top));
            for place in [skill.skills_folder(self.top), parent].into_iter().flatten() {
                if covered.contains(&real) || !tried.insert(place) || !is_collection(place, skills) {
                    continue;
                }
                let scan = scan_places(self.top, [place]);
                let files: Vec<_> = scan.skills.iter().map(|file| file.real.to_path_buf()).collect();
                let is_exact = files.contains(&real) && files.iter().all(|file| wanted.contains(file));
                if is_exact && scan.problems.is_empty() {
                    covered.extend(files);
                    folders.push(self.relative(place));
                }
            }
            if covered.insert(real) {
                folders.push(self.relative(skill.folder()));
            }
        }
        let scan = scan(&root_source(self.top, self.usual.to_vec(), &folders));
        self.take_scan(&scan);
        self.contents.root_folders = scan.skills.iter().any(|file| file.header.is_some()).then_some(folders);
    }

    /// Notes the files of a source, and reports those that will give no skill.
    fn take_scan(&mut self, scan: &Scan) {
        for namesakes in scan.skills.chunk_by(|a, b| a.key == b.key) {
            let first = &namesakes[0];
            for file in namesakes {
                self.reached.insert(file.real.clone());
                let error = file.problems.iter().find(|problem| problem.severity == Severity::Error);
                if let Some(error) = error.filter(|_| file.header.is_none()) {
                    self.leave_out(&file.path, format!("it cannot be loaded: {}", error.message));
                } else if file.digest != first.digest {
                    self.leave_out(&file.path, format!("{} has the same name", first.path.display()));
                }
            }
        }
        for problem in &scan.problems {
            self.leave_out(Path::new(&problem.path), problem.message.clone());
        }
    }

    fn finish(mut self, is_workspace: bool) -> Contents {
        if is_workspace {
            let own = scan(&Source::new(self.top, SymlinkPolicy::Confined, self.usual.to_vec()));
            self.reached.extend(own.skills.iter().map(|file| file.real.clone()));
        }
        for sighting in std::mem::take(&mut self.sightings) {
            if self.reached.contains(real_file(&sighting).as_path()) || self.is_in_broken_plugin(&sighting) {
                continue;
            }
            let cause = match (sighting.exclusion, self.plugin_of(&sighting)) {
                (Some(exclusion), _) => exclusion.to_string(),
                (None, Some(_)) if sighting.outer_skill.is_some() => "it lies inside another skill".into(),
                (None, Some(_)) => "no manifest names its folder".into(),
                (None, None) if is_workspace => "it lies outside the skill folders".into(),
                (None, None) => "it belongs to no plugin that the marketplace lists".into(),
            };
            let detail = format!("{cause}; to load it, run {}", add_command(sighting.folder()));
            self.leave_out(&sighting.file, detail);
        }
        let mut seen = HashSet::new();
        self.contents.left_out.retain(|row| seen.insert((row.path.clone(), row.detail.clone())));
        self.contents
    }

    fn leave_out(&mut self, path: &Path, detail: String) {
        self.contents.left_out.push(LeftOut { path: path.display().to_string(), detail });
    }

    /// A folder as a root stores it, with `/` on every system.
    fn relative(&self, folder: &Path) -> String {
        let below = folder.strip_prefix(self.top).unwrap_or(folder);
        let parts: Vec<_> = below.iter().map(|part| part.to_string_lossy()).collect();
        if parts.is_empty() { ".".into() } else { parts.join("/") }
    }
}

/// Whether most subfolders of `place` hold skills. Source code is not worth scanning and watching.
fn is_collection(place: &Path, skills: &[Sighting]) -> bool {
    // The skills stand in the order of their folders, so those below `place` are one run.
    let from_place = &skills[skills.partition_point(|skill| skill.folder() <= place)..];
    let below = from_place.iter().map_while(|skill| skill.folder().strip_prefix(place).ok()?.iter().next());
    let with_skills = below.collect::<HashSet<_>>().len();
    let entries = place.read_dir().into_iter().flatten().flatten();
    let subfolders = entries.filter(|it| it.path().is_dir() && !discovery::is_skipped(&it.file_name()));
    with_skills * 2 > subfolders.count()
}

fn real_file(sighting: &Sighting) -> PathBuf {
    match sighting.file.is_symlink() {
        true => disk::real_path(&sighting.file).unwrap_or_else(|_| sighting.file.clone()),
        false => sighting.file.clone(),
    }
}
