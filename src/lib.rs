//! One live catalog of agent skills (`SKILL.md`) for editors and agent hosts.
//!
//! A host written in Rust needs only [`client`] and the types in [`protocol`] and [`model`]. The
//! binary is [`run`]. The modules stand in the order of their imports: each uses only those above it.

// The order is the architecture, so it is kept by blank lines from being sorted.
pub mod model;

mod text;

mod header;

mod disk;

mod settings;

pub mod protocol;

mod store;

mod discovery;

mod repository;

mod agents;

mod catalog;

mod host;

mod advice;

mod switches;

mod search;

mod delivery;

mod connect;

mod inputs;

mod edits;

mod agent_report;

mod explain;

mod check;

mod watch;

mod engine;

mod rpc;

mod lsp;

mod mcp;

mod server;

pub mod client;

mod cli;

#[cfg(feature = "fuzzing")]
pub mod fuzzing;

#[cfg(test)]
mod testing;

pub use self::cli::run;
