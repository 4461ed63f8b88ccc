//! Keeps each session's catalog true to the disk, and carries out every protocol method.
//!
//! Three owners hold all shared state: [`ConfigFiles`], [`Scans`] and [`Sessions`]. Their locks only
//! swap pointers. Nothing is read, written or sent while one is held.

mod add;
mod commit;
mod confirm;
mod connect;
mod extension_state;
mod extensions;
mod follow;
mod inspect;
mod invoke;
mod operations;
mod profiles;
mod queries;
mod refresh;
mod roots;
mod search;
mod session;
mod session_methods;
mod sessions;
mod state;
mod stored_workspaces;
mod switches;

pub use self::queries::DEFAULT_COMPLETIONS;
pub use self::refresh::Recheck;
pub use self::state::Engine;
