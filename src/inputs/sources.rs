//! Works out, from the state file and the disk, which sources a session has right now.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folders::{FolderState, extension_job, root_job};
use super::installed_plugins;
use crate::agents::Setups;
use crate::catalog::{ExtensionInput, Inputs, ProjectInput, RootInput, SessionOptions};
use crate::discovery::{Source, SymlinkPolicy};
use crate::disk::{AppDirs, Watchdog};
use crate::host;
use crate::model::extension::Extension;
use crate::model::problem::Problem;
use crate::model::root::Root;
use crate::settings::Settings;
use crate::store::{RootRow, State, StoredExtension, StoredRoot};

/// Builds a session's [`Inputs`] from the state file, the settings and the folders on disk.
pub struct SourceFinder<'a> {
    pub dirs: &'a AppDirs,
    pub watchdog: &'a Watchdog,
    pub state: Result<&'a State, &'a Problem>,
    pub options: &'a SessionOptions,
}

impl SourceFinder<'_> {
    /// `earlier` is what the session last had. Sources that are still the same are taken from it.
    pub fn inputs(&self, settings: Settings, agents: Arc<Setups>, earlier: Option<&Inputs>) -> Inputs {
        let rows = self.state.map(|state| state.roots(&self.workspace())).unwrap_or_default();
        let rows = host::with_session_roots(rows, &self.options.roots);
        let stored_extensions = self.state.map_or(&[][..], |state| &state.extensions);
        let earlier = earlier.filter(|it| it.settings.folders() == settings.folders());
        let root_jobs = rows.iter().enumerate().filter_map(|(position, row)| {
            let RootRow::Valid(stored) = row else { return None };
            let source = earlier.and_then(|it| source_kept_from(it.roots.get(position)?, stored));
            Some(root_job(stored, &settings, self.options, source))
        });
        let jobs = root_jobs.chain(stored_extensions.iter().map(extension_job));
        let mut answers = self.watchdog.run_all(jobs.collect(), 1).into_iter();
        let mut unresponsive = Vec::new();
        let mut next_folder = |path: &str| {
            answers
                .next()
                .flatten()
                .unwrap_or_else(|| FolderState::unresponsive(unresponsive.push_mut(PathBuf::from(path))))
        };

        let roots: Vec<_> = (rows.into_iter())
            .map(|row| match row {
                RootRow::Valid(stored) => root_input(&stored, next_folder(&stored.path)),
                RootRow::Invalid(root) => RootInput { root, real: None, source: None },
            })
            .collect();
        let mut extensions = (stored_extensions.iter())
            .map(|stored| Arc::new(self.extension_input(stored, next_folder(&stored.path))))
            .collect();
        let plugin_copies = match self.state {
            Ok(state) if settings.installed_plugins() => {
                installed_plugins::add(&mut extensions, &agents, state, &self.workspace())
            }
            _ => Vec::new(),
        };
        Inputs {
            options: self.options.clone(),
            state_problem: self.state.err().cloned(),
            is_workspace_missing: is_workspace_missing(self.options),
            projects: self.projects(&roots, &settings, &agents),
            user: Arc::new(self.user(&settings, &agents)),
            directories: host::directory_sources(self.options, &self.dirs.home),
            agents,
            plugin_copies,
            roots,
            extensions,
            unresponsive,
            settings,
        }
    }

    /// One extension as it is on disk now.
    pub fn extension(&self, stored: &StoredExtension) -> ExtensionInput {
        let answer = self.watchdog.run_all(vec![extension_job(stored)], 1).pop().flatten();
        self.extension_input(
            stored,
            answer.unwrap_or_else(|| FolderState::unresponsive(Path::new(&stored.path))),
        )
    }

    fn workspace(&self) -> String {
        self.options.origin.display().to_string()
    }

    fn user(&self, settings: &Settings, agents: &Setups) -> Source {
        let mut folders = agents.user_folders(settings);
        folders.skills.extend(settings.directories().iter().map(|folder| self.dirs.expand(folder)));
        folders.into_source(&self.dirs.home, SymlinkPolicy::Anywhere)
    }

    /// The folders from the cwd up to the workspace's own. What lies inside a root is left out whatever
    /// the root's state, or `cd` would undo its switch.
    fn projects(&self, roots: &[RootInput], settings: &Settings, agents: &Setups) -> Vec<ProjectInput> {
        let (origin, cwd) = (&*self.options.origin, &*self.options.cwd);
        let nearest = if cwd.starts_with(origin) && self.state.is_ok() { cwd } else { origin };
        let root_paths =
            roots.iter().flat_map(|it| it.root.path.iter().map(PathBuf::from).chain(it.real.clone()));
        let inner_roots: Vec<_> =
            root_paths.filter(|path| path.starts_with(origin) && path != origin).collect();
        let between = nearest.ancestors().take_while(|folder| folder.starts_with(origin));
        let outside_roots = between.filter(|folder| !inner_roots.iter().any(|root| folder.starts_with(root)));
        let project = |folder: &Path| ProjectInput {
            folder: folder.to_owned(),
            source: Arc::new(agents.project_source(settings, folder)),
            // The origin's own folders give the same skills at any cwd.
            withheld: if folder == origin { Vec::new() } else { inner_roots.clone() },
        };
        outside_roots.map(project).collect()
    }

    fn extension_input(&self, stored: &StoredExtension, folder: FolderState) -> ExtensionInput {
        let choices = self.state.ok().and_then(|state| state.choices(&self.workspace(), &stored.id));
        let workspace_activation = choices.and_then(|choices| choices.activation);
        let files = [&stored.manifest].into_iter().chain(&stored.marketplace);
        let stored_files = || files.map(|file| Path::new(&stored.path).join(file)).collect();
        let is_enabled = workspace_activation.unwrap_or(stored.default_activation).is_enabled();
        ExtensionInput {
            extension: Extension {
                id: stored.id.clone(),
                name: stored.name.clone(),
                version: folder.manifest.as_ref().and_then(|manifest| manifest.version.clone()),
                path: stored.path.clone(),
                state: folder.availability,
                detail: folder.detail,
                artifact_generation: stored.artifact_generation,
                default_activation: stored.default_activation,
                workspace_activation,
                active: folder.manifest.is_some() && is_enabled,
                installed_by: None,
            },
            manifest_paths: folder.manifest.as_ref().map_or_else(stored_files, |it| it.inputs.clone()),
            declared: folder.manifest.map(|manifest| manifest.skill_states).unwrap_or_default(),
            overrides: choices.map(|choices| choices.skills.clone()).unwrap_or_default(),
            installed: None,
            source: folder.source,
        }
    }
}

pub fn is_workspace_missing(options: &SessionOptions) -> bool {
    options.has_workspace && !options.origin.is_dir()
}

/// The source of `earlier`, if `stored` names the same folders.
fn source_kept_from(earlier: &RootInput, stored: &StoredRoot) -> Option<Arc<Source>> {
    let is_same = earlier.root.path.as_ref() == Some(&stored.path)
        && earlier.root.folders.as_deref().unwrap_or_default() == stored.folders;
    earlier.source.clone().filter(|_| is_same)
}

fn root_input(stored: &StoredRoot, folder: FolderState) -> RootInput {
    let root = Root { detail: folder.detail, ..stored.describe(folder.availability) };
    RootInput { root, real: folder.real, source: folder.source }
}
