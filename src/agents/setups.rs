//! Every agent's setup for one session, and the folders and plugins that the catalog takes from them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::agent::Agent;
use super::context::Workspace;
use super::environment::join;
use super::registry::AGENTS;
use super::setup::{Depth, Folder, Owner, Plugin, Setup};
use crate::discovery::{Source, SymlinkPolicy};
use crate::model::agent::AgentId;
use crate::model::name;
use crate::model::problem::Problem;
use crate::settings::Settings;

#[derive(Debug, PartialEq, Eq)]
pub struct Setups {
    /// There is one for each agent, in the order of [`AgentId::ALL`].
    setups: Vec<Setup>,
    served: Option<AgentId>,
    home: PathBuf,
    origin: PathBuf,
    project_symlinks: SymlinkPolicy,
}

/// The folders of skills and of commands that one source scans, each in order of precedence.
#[derive(Default)]
pub struct SourceFolders {
    pub skills: Vec<PathBuf>,
    pub commands: Vec<PathBuf>,
}

impl SourceFolders {
    fn add(&mut self, path: PathBuf, is_commands: bool) {
        let folders = if is_commands { &mut self.commands } else { &mut self.skills };
        if !folders.contains(&path) {
            folders.push(path);
        }
    }

    fn add_usual(&mut self, agent: &Agent, project: &Path) {
        agent.skill_folders.iter().for_each(|name| self.add(join(project, name), false));
        agent.command_folders.iter().for_each(|name| self.add(join(project, name), true));
    }

    pub fn into_source(self, boundary: &Path, symlinks: SymlinkPolicy) -> Source {
        let mut source = Source::new(boundary, symlinks, self.skills);
        source.command_folders = self.commands;
        source
    }
}

/// The skill folders of a project or a root, relative to it: those of `skills.folders`, or else every agent's.
pub fn skill_folder_names(settings: &Settings) -> Vec<&str> {
    if let Some(chosen) = settings.folders() {
        return chosen.iter().map(String::as_str).collect();
    }
    let mut names = Vec::new();
    for name in AGENTS.iter().flat_map(|agent| agent.skill_folders) {
        if !names.contains(name) {
            names.push(*name);
        }
    }
    names
}

/// The same folders in `folder`.
pub fn skill_folders(settings: &Settings, folder: &Path) -> Vec<PathBuf> {
    let in_folder = |name: &str| {
        let mut path = PathBuf::with_capacity(folder.as_os_str().len() + 1 + name.len());
        path.push(folder);
        path.extend(Path::new(name).components().filter(|part| *part != Component::CurDir));
        path
    };
    skill_folder_names(settings).into_iter().map(in_folder).collect()
}

impl Setups {
    pub fn read(workspace: Workspace<'_>) -> Self {
        Self {
            setups: AgentId::ALL.iter().map(|&id| Agent::of(id).setup(workspace)).collect(),
            served: workspace.agent,
            home: workspace.environment.home.clone(),
            origin: workspace.origin.to_owned(),
            project_symlinks: if workspace.trusted {
                SymlinkPolicy::SkillFiles
            } else {
                SymlinkPolicy::Confined
            },
        }
    }

    /// The same workspace with no setups at all, for a catalog of files that belong to no session.
    pub fn without_agents(&self) -> Self {
        Self {
            setups: Vec::new(),
            served: None,
            home: self.home.clone(),
            origin: self.origin.clone(),
            ..*self
        }
    }

    pub fn of(&self, agent: AgentId) -> &Setup {
        &self.setups[agent as usize]
    }

    pub fn present(&self) -> impl Iterator<Item = &Setup> {
        self.setups.iter().filter(|setup| setup.present)
    }

    /// The setups that bear on a session: those of the present agents, and that of the one that it serves.
    pub fn in_use(&self) -> impl Iterator<Item = &Setup> {
        self.setups.iter().filter(|setup| setup.present || self.served == Some(setup.id))
    }

