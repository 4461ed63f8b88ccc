//! The language server: a thin front over the engine.
//!
//! Handlers run one at a time on the connection's reader thread, so none may wait for the client or
//! for another process. `analysis` holds what is about skills; the files beside it speak LSP.

mod actions;
mod analysis;
mod backend;
mod capabilities;
mod card;
mod completion;
mod diagnostics;
mod document;
mod editor;
mod files;
mod navigation;
mod params;
mod publisher;
mod rename;
mod sessions;
mod text;
mod uri;

pub use self::actions::command_call;
pub use self::backend::Backend;
pub use self::params::normalise_params;
