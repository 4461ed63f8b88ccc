//! Tells what a path is (a repository, an extension, skills, one skill or one file) and scans it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::agents;
use rayon::prelude::*;

use super::layout::Layout;
use super::links;
use super::manifest::missing_paths;
use crate::catalog::{Catalog, Inputs, SessionOptions, TouchedPaths};
use crate::discovery::{CachedScan, SkillFile, Source, SymlinkPolicy, is_skill_file_name};
use crate::disk::{self, AppDirs};
use crate::model::decision::Scope;
use crate::model::problem::Problem;
use crate::repository::FoundPlugin;
use crate::settings::{Layer, Settings};
use crate::store::{Manifest, Marketplace};

/// Where a collection keeps the skills that it publishes.
const PUBLISHED: &str = "skills";

/// What is being checked.
#[derive(Default)]
pub struct CheckTarget {
    /// Each real file once, loadable or not.
    pub(super) files: Vec<Arc<SkillFile>>,
    /// By path and line.
    pub problems: Vec<Problem>,
}

impl CheckTarget {
    pub fn of_session(session: &Catalog) -> Self {
        let mut target = Self::default();
        target.add(session);
        let available = session.inputs.extensions.iter().filter(|input| input.source.is_some());
        for plugin in available.filter_map(|input| FoundPlugin::at(Path::new(&input.extension.path))?.ok()) {
            target.problems.extend(missing_paths(&plugin.folder, &plugin.manifest));
        }
        target.tidied()
    }

    /// `paths` are absolute. The error says which one is nothing to check, and why.
    pub fn of_paths(paths: &[PathBuf], session: &Catalog, dirs: &AppDirs) -> Result<Self, String> {
        let mut scanner = Scanner { session, dirs, target: Self::default() };
        for path in paths {
            scanner.scan_path(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        Ok(scanner.target.tidied())
    }

    pub fn skill_count(&self) -> usize {
        self.files.len()
    }

    fn add(&mut self, catalog: &Catalog) {
        self.files.extend(catalog.sources().flat_map(|source| source.scan.skills.iter().cloned()));
        self.problems.extend(catalog.problems());
    }

    fn size(&self) -> usize {
        self.files.len() + self.problems.len()
    }

    /// Drops what overlapping paths gave twice, and adds the dead links of the files that remain.
    fn tidied(mut self) -> Self {
        self.files.sort_by(|a, b| a.real.as_os_str().cmp(b.real.as_os_str()));
        self.files.dedup_by(|a, b| a.real == b.real);
        let loadable = self.files.par_iter().filter(|file| file.header.is_some());
        self.problems.par_extend(loadable.flat_map_iter(|file| links::problems_of(file)));
        self.problems.sort_by(|a, b| {
            (&a.path, a.line, a.code, &a.message).cmp(&(&b.path, b.line, b.code, &b.message))
        });
        self.problems.dedup();
        self
    }
}

struct Scanner<'a> {
    session: &'a Catalog,
    dirs: &'a AppDirs,
    target: CheckTarget,
}

impl Scanner<'_> {
    fn scan_path(&mut self, path: &Path) -> Result<(), String> {
        let real = disk::real_path(path).map_err(|error| error.to_string())?;
        // A link keeps its own name, which may name the skill, unless `..` makes that unclear.
        let path: PathBuf = match path.components().any(|part| part == Component::ParentDir) {
            true => real.clone(),
            false => path.components().collect(),
        };
        if real.is_dir() { self.scan_folder(&path, &real) } else { self.scan_file(&path) }
    }

    fn scan_folder(&mut self, folder: &Path, real: &Path) -> Result<(), String> {
        let is_present = |path: &PathBuf| path.symlink_metadata().is_ok();
        let skill_folders = agents::skill_folders(&self.session.inputs.settings, folder);
        let skill_folders: Vec<_> = skill_folders.into_iter().filter(is_present).collect();
        let settings = Some(self.dirs.settings_file(Scope::Workspace, folder)).filter(is_present);
        let layout = Layout::of(real);
        let is_extension = !layout.plugins.is_empty();
        let is_repository = !skill_folders.is_empty() || settings.is_some();

        let before = self.target.size();
        if is_extension {
            layout.plugins.into_iter().for_each(|plugin| self.scan_plugin(plugin));
        } else if (is_repository || layout.is_repository) && !is_present(&folder.join("SKILL.md")) {
            // Its other folders are source code, where a SKILL.md may well be a broken test fixture.
            self.scan(self.source(folder, vec![folder.join(PUBLISHED)]), None);
        } else {
            let mut source = self.source(folder, vec![folder.to_owned()]);
            source.folders_may_be_skills = true;
            self.scan(source, None);
        }
        if is_repository {
            let layer = settings.map(|path| read_settings(Scope::Workspace, &path));
            self.scan(self.source(folder, skill_folders), layer);
        }
        let as_given = |path: &Path| folder.join(path.strip_prefix(real).unwrap_or(path));
        for skills in self.unchecked(&layout.published, |file| {
            file.ancestors().filter(|folder| layout.skill_folders.contains(*folder)).last()
        }) {
            self.scan(self.source(folder, vec![as_given(skills)]), None);
        }
        // The skills that are left share no namespace, so none of them shadows another.
        let rest = self.unchecked(&layout.published, Path::parent).into_iter().map(as_given).collect();
        let mut source = self.source(folder, rest);
        source.folders_may_be_skills = true;
        for file in &CachedScan::new(&source).scan.skills {
            self.target.problems.extend_from_slice(&file.problems);
            self.target.files.push(file.clone());
        }
        // A check of the wrong folder must not pass.
        match is_extension || is_repository || self.target.size() > before {
            true => Ok(()),
            false => Err("it holds no SKILL.md; give a skill, or a folder or repository of skills".into()),
        }
    }

