//! The language server: a thin front over the engine.
//!
//! Handlers run one at a time on the connection's reader thread, so none may wait for the client or
//! for another process.

mod backend;
mod card;
mod completion;
mod document;
mod editor;
mod params;
mod sessions;
mod text;
mod uri;

pub use self::backend::Backend;
pub use self::params::normalise_params;
