//! `agent/connect`, `agent/sync` and `agent/disconnect`.

use crate::model::agent::AgentId;
use crate::model::wire;

params! {
    #[derive(Default)]
    pub struct ConnectParams {
        /// Defaults to every agent that is present and can be connected.
        pub agents: Option<Vec<AgentId>>,
        /// Gives the same result, but writes nothing.
        pub dry_run: Option<bool>,
        /// Lets skillcar change these agents' files even if git tracks them, from now on.
        pub tracked: Option<bool>,
    }

    #[derive(Default)]
    pub struct SyncParams {
        /// Writes nothing. `files` then holds what a sync would change.
        pub check: Option<bool>,
    }

    #[derive(Default)]
    pub struct DisconnectParams {
        /// Defaults to every connected agent.
        pub agents: Option<Vec<AgentId>>,
    }
}

wire! {
    pub struct AgentsSynced {
        pub agents: Vec<AgentSync>,
    }

    /// What a sync did to one agent.
    pub struct AgentSync {
        pub id: AgentId,
        /// The files and folders that were written or removed.
        pub files: Vec<String>,
        pub gaps: Vec<Gap>,
        /// What the user should know of this agent. Only `agent/connect` gives these.
        pub notes: Option<Vec<String>>,
        /// What the user types in a running agent to make it read the changes.
        pub reload: Option<String>,
    }

    /// A way in which an agent is not in step.
    pub struct Gap {
        /// The skill, if the gap is about one.
        pub reference: Option<String>,
        pub detail: String,
        /// Whether the user can close the gap. The agent itself imposes the others.
        pub fixable: bool,
    }

    /// An agent that still has skills which were just turned off.
    pub struct StillIn {
        pub agent: AgentId,
        pub references: Vec<String>,
        /// Why, and what would help.
        pub detail: String,
    }
}

impl AgentSync {
    /// The result for an agent whose files were not touched.
    pub fn new(id: AgentId) -> Self {
        Self { id, files: Vec::new(), gaps: Vec::new(), notes: None, reload: None }
    }

    pub fn has_fixable_gap(&self) -> bool {
        self.gaps.iter().any(|gap| gap.fixable)
    }
}

impl Gap {
    pub(crate) fn imposed(detail: impl Into<String>) -> Self {
        Self { reference: None, detail: detail.into(), fixable: false }
    }

    pub(crate) fn fixable(detail: impl Into<String>) -> Self {
        Self { fixable: true, ..Self::imposed(detail) }
    }
}
