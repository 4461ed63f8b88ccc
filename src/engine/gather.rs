//! Works out, from the state file and the disk, which sources a session has right now.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::catalog::{ExtensionInput, Inputs, ProjectInput, RootInput, SessionOptions};
use crate::discovery::{CachedScan, Source, SymlinkPolicy};
use crate::disk::{self, AppDirs};
use crate::model::extension::Extension;
use crate::model::problem::Problem;
use crate::model::root::{Availability, Root};
use crate::settings::Settings;
use crate::store::{Manifest, RootRow, State, StoredExtension};

/// Fewer roots or extensions than this are checked sooner than another core wakes.
const PER_CORE: usize = 32;

pub(super) struct Gatherer<'a> {
    pub dirs: &'a AppDirs,
    pub state: Result<&'a State, &'a Problem>,
    pub surveys: &'a HashMap<Arc<Source>, Arc<CachedScan>>,
    pub options: &'a SessionOptions,
}

impl Gatherer<'_> {
    pub fn inputs(&self, cwd: &Path, settings: Settings) -> Inputs {
        let rows = self.state.map(|state| state.roots(&self.workspace())).unwrap_or_default();
        let extensions = self.state.map_or(&[][..], |state| &state.extensions);
        let mut user_folders = settings.skill_folders(&self.dirs.home);
        user_folders.extend(settings.directories().iter().map(|folder| self.dirs.expand(folder)));
        Inputs {
            options: self.options.clone(),
            state_problem: self.state.err().cloned(),
            projects: self.projects(cwd, &rows, &settings),
            user: self.shared(Source::new(&self.dirs.home, SymlinkPolicy::Anywhere, user_folders)),
            roots: rows.into_par_iter().with_min_len(PER_CORE).map(|row| self.root(row, &settings)).collect(),
            extensions: extensions
                .par_iter()
                .with_min_len(PER_CORE)
                .map(|stored| Arc::new(self.extension(stored)))
                .collect(),
            settings,
        }
    }

    fn workspace(&self) -> String {
        self.options.origin.display().to_string()
    }

    /// Sources are told apart by address, so an equal one that is already in use takes its place.
    fn shared(&self, source: Source) -> Arc<Source> {
        self.surveys.get_key_value(&source).map_or_else(|| Arc::new(source), |(known, _)| known.clone())
    }

    /// From the cwd up to the origin. What lies inside a root is left out whatever the root's state,
    /// or `cd` would undo its switch.
    fn projects(&self, cwd: &Path, rows: &[RootRow], settings: &Settings) -> Vec<ProjectInput> {
        let origin = self.options.origin.as_ref();
        let nearest = if cwd.starts_with(origin) && self.state.is_ok() { cwd } else { origin };
        let registered =
            rows.iter().filter_map(RootRow::path).map(PathBuf::from).filter(|_| nearest != origin);
        let inner_roots: Vec<_> = (registered
            .flat_map(|path| disk::real_path(&path).into_iter().chain([path])))
        .filter(|path| path.starts_with(origin) && path != origin)
        .collect();
        let between = nearest.ancestors().take_while(|folder| folder.starts_with(origin));
        let outside_roots = between.filter(|folder| !inner_roots.iter().any(|root| folder.starts_with(root)));
        let project = |folder: &Path| ProjectInput {
            folder: folder.to_owned(),
            source: self.project(folder, settings),
            // The origin's own folders give the same skills at any cwd.
            withheld: if folder == origin { Vec::new() } else { inner_roots.clone() },
        };
        outside_roots.map(project).collect()
    }

    fn project(&self, folder: &Path, settings: &Settings) -> Arc<Source> {
        let SessionOptions { origin, trusted, .. } = self.options;
        let symlinks = if *trusted { SymlinkPolicy::SkillFiles } else { SymlinkPolicy::Confined };
        // The home folder's skills are the user's, with their freer links.
        let folders = if folder == self.dirs.home { Vec::new() } else { settings.skill_folders(folder) };
        self.shared(Source::new(origin, symlinks, folders))
    }

    fn root(&self, row: RootRow, settings: &Settings) -> RootInput {
        let stored = match row {
            RootRow::Valid(stored) => stored,
            RootRow::Invalid(root) => return RootInput { root, source: None },
        };
        let path = Path::new(&stored.path);
        let state = disk::availability(path);
        let is_on = state == Availability::Available && stored.skills_enabled && settings.additional_roots();
        RootInput {
            root: Root { detail: absence(state, path), ..stored.describe(state) },
            source: is_on.then(|| {
                self.shared(Source::new(path, SymlinkPolicy::Confined, settings.skill_folders(path)))
            }),
        }
    }

    pub fn extension(&self, stored: &StoredExtension) -> ExtensionInput {
        let path = Path::new(&stored.path);
        let (state, manifest) = read_manifest(stored);
        let choices = self.state.ok().and_then(|state| state.choices(&self.workspace(), &stored.id));
        let workspace_activation = choices.and_then(|choices| choices.activation);
        let source =
            manifest.as_ref().ok().map(|it| self.shared(Source::of_extension(path, &it.skill_paths)));
        ExtensionInput {
            extension: Extension {
                id: stored.id.clone(),
                name: stored.name.clone(),
                version: manifest.as_ref().ok().and_then(|manifest| manifest.version.clone()),
                path: stored.path.clone(),
                state,
                detail: manifest.as_ref().err().cloned(),
                artifact_generation: stored.artifact_generation,
                default_activation: stored.default_activation,
                workspace_activation,
                active: manifest.is_ok()
                    && workspace_activation.unwrap_or(stored.default_activation).is_enabled(),
            },
            manifest_path: path.join(&stored.manifest),
            declared: manifest.map(|manifest| manifest.skill_states).unwrap_or_default(),
            overrides: choices.map(|choices| choices.skills.clone()).unwrap_or_default(),
            source,
        }
    }
}

fn read_manifest(stored: &StoredExtension) -> (Availability, Result<Manifest, String>) {
    let path = Path::new(&stored.path);
    let state = disk::availability(path);
    if let Some(detail) = absence(state, path) {
        return (state, Err(detail));
    }
    let manifest = Manifest::read(path, &stored.manifest).and_then(|it| it.named(&stored.name));
    (if manifest.is_ok() { state } else { Availability::Invalid }, manifest)
}

fn absence(state: Availability, path: &Path) -> Option<String> {
    let path = path.display();
    match state {
        Availability::Missing => {
            Some(format!("there is no folder at {path}; bring it back, or remove the entry"))
        }
        Availability::Redirected => {
            Some(format!("{path} now leads somewhere else; bring the folder back, or register its real path"))
        }
        Availability::Available | Availability::Invalid => None,
    }
}
