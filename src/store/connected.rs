//! The agents that the user has connected in a workspace.

use std::collections::BTreeMap;
use std::path::Path;

use super::state::{ConnectedAgent, State};
use crate::model::agent::AgentId;

/// The agents that are connected in one workspace.
pub type Connected = BTreeMap<AgentId, ConnectedAgent>;

impl State {
    /// An agent that only a later release knows is passed over.
    pub fn connected_agents(&self, origin: &str) -> Connected {
        let stored = self.workspaces.get(origin).into_iter().flat_map(|workspace| &workspace.agents);
        stored.filter_map(|(id, choices)| Some((id.parse().ok()?, choices.clone()))).collect()
    }

    pub fn set_connected_agents(&mut self, origin: &str, agents: &Connected) {
        let rows = agents.iter().map(|(agent, choices)| (agent.to_string(), choices.clone()));
        self.workspace_mut(origin).agents.extend(rows);
    }

    /// Disconnects `agents`, or else all.
    pub fn disconnect_agents(&mut self, origin: &str, agents: Option<&[AgentId]>) {
        let stays =
            |id: &str| agents.is_some_and(|agents| agents.iter().all(|agent| agent.to_string() != id));
        self.workspace_mut(origin).agents.retain(|id, _| stays(id));
    }

    /// Whether the workspace at `origin` has other extensions or choices in `other` than in this state.
    pub fn differs_for(&self, other: &Self, origin: &Path) -> bool {
        let key = origin.display().to_string();
        self.extensions != other.extensions
            || self.seen_from(origin).workspaces.get(&key) != other.seen_from(origin).workspaces.get(&key)
    }
}
