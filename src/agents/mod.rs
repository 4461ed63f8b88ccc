//! What each coding agent has: its skill folders, its plugins and its own switches.
//!
//! Each agent is described in one file. Nothing here writes, and nothing here runs an agent.

mod agent;
mod context;
mod describe;
mod document;
mod environment;
mod registry;
mod setup;
mod setups;
mod switch;
mod view;
mod views;

mod claude;
mod codex;
mod copilot;
mod cursor;
mod dsh;
mod gemini;
mod opencode;
mod pi;
mod qwen;

pub use self::agent::Agent;
pub use self::context::Workspace;
pub use self::environment::Environment;
pub use self::registry::AGENTS;
pub use self::setup::{Plugin, Setup};
pub use self::setups::{Setups, skill_folders};
pub use self::view::{Offer, OfferState, View};
pub use self::views::{Exclusion, ShareInputs, Views};
