//! One sync of one workspace: a plan for each connected agent, and an empty one for each that has left.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::connection::{Connection, connections_folder, is_marked_with};
use super::difference::NativeSkill;
use super::formats::Format;
use super::launcher::Launcher;
use super::plan::{Plan, Source};
use super::planners::{Files, Planner, Site};
use super::record::Record;
use super::views;
use super::writer::{self, ConfigText, Sources, Store};
use crate::agents::{AGENTS, Agent};
use crate::catalog::Catalog;
use crate::disk::{self, AppDirs, WriteLock};
use crate::model::agent::AgentId;
use crate::model::error::{Error, ErrorCode, Result};
use crate::protocol::{AgentSync, Gap};
use crate::store::Connected;

/// A workspace as any agent in it would see it, free of one session's options.
pub struct Workspace {
    catalog: Arc<Catalog>,
    /// The catalog as it is in each recorded subfolder.
    subfolders: Vec<Arc<Catalog>>,
    pub connected: Connected,
}

/// Reads workspaces. The engine does this.
pub trait Workspaces {
    fn app_dirs(&self) -> &AppDirs;
    /// Reads the workspace at `origin` from `cwd`, with the folders and variables of `launcher`.
    fn read(&self, origin: &Path, cwd: &Path, launcher: &Launcher) -> Result<(Arc<Catalog>, Connected)>;
}

/// Holds the lock under which agents' files are written.
///
/// The catalog must be read after this is opened, or an older one could be written over a newer.
pub struct Syncer {
    store: Store,
    sources: Sources,
    _lock: Option<WriteLock>,
}

impl Syncer {
    pub fn open(dirs: &AppDirs, workspace: &Path, is_dry_run: bool) -> Result<Self> {
        let lock = (!is_dry_run).then(|| WriteLock::acquire(&connections_folder(dirs))).transpose()?;
        let store = Store::open(dirs, workspace, is_dry_run).map_err(storage_error)?;
        Ok(Self { store, sources: Sources::default(), _lock: lock })
    }

    /// Reads the workspace as the shell that connected it would. `cwd` is remembered if it has skills of its own.
    pub fn read(&mut self, workspaces: &impl Workspaces, cwd: &Path) -> Result<Workspace> {
        let Record { workspace: origin, subfolders, launcher, .. } = &mut self.store.record;
        let below_origin =
            cwd.ancestors().take_while(|folder| folder.starts_with(&origin) && folder != origin);
        subfolders.extend(below_origin.map(Path::to_owned));
        subfolders.retain(|folder| AGENTS.iter().any(|agent| needs_switches_for(agent, folder)));
        let (catalog, connected) = workspaces.read(origin, origin, launcher)?;
        views::check_readable(&catalog)?;
        let subfolders = subfolders.iter().map(|folder| Ok(workspaces.read(origin, folder, launcher)?.0));
        Ok(Workspace { catalog, subfolders: subfolders.collect::<Result<_>>()?, connected })
    }

    /// Makes hooks and adapters start this program, with this process's folders and variables.
    pub fn launch_as_this_process(&mut self, dirs: &AppDirs) -> Result<()> {
        self.store.record.launcher =
            Launcher::of_this_process(dirs).map_err(|error| storage_error(error.to_string()))?;
        Ok(())
    }

    /// Whether the last sync was made by this release of skillcar.
    pub(super) fn has_same_release(&self) -> bool {
        self.store.record.launcher.release == env!("CARGO_PKG_VERSION")
    }

    /// Why a connected `agent` will not get into step by itself. It has no hook in a new worktree, or
    /// after `git clean`.
    pub(super) fn missing_hook(&self, agent: AgentId) -> Option<Gap> {
        let Record { files, agents, workspace, .. } = &self.store.record;
        let cause = if agents.contains_key(&agent) {
            let mut edited = files.iter().filter(|(_, file)| file.agent == Some(agent)).map(|(path, _)| path);
            format!(
                "{} was deleted",
                edited.find(|path| path.starts_with(workspace) && !path.exists())?.display()
            )
        } else if Agent::of(agent).obeys_main_checkout && disk::git::main_checkout(workspace).is_some() {
            return None;
        } else {
            "nothing has been written for it in this folder yet".into()
        };
        Some(Gap::fixable(format!("{cause}; run `skillcar sync`")))
    }

    /// The agents for which anything may have been written.
    fn recorded_agents(&self) -> BTreeSet<AgentId> {
        self.store.record.agents.keys().copied().collect()
    }

    /// Brings the connected agents into step, and takes back what any other has.
    pub fn sync(mut self, workspace: &Workspace) -> Result<Vec<AgentSync>> {
        let connected = &workspace.connected;
        self.store.record.launcher.renew().map_err(|error| storage_error(error.to_string()))?;
        let agents: BTreeSet<_> = connected.keys().copied().chain(self.recorded_agents()).collect();
        let mut results = Vec::new();
        for agent in agents {
            results.push(
                match connected.get(&agent).map(|choices| (self.plan(workspace, agent), choices.tracked)) {
                    Some((Ok(plan), may_change_tracked)) => self.apply(agent, plan, may_change_tracked)?,
                    Some((Err(gaps), _)) => AgentSync { gaps, ..AgentSync::new(agent) },
                    None => self.apply(agent, Plan::default(), true)?,
                },
            );
        }
        self.finish(results)
    }