    /// The sources of the plugins that are on, which the views need beside the catalog's own.
    pub fn plugin_sources(&self) -> impl Iterator<Item = &Arc<Source>> {
        self.plugins().filter(|plugin| plugin.enabled).filter_map(|plugin| plugin.source.as_ref())
    }

    /// A file of an agent that the user does not have is not the user's problem.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.in_use().flat_map(|setup| &setup.problems)
    }

    /// The paths, and the folders of entries, at which a change can alter a setup.
    pub fn watched(&self) -> (impl Iterator<Item = &PathBuf>, impl Iterator<Item = &PathBuf>) {
        let setups = self.setups.iter();
        (setups.clone().flat_map(|it| &it.watched_paths), setups.flat_map(|it| &it.watched_folders))
    }

    fn plugins(&self) -> impl Iterator<Item = &Arc<Plugin>> {
        self.setups.iter().flat_map(|setup| &setup.plugins)
    }

    /// The copies of each plugin, by its name. The first is the one whose files the catalog serves.
    pub fn plugins_by_name(&self) -> impl Iterator<Item = Vec<Arc<Plugin>>> {
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for plugin in self.plugins().filter(|plugin| name::is_valid(&plugin.name)) {
            by_name.entry(name::key(&plugin.name)).or_default().push(plugin.clone());
        }
        by_name.into_values().map(|mut copies| {
            copies.sort_by_key(|plugin| (plugin.manifest.is_err(), !plugin.enabled));
            copies
        })
    }

    /// The folders of the user's own skills and commands.
    pub fn user_folders(&self, settings: &Settings) -> SourceFolders {
        if settings.folders().is_some() {
            return SourceFolders { skills: skill_folders(settings, &self.home), commands: Vec::new() };
        }
        let mut folders = SourceFolders::default();
        for agent in &AGENTS {
            for folder in self.of(agent.id).folders.iter().filter(|folder| folder.owner == Owner::User) {
                folders.add(folder.path.clone(), folder.layout.depth == Depth::Commands);
            }
            agent.skill_folders.iter().for_each(|name| folders.add(join(&self.home, name), false));
        }
        folders
    }

    /// The source of the skills and commands in `project`, which lies in the workspace.
    pub fn project_source(&self, settings: &Settings, project: &Path) -> Source {
        // The home folder's skills are the user's, with their freer links.
        let is_home = project == self.home;
        let folders =
            if is_home { SourceFolders::default() } else { self.project_folders(settings, project) };
        folders.into_source(&self.origin, self.project_symlinks)
    }

    /// The folders of skills and commands in `project`. The origin also has those that agents' settings add.
    fn project_folders(&self, settings: &Settings, project: &Path) -> SourceFolders {
        if settings.folders().is_some() {
            return SourceFolders { skills: skill_folders(settings, project), commands: Vec::new() };
        }
        let mut folders = SourceFolders::default();
        AGENTS.iter().for_each(|agent| folders.add_usual(agent, project));
        let added = self.setups.iter().flat_map(|setup| &setup.folders).filter(|folder| folder.is_named);
        for folder in added.filter(|folder| folder.owner == Owner::Project && project == self.origin) {
            folders.add(folder.path.clone(), false);
        }
        folders
    }

    /// A source for one folder alone, whose links lead as far as those of its owner do.
    pub(super) fn source_of(&self, folder: &Folder) -> Source {
        let (boundary, symlinks) = match &folder.owner {
            Owner::Project | Owner::UntrustedProject => (&self.origin, self.project_symlinks),
            Owner::User => (&self.home, SymlinkPolicy::Anywhere),
            Owner::Plugin(plugin) => (&plugin.folder, SymlinkPolicy::Confined),
        };
        let mut folders = SourceFolders::default();
        folders.add(folder.path.clone(), folder.layout.depth == Depth::Commands);
        let mut source = folders.into_source(boundary, symlinks);
        source.folders_may_be_skills = matches!(folder.owner, Owner::Plugin(_));
        source
    }
}
