//! What an agent's description works with while it reads that agent's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::Document;
use super::environment::{Environment, join};
use super::setup::{Definition, Folder, Layout, Owner, Plugin, Setup, names_in};
use super::switch::{Effect, Switch, SwitchScope, Target};
use crate::discovery::Source;
use crate::disk::{self, ConfigFormat, ConfigReader, Watchdog};
use crate::model::agent::AgentId;
use crate::model::problem::{Problem, ProblemCode};
use crate::store::{ManifestRules, MarketplaceEntry};

/// Where the agents would be started.
#[derive(Clone, Copy)]
pub struct Workspace<'a> {
    pub environment: &'a Environment,
    pub reader: &'a ConfigReader<'a>,
    pub connected: &'a [AgentId],
    /// Gives a parsed file as the user wrote it, if `skillcar connect` has entries in it.
    pub without_own_entries: &'a dyn Fn(&Path, &Value) -> Option<Value>,
    pub watchdog: &'a Watchdog,
    /// Both folders are canonical, and `cwd` lies in `origin`.
    pub cwd: &'a Path,
    pub origin: &'a Path,
    /// Whether the session trusts the workspace. If not, its files can turn a plugin off but never on.
    pub trusted: bool,
    /// The agent that the session serves, whose files are read even if it has never run.
    pub agent: Option<AgentId>,
}

/// A setup that is being read. Folders and switches are added in the agent's order of precedence.
pub(super) struct Context<'a> {
    pub environment: &'a Environment,
    pub cwd: &'a Path,
    pub origin: &'a Path,
    workspace: Workspace<'a>,
    setup: Setup,
}

/// A plugin as an agent's record describes it.
pub(super) struct Install {
    pub key: String,
    pub name: String,
    pub folder: PathBuf,
    pub enabled: bool,
    pub decided_by: Option<PathBuf>,
    pub entry: Option<MarketplaceEntry>,
    pub added_skills: Option<&'static str>,
    /// Whether the agent picked `folder` from the versions beside it.
    pub is_one_of_versions: bool,
}

impl Install {
    /// A plugin that is on, and whose key is `NAME` or `NAME@MARKETPLACE`.
    pub fn new(key: &str, folder: PathBuf) -> Self {
        let name = key.rsplit_once('@').map_or(key, |(name, _)| name).to_owned();
        Self {
            key: key.into(),
            name,
            folder,
            enabled: true,
            decided_by: None,
            entry: None,
            added_skills: None,
            is_one_of_versions: false,
        }
    }

    /// Takes the choice that a file made, or `default` if none did.
    pub fn chosen(self, choice: Option<(bool, &Path)>, default: bool) -> Self {
        let enabled = choice.map_or(default, |(enabled, _)| enabled);
        Self { enabled, decided_by: choice.map(|(_, file)| file.to_owned()), ..self }
    }
}

/// The part of one settings file that an agent's description asked for.
pub(super) struct SettingsFile<T> {
    pub path: PathBuf,
    pub is_project: bool,
    pub content: T,
}

impl<'a> Context<'a> {
    pub fn new(id: AgentId, config_dir: PathBuf, workspace: Workspace<'a>) -> Self {
        let setup = Setup {
            id,
            present: config_dir.is_dir(),
            connected: workspace.connected.contains(&id),
            trusted: true,
            folders: Vec::new(),
            plugins: Vec::new(),
            switches: Vec::new(),
            problems: Vec::new(),
            has_unresponsive_folder: false,
            watched_paths: vec![config_dir.clone()],
            watched_folders: Vec::new(),
            config_dir,
        };
        let Workspace { environment, cwd, origin, .. } = workspace;
        Self { environment, cwd, origin, workspace, setup }
    }

    pub fn finish(self) -> Setup {
        self.setup
    }

    /// A path in the agent's config folder.
    pub fn config(&self, relative: &str) -> PathBuf {
        join(&self.setup.config_dir, relative)
    }

    pub fn home(&self, relative: &str) -> PathBuf {
        join(&self.environment.home, relative)
    }