    fn scan_file(&mut self, file: &Path) -> Result<(), String> {
        let folder = file.parent().unwrap_or(file);
        let owner = |relative: &str| {
            file.ancestors().nth(Path::new(relative).iter().count()).filter(|_| file.ends_with(relative))
        };
        let manifest_owner = Manifest::FILES.into_iter().chain(Marketplace::FILES).filter_map(owner).min();
        if let Some(top) = manifest_owner {
            let top = disk::real_path(top).map_err(|error| error.to_string())?;
            let plugins = Layout::of(&top).plugins;
            if plugins.is_empty() {
                return Err("it describes no plugin that lies here".into());
            }
            plugins.into_iter().for_each(|plugin| self.scan_plugin(plugin));
        } else if let Some(scope) = settings_scope(&self.session.inputs.settings, file) {
            self.scan(self.source(folder, Vec::new()), Some(read_settings(scope, file)));
        } else if let Some(skill) = owner("agents/openai.yaml")
            .or(file.file_name().filter(|it| is_skill_file_name(it)).and(Some(folder)))
        {
            let mut source = self.source(skill, vec![skill.to_owned()]);
            source.folders_may_be_skills = true;
            self.scan(source, None);
        } else if file.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) {
            match self.source(folder, vec![folder.to_owned()]).read_loose(file) {
                Ok(found) => {
                    self.target.problems.extend_from_slice(&found.problems);
                    self.target.files.push(Arc::new(found));
                }
                Err(problems) if problems.is_empty() => {
                    return Err(
                        "it is no skill; name it SKILL.md, or give it a name and a description".into()
                    );
                }
                Err(problems) => self.target.problems.extend(problems),
            }
        } else {
            return Err("it is not a skill, a manifest or a settings file".into());
        }
        Ok(())
    }

    fn scan_plugin(&mut self, plugin: Result<FoundPlugin, Problem>) {
        match plugin {
            Ok(plugin) => {
                self.target.problems.extend(missing_paths(&plugin.folder, &plugin.manifest));
                self.scan(plugin.source(), None);
            }
            Err(problem) => self.target.problems.push(problem),
        }
    }

    /// The folders that `folder_of` gives for those of `files` that no scan has reached yet.
    fn unchecked<'a>(
        &self,
        files: &'a [PathBuf],
        folder_of: impl Fn(&'a Path) -> Option<&'a Path>,
    ) -> BTreeSet<&'a Path> {
        let checked: HashSet<&Path> = self.target.files.iter().map(|file| &*file.real).collect();
        files
            .iter()
            .map(PathBuf::as_path)
            .filter(|file| !checked.contains(file))
            .filter_map(folder_of)
            .collect()
    }

    /// Links lead as far as they do in the session, or else as far as in a project.
    fn source(&self, folder: &Path, folders: Vec<PathBuf>) -> Source {
        let inputs = &self.session.inputs;
        let holds_them = |known: &&Arc<Source>| {
            folders.iter().any(|it| known.folders.iter().any(|skills| it.starts_with(skills)))
        };
        if let Some(known) = inputs.sources().find(holds_them) {
            return Source::new(&known.boundary, known.symlinks, folders);
        }
        let real = disk::real_path(folder).unwrap_or_else(|_| folder.to_owned());
        let symlinks =
            if inputs.options.trusted { SymlinkPolicy::SkillFiles } else { SymlinkPolicy::Confined };
        Source::new(self.dirs.origin_of(&real, |_| false), symlinks, folders)
    }

    /// Scans `source` as the only one of a session, in which its skills compete for their names.
    fn scan(&mut self, source: Source, settings: Option<Layer>) {
        let scan = CachedScan::new(&source).scan;
        let inputs = Inputs {
            options: SessionOptions { trusted: true, agent: None, ..self.session.inputs.options.clone() },
            settings: Settings { layers: settings.into_iter().collect(), session_profile: None },
            state_problem: None,
            is_workspace_missing: false,
            projects: Vec::new(),
            user: Arc::new(source),
            directories: Vec::new(),
            roots: Vec::new(),
            extensions: Vec::new(),
            agents: Arc::new(self.session.inputs.agents.without_agents()),
            plugin_copies: Vec::new(),
            unresponsive: Vec::new(),
        };
        self.target.add(&Catalog::build(Arc::new(inputs), vec![scan], &mut TouchedPaths::default()));
    }
}

/// Any other file that is named like settings is read as the user's, since only a workspace may set less.
fn settings_scope(settings: &Settings, file: &Path) -> Option<Scope> {
    let has_usual_name = file.ends_with("settings.json") || file.ends_with("system-defaults.json");
    settings.scope_of(file).or(has_usual_name.then_some(Scope::User))
}

fn read_settings(scope: Scope, path: &Path) -> Layer {
    Layer::read(&disk::ConfigFiles::default().reader(), scope, path)
}
