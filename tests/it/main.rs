//! Behaviour, tested through the real binary and real files. One module to a topic.

mod support;

mod catalog;
mod mcp;
