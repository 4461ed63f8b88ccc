//! `skillcar mcp`, on the wire. `tests/mcp-client` drives it with the official client as well.

pub mod agent;
mod changes;
mod clients;
mod lifecycle;
mod prompts;
mod refusals;
mod skills;
mod tools;
