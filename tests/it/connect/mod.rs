//! `connect`, `sync` and `disconnect`, judged by the files that they leave.
//!
//! What real agents make of those files is tested in `tests/agents`.

mod copies;
mod files;
mod hooks;
#[cfg(debug_assertions)]
mod model;
mod support;
mod syncing;
