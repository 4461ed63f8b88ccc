//! `agent/connect`, `agent/sync` and `agent/disconnect`, and the sync that follows each change.

use std::path::Path;
use std::sync::Arc;

use super::refresh::Recheck;
use super::session::Snapshot;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::connect::{self, Launcher, Syncer, Workspaces};
use crate::disk::AppDirs;
use crate::model::agent::AgentId;
use crate::model::decision::Scope;
use crate::model::error::Result;
use crate::protocol::{AgentSync, AgentsSynced, ConnectParams, DisconnectParams, SyncParams};
use crate::store::{Connected, State};

impl Engine {
    pub fn connect_agents(&self, params: ConnectParams) -> Result<AgentsSynced> {
        let (session, is_dry_run) = (params.session.as_deref(), params.dry_run == Some(true));
        let catalog = self.writable_snapshot(session, Recheck::Config)?.catalog.clone();
        let agents = connect::agents_to_connect(&catalog, params.agents, &self.dirs.home)?;
        let mut syncer = Syncer::open(&self.dirs, catalog.origin(), is_dry_run)?;
        syncer.launch_as_this_process(&self.dirs)?;
        let mut workspace = syncer.read(self, &catalog.inputs.options.cwd)?;
        for agent in agents {
            workspace.connected.entry(agent).or_default().tracked |= params.tracked == Some(true);
        }
        if !is_dry_run {
            self.edit_state(session, |state, origin| {
                state.set_connected_agents(origin, &workspace.connected)
            })?;
        }
        Ok(AgentsSynced { agents: syncer.sync(&workspace)? })
    }

    pub fn sync_agents(&self, SyncParams { session, check }: SyncParams) -> Result<AgentsSynced> {
        let options = &self.writable_snapshot(session.as_deref(), Recheck::Config)?.catalog.inputs.options;
        Ok(AgentsSynced { agents: connect::sync(self, &options.origin, &options.cwd, check == Some(true))? })
    }

    pub fn disconnect_agents(
        &self,
        DisconnectParams { session, agents }: DisconnectParams,
    ) -> Result<AgentsSynced> {
        let snapshot = self.writable_snapshot(session.as_deref(), Recheck::Config)?;
        let syncer = Syncer::open(&self.dirs, snapshot.catalog.origin(), false)?;
        self.edit_state(session.as_deref(), |state, origin| {
            state.disconnect_agents(origin, agents.as_deref())
        })?;
        let agents = syncer.take_back(agents)?;
        // The workspace may have been connected under another path before it was moved.
        connect::sync_others(self, snapshot.catalog.origin(), |_| false);
        Ok(AgentsSynced { agents })
    }

    /// What a sync would do for each agent that is connected in the snapshot's workspace.
    pub(super) fn check_agents(&self, snapshot: &Snapshot) -> Vec<AgentSync> {
        connect::sync_or_gaps(
            self,
            &snapshot.catalog.inputs.options,
            snapshot.connected_agents().into_keys().collect(),
            true,
        )
    }

    /// Syncs the workspace that a hook's connection folder belongs to, whatever this process's environment.
    pub fn sync_connection(folder: &Path, cwd: &Path) -> Result<Vec<AgentSync>> {
        let Some((origin, launcher)) = connect::read_connection(folder, cwd)? else { return Ok(Vec::new()) };
        connect::sync(&*Self::launched_by(&launcher), &origin, cwd, false)
    }

    /// The catalog of the workspace that a hook's connection folder belongs to, if `agent` is still connected.
    pub fn catalog_of_connection(folder: &Path, agent: AgentId, cwd: &Path) -> Option<Arc<Catalog>> {
        let (origin, launcher) = connect::read_connection(folder, cwd).ok()??;
        let (catalog, connected) = Self::launched_by(&launcher).read(&origin, cwd, &launcher).ok()?;
        connected.contains_key(&agent).then_some(catalog)
    }

    /// Syncs each workspace that a commit may have affected. `files` are those that it wrote.
    pub(super) fn sync_after_commit(
        &self,
        before: &Snapshot,
        after: &Snapshot,
        files: &[String],
    ) -> Vec<AgentSync> {
        let origin = after.catalog.origin();
        let user_settings = self.dirs.settings_file(Scope::User, origin);
        let is_affected =
            |other: &Path| match (before.files.state.file.state(), after.files.state.file.state()) {
                _ if files.iter().any(|file| user_settings == Path::new(file)) => true,
                (Ok(before), Ok(after)) => before.differs_for(after, other),
                _ => false,
            };
        // A commit that forgets the workspace's choices disconnects its agents.
        let connected: Connected =
            before.connected_agents().into_iter().chain(after.connected_agents()).collect();
        connect::after_change(
            self,
            &after.catalog.inputs.options,
            connected.into_keys().collect(),
            is_affected,
        )
    }

    /// Writes the state without starting a sync, because the caller is one.
    fn edit_state(&self, session: Option<&str>, edit: impl Fn(&mut State, &str)) -> Result<()> {
        let written = self.write(session, Recheck::Config, |snapshot| {
            let mut draft = snapshot.draft()?;
            edit(&mut draft.state, &draft.workspace);
            Ok(((), draft.into_file_edits()?))
        });
        written.map(drop)
    }

    fn launched_by(launcher: &Launcher) -> Arc<Self> {
        Self::with_environment(launcher.dirs.clone(), launcher.environment())
    }
}

impl Workspaces for Engine {
    fn app_dirs(&self) -> &AppDirs {
        &self.dirs
    }

    fn read(&self, origin: &Path, cwd: &Path, launcher: &Launcher) -> Result<(Arc<Catalog>, Connected)> {
        let is_same = launcher.dirs == self.dirs && launcher.environment() == self.environment;
        let other = (!is_same).then(|| Self::launched_by(launcher));
        let snapshot = other.as_deref().unwrap_or(self).agents_snapshot(&self.options(origin, cwd, true));
        snapshot.check_writable()?;
        Ok((snapshot.catalog.clone(), snapshot.connected_agents()))
    }
}