    /// The folders from the cwd up to the origin. The home folder is never a project.
    pub fn up_to_origin(&self) -> Vec<&'a Path> {
        let between = self.cwd.ancestors().take_while(|folder| folder.starts_with(self.origin));
        between.filter(|folder| *folder != self.environment.home).collect()
    }

    /// The cwd, unless it is the home folder.
    pub fn cwd_as_project(&self) -> Option<&'a Path> {
        Some(self.cwd).filter(|cwd| *cwd != self.environment.home)
    }

    pub fn is_session_trusted(&self) -> bool {
        self.workspace.trusted
    }

    /// Records whether the agent trusts the project, and gives the owner of the project's folders.
    pub fn set_trusted(&mut self, trusted: bool) -> Owner {
        self.setup.trusted = trusted;
        if trusted { Owner::Project } else { Owner::UntrustedProject }
    }

    /// Reads one of the agent's files, which every request then checks again. The result is `None` if
    /// the file is absent, and if it cannot be read, which is a problem.
    pub fn document<T: DeserializeOwned>(&mut self, path: &Path) -> Option<T> {
        let is_in_use = self.setup.present || self.workspace.agent == Some(self.setup.id);
        if !(is_in_use || path.starts_with(self.origin) && path.exists()) {
            return None;
        }
        let document = self.workspace.reader.read::<Document>(path);
        let parsed = document.0.as_ref().ok().and_then(Option::as_ref);
        match parsed.and_then(|value| (self.workspace.without_own_entries)(path, value)) {
            Some(users) => self.interpret(path, &Document(Ok(Some(users)))),
            None => self.interpret(path, &document),
        }
    }

    /// Reads a file of which each plugin has its own. It is only watched, so that a request costs the
    /// same however many plugins there are.
    pub fn plugin_document<T: DeserializeOwned>(&mut self, path: &Path) -> Option<T> {
        self.watch(path);
        let content = disk::read_if_present(path, Document::MAX_BYTES);
        self.interpret(path, &Document::parse(path, content.as_ref().map(Option::as_deref)))
    }

    fn interpret<T: DeserializeOwned>(&mut self, path: &Path, Document(value): &Document) -> Option<T> {
        let typed = match value {
            Ok(value) => serde_path_to_error::deserialize(value.as_ref()?).map_err(|error| {
                format!("`{}` is missing a value, or has one of the wrong kind", error.path())
            }),
            Err(cause) => Err(cause.clone()),
        };
        typed.map_err(|cause| self.report(path, &cause)).ok()
    }

    /// Reads each of the files that exist, in order. Those in `project` come first.
    pub fn settings<T: DeserializeOwned>(
        &mut self,
        project: impl IntoIterator<Item = PathBuf>,
        user: impl IntoIterator<Item = PathBuf>,
    ) -> Vec<SettingsFile<T>> {
        let paths =
            project.into_iter().map(|path| (path, true)).chain(user.into_iter().map(|it| (it, false)));
        let read = |(path, is_project): (PathBuf, bool)| {
            Some(SettingsFile { content: self.document(&path)?, path, is_project })
        };
        paths.filter_map(read).collect()
    }

    /// The first choice about a plugin that `choice` finds in `files`, with the file that made it.
    pub fn first_choice<'f, T>(
        &self,
        files: &'f [SettingsFile<T>],
        choice: impl Fn(&T) -> Option<bool>,
    ) -> Option<(bool, &'f Path)> {
        files.iter().find_map(|file| {
            let may_enable = !file.is_project || self.workspace.trusted;
            Some((choice(&file.content).filter(|enables| !enables || may_enable)?, file.path.as_path()))
        })
    }

    pub fn report(&mut self, path: &Path, cause: &str) {
        let agent = self.setup.id;
        let message = format!("{cause}; the plugins of {agent} that depend on it are off until it is mended");
        let problem = Problem::error(ProblemCode::AgentFileUnreadable, path, message);
        if !self.setup.problems.contains(&problem) {
            self.setup.problems.push(problem);
        }
    }

    /// The first file that could not be read so far. It may have turned any plugin off.
    pub fn unreadable_file(&self) -> Option<PathBuf> {
        self.setup.problems.first().map(|problem| problem.path.clone().into())
    }

    pub fn is_unreadable(&self, path: &Path) -> bool {
        self.setup.problems.iter().any(|problem| Path::new(&problem.path) == path)
    }

    /// Whether `folder` can be read without hanging, which is a problem if not. A folder that a record
    /// names outside the agent's own may be on a mount that has stopped answering.
    pub fn answers(&mut self, folder: &Path) -> bool {
        let owned = folder.to_owned();
        let look = move || disk::fault::point("plugin").and_then(|()| owned.read_dir().map(drop));
        let answers =
            folder.starts_with(&self.setup.config_dir) || self.workspace.watchdog.run(folder, look).is_some();
        if !answers {
            self.setup.has_unresponsive_folder = true;
            self.report(folder, &disk::unresponsive(folder));
        }
        answers
    }

    pub fn watch(&mut self, path: &Path) {
        self.setup.watched_paths.push(path.to_owned());
    }

    /// The folders in `folder`, by name, without those that start with a dot.
    pub fn subfolders(&mut self, folder: &Path) -> Vec<(String, PathBuf)> {
        if !self.setup.present {
            return Vec::new();
        }
        self.watch(folder);
        let entries = match folder.read_dir() {
            Ok(entries) => entries,
            Err(error) if disk::is_absent(&error) => return Vec::new(),
            Err(error) => {
                self.report(folder, &format!("it cannot be read: {error}"));
                return Vec::new();
            }
        };
        self.setup.watched_folders.extend(disk::real_path(folder));
        let named = entries.flatten().filter_map(|it| Some((it.file_name().into_string().ok()?, it.path())));
        let mut folders: Vec<_> =
            named.filter(|(name, path)| !name.starts_with('.') && path.is_dir()).collect();
        folders.sort();
        folders
    }

    pub fn add_folder(&mut self, path: PathBuf, owner: Owner, layout: Layout) {
        self.add(Folder { path, owner, layout, is_named: false });
    }

    fn add(&mut self, folder: Folder) {
        let Folder { path, owner, .. } = &folder;
        let is_known = self.setup.folders.iter().any(|it| it.path == *path && it.owner == *owner);
        // A project's settings are someone else's text, so they open nothing outside the project.
        let escapes =
            matches!(owner, Owner::Project | Owner::UntrustedProject) && !path.starts_with(self.origin);
        if !is_known && !escapes {
            self.setup.folders.push(folder);
        }
    }

    /// Adds each of `names` in each of `projects`.
    pub fn add_project_folders(
        &mut self,
        projects: impl IntoIterator<Item = &'a Path>,
        names: &[&str],
        owner: &Owner,
        layout: Layout,
    ) {
        for project in projects {
            for name in names {
                self.add_folder(join(project, name), owner.clone(), layout);
            }
        }
    }

    /// Adds a folder that a settings file names, where a relative path starts at `base`.
    pub fn add_named_folder<T>(&mut self, file: &SettingsFile<T>, base: &Path, typed: &str, layout: Layout) {
        let path = self.environment.resolve(base, typed);
        let is_project =
            file.is_project || (path.starts_with(self.origin) && self.origin != self.environment.home);
        let owner = if is_project { Owner::Project } else { Owner::User };
        self.add(Folder { path, owner, layout, is_named: true });
    }

    /// Whether `folder` is a plugin. One that has no manifest may be about to get it.
    pub fn has_manifest(&mut self, folder: &Path, rules: &ManifestRules) -> bool {
        self.answers(folder)
            && rules.files.iter().any(|file| {
                self.watch(&folder.join(file));
                folder.join(file).exists()
            })
    }

    /// Reads a plugin's manifest, and adds the plugin with its folders.
    pub fn add_plugin(
        &mut self,
        install: Install,
        rules: ManifestRules,
        layout: Layout,
    ) -> Option<Arc<Plugin>> {
        if !self.answers(&install.folder) {
            return None;
        }
        let Install { key, name, folder, enabled, decided_by, entry, added_skills, is_one_of_versions } =
            install;
        let versions = folder.parent().filter(|_| is_one_of_versions).map(|it| (it.to_owned(), names_in(it)));
        self.watch(&folder);
        let folder = disk::real_path(&folder).unwrap_or(folder);
        let definition = Definition { rules, recorded_name: name.clone(), entry, added_skills, versions };
        let manifest = definition.read(&folder);
        let name = manifest.as_ref().map_or(name, |manifest| manifest.name.clone());
        let source = manifest.as_ref().ok().map(|it| Arc::new(Source::of_manifest(&folder, it)));
        let agent = self.setup.id;
        let plugin =
            Arc::new(Plugin { agent, key, name, folder, enabled, decided_by, manifest, source, definition });
        match &plugin.manifest {
            Ok(manifest) => {
                self.setup.watched_paths.extend_from_slice(&manifest.inputs);
                let skills = manifest.skill_paths.iter().map(|path| (path, layout));
                let commands = manifest.command_paths.iter().map(|path| (path, Layout::COMMANDS));
                self.setup.folders.extend(skills.chain(commands).map(|(path, layout)| Folder {
                    path: join(&plugin.folder, path),
                    owner: Owner::Plugin(plugin.clone()),
                    layout,
                    is_named: false,
                }));
            }
            Err(_) => self.setup.watched_paths.extend(rules.files.iter().map(|it| plugin.folder.join(it))),
        }
        self.setup.plugins.push(plugin.clone());
        Some(plugin)
    }

    pub fn add_switch(&mut self, target: Target, effect: Effect, file: &Path) {
        self.add_switch_in(SwitchScope::Everywhere, target, effect, file);
    }

    pub fn add_switch_in(&mut self, scope: SwitchScope, target: Target, effect: Effect, file: &Path) {
        if !target.is_empty() {
            self.setup.switches.push(Switch { target, scope, effect, file: file.to_owned() });
        }
    }
}
