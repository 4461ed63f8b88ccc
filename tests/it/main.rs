//! Behaviour, tested through the real binary and real files. One module to a topic.

mod support;

mod catalog;
mod confinement;
mod connection;
mod encodings;
mod faults;
mod headers;
mod layouts;
mod limits;
mod lsp;
mod mcp;
mod protocol_manual;
mod reload;
mod reload_random;
mod state_file;
mod watching;
