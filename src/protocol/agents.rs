//! `agent/list`.

use crate::model::agent::AgentId;
use crate::model::wire;

wire! {
    pub struct Agents {
        pub generation: u64,
        pub agents: Vec<AgentInfo>,
    }

    pub struct AgentInfo {
        pub id: AgentId,
        pub name: String,
        /// Whether the agent's config folder exists.
        pub present: bool,
        pub connected: bool,
        /// How many skills it has here.
        pub skills: usize,
        /// About what those that it lists for its model cost in every request.
        pub tokens: usize,
        /// For a connected agent, the files that a sync would change.
        pub outdated_files: Option<Vec<String>>,
        /// For a connected agent, what a sync cannot bring into step.
        pub gaps: Option<Vec<super::Gap>>,
    }

    /// What one agent does with a skill.
    pub struct AgentNote {
        pub agent: AgentId,
        pub detail: String,
    }
}
