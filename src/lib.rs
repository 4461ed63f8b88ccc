//! One live catalog of agent skills (`SKILL.md`) for editors and agent hosts.
//!
//! A host written in Rust needs only [`client`] and the types in [`protocol`] and [`model`]. The
//! modules stand in the order of their imports: each uses only those above it.

// The order is the architecture, so it is kept by blank lines from being sorted.
pub mod model;

pub mod text;

pub mod header;

pub mod disk;

pub mod settings;

pub mod protocol;

pub mod store;

pub mod discovery;

pub mod repository;

pub mod agents;

pub mod catalog;

mod host;

pub mod installed_plugins;

mod switches;

pub mod search;

pub mod delivery;

pub mod connect;

pub mod agent_report;

pub mod explain;

pub mod check;

pub mod watch;

pub mod engine;

pub mod rpc;

pub mod lsp;

pub mod mcp;

pub mod server;

pub mod client;

pub mod cli;

#[cfg(test)]
mod testing;