    /// Takes back all that was written for `agents`, or for any. This needs no catalog.
    pub fn take_back(mut self, agents: Option<Vec<AgentId>>) -> Result<Vec<AgentSync>> {
        let agents = agents.map_or_else(|| self.recorded_agents(), BTreeSet::from_iter);
        let results =
            agents.iter().map(|&agent| self.apply(agent, Plan::default(), true)).collect::<Result<_>>()?;
        self.finish(results)
    }

    /// The error holds the agent's files that cannot be read. A plan made without them would be wrong.
    fn plan(
        &self,
        Workspace { catalog, subfolders, .. }: &Workspace,
        agent: AgentId,
    ) -> Result<Plan, Vec<Gap>> {
        let (Store { connection, record, .. }, setup) = (&self.store, catalog.agents.setup(agent));
        let main_checkout = disk::git::main_checkout(&record.workspace);
        let site = Site {
            agent,
            workspace: &record.workspace,
            main_checkout: main_checkout.as_deref(),
            connection_name: &format!("skillcar-{}", connection.id),
            connection_folder: &connection.folder,
            config_folder: setup.config_dir.clone(),
            launcher: &record.launcher,
            files: &Disk { catalog, agent, record, sources: &self.sources },
        };
        match Planner::of(agent) {
            Some(Planner::Adapter(plan)) => Ok(plan(&site)),
            Some(Planner::Settings(plan)) => {
                let (mut difference, gaps) = views::difference(catalog, agent)?;
                for subfolder in subfolders.iter().filter(|_| Agent::of(agent).is_connected_in_subfolders) {
                    difference.add_native_skills(views::difference(subfolder, agent)?.0);
                }
                let mut plan = plan(&difference, &site);
                plan.gaps.extend(gaps);
                Ok(plan)
            }
            None => Ok(Plan::default()),
        }
    }

    fn apply(&mut self, agent: AgentId, plan: Plan, may_change_tracked: bool) -> Result<AgentSync> {
        let outcome = writer::apply(&mut self.store, &self.sources, agent, &plan, may_change_tracked);
        let outcome = outcome.map_err(storage_error)?;
        Ok(AgentSync {
            id: agent,
            reload: plan.reload.filter(|_| !outcome.files.is_empty()).map(str::to_owned),
            files: outcome.files.iter().map(|path| path.display().to_string()).collect(),
            gaps: outcome.gaps.into_iter().chain(plan.gaps).collect(),
            notes: (!plan.notes.is_empty()).then_some(plan.notes),
        })
    }

    /// Git's files serve all agents. They are reported with the first one that changed.
    fn finish(mut self, mut results: Vec<AgentSync>) -> Result<Vec<AgentSync>> {
        let outcome = writer::finish(&mut self.store).map_err(storage_error)?;
        let first_changed = results.iter().position(|result| !result.files.is_empty());
        if let Some(result) = results.get_mut(first_changed.unwrap_or(0)) {
            result.files.extend(outcome.files.iter().map(|path| path.display().to_string()));
            result.gaps.extend(outcome.gaps);
        }
        Ok(results)
    }
}

/// The workspace and the launcher of the hook that has this connection's `folder`, and runs in `cwd`.
pub fn read_connection(folder: &Path, cwd: &Path) -> Result<Option<(PathBuf, Launcher)>> {
    let record = Connection::read_record(folder).map_err(storage_error)?;
    // A repository that is moved or copied takes its hooks and its choices along. Any other folder leaves
    // its choices behind, so a sync there would take the restrictions out of its agents' files.
    let mut repositories = cwd.ancestors().filter(|it| disk::git::git_folder(it).is_some());
    let marked = repositories.find(|workspace| is_marked_with(workspace, folder));
    Ok(record.map(|record| (marked.map_or(record.workspace, Path::to_owned), record.launcher)))
}

/// Whether `subfolder` has skills of its own that the workspace's settings must switch for `agent`.
fn needs_switches_for(agent: &Agent, subfolder: &Path) -> bool {
    let mut folders = agent.skill_folders.iter().chain(agent.command_folders);
    agent.is_connected_in_subfolders
        && matches!(Planner::of(agent.id), Some(Planner::Settings(_)))
        && folders.any(|name| subfolder.join(name).is_dir())
}

fn storage_error(cause: String) -> Error {
    ErrorCode::StorageUnavailable.because(format!("no agent was synced, because {cause}"))
}

/// Answers a planner's questions from the disk.
struct Disk<'a> {
    catalog: &'a Catalog,
    agent: AgentId,
    record: &'a Record,
    sources: &'a Sources,
}

impl Files for Disk<'_> {
    fn document(&self, path: &Path, format: Format) -> Value {
        let mut document = ConfigText::read(path, format).map(|file| file.document).unwrap_or_default();
        self.record.take_out(path, &mut document);
        document
    }

    fn can_copy(&self, source: &Source) -> bool {
        self.sources.list(source).is_ok()
    }

    fn skills_in(&self, folder: &Path) -> Vec<NativeSkill> {
        views::skills_in(folder)
    }

    fn unknown_skills(&self) -> Vec<NativeSkill> {
        views::unknown_skills(self.catalog, self.agent)
    }
}
