//! For each agent, a pure function from its [`Difference`] to a [`Plan`].

mod claude;
mod codex;
mod dsh;
#[cfg(test)]
pub mod examples;
mod gemini;
mod opencode;
mod pi;
mod qwen;
mod site;

pub use self::site::{Files, Site, name_of_added};
use super::difference::Difference;
use super::plan::Plan;
use crate::model::agent::AgentId;

/// How one agent's plan is made.
pub enum Planner {
    /// The agent's own settings are edited, so the plan depends on the catalog.
    Settings(fn(&Difference, &Site) -> Plan),
    /// An adapter is installed, which asks skillcar as the agent runs.
    Adapter(fn(&Site) -> Plan),
}

impl Planner {
    /// This is `None` for an agent that cannot be connected.
    pub fn of(agent: AgentId) -> Option<Self> {
        Some(match agent {
            AgentId::Claude => Self::Settings(claude::plan),
            AgentId::Codex => Self::Settings(codex::plan),
            AgentId::Gemini => Self::Settings(gemini::plan),
            AgentId::Qwen => Self::Settings(qwen::plan),
            AgentId::Opencode => Self::Adapter(opencode::plan),
            AgentId::Pi => Self::Adapter(pi::plan),
            AgentId::Dsh => Self::Adapter(dsh::plan),
            AgentId::Copilot | AgentId::Cursor => return None,
        })
    }
}
