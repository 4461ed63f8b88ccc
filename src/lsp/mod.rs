//! The language server: a thin front over the engine.
//!
//! A handler runs on the thread that reads the connection, so none may wait for the client or for
//! another process. A search takes a snapshot there, and goes on in the background.
//! `analysis` holds what is about skills; the files beside it speak LSP.

mod actions;
mod analysis;
mod backend;
mod cancellation;
mod capabilities;
mod client_support;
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
mod summary;
mod text;
mod uri;

pub use self::actions::command_call;
pub use self::backend::Backend;
pub use self::params::normalise_params;
