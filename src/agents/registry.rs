//! The list of all agents, and what follows from it.

use std::env;
use std::ffi::OsString;

use super::agent::Agent;
use super::environment::Environment;
use super::{claude, codex, copilot, cursor, dsh, gemini, opencode, pi, qwen};
use crate::disk::AppDirs;
use crate::model::agent::AgentId;

/// The order is that in which the agents' folders take precedence in the catalog.
pub static AGENTS: [Agent; 9] = [
    dsh::AGENT,
    claude::AGENT,
    qwen::AGENT,
    codex::AGENT,
    gemini::AGENT,
    copilot::AGENT,
    cursor::AGENT,
    opencode::AGENT,
    pi::AGENT,
];

impl Agent {
    pub fn of(id: AgentId) -> &'static Self {
        AGENTS.iter().find(|agent| agent.id == id).expect("every agent is described")
    }
}

impl Environment {
    pub fn from_process(dirs: &AppDirs) -> Self {
        Self::from_values(dirs, |name| env::var_os(name))
    }

    /// The environment of another process, whose variables `value_of` gives.
    pub fn from_values(dirs: &AppDirs, value_of: impl Fn(&str) -> Option<OsString>) -> Self {
        Self::read(dirs, AGENTS.iter().flat_map(|agent| agent.variables).copied(), value_of)
    }
}
