//! Makes what an agent has in a workspace equal its share, and takes that back.
//!
//! The two views of an agent give a `Difference`. The agent's planner turns that into a `Plan`. The
//! one writer applies the plan, and keeps the `Record` of what is skillcar's own.

mod connection;
mod difference;
mod entries;
mod formats;
pub mod guard;
pub mod hook;
mod launcher;
mod plan;
mod planners;
mod record;
mod render;
pub mod rows;
mod still_in;
mod sync;
mod views;
mod workspaces;
mod writer;

pub use self::connection::OwnEntries;
pub use self::launcher::Launcher;
pub use self::still_in::still_in;
pub use self::sync::{Syncer, Workspaces, read_connection};
pub use self::views::is_missing;
pub use self::workspaces::{
    after_change, agents_to_connect, sync, sync_in_background, sync_or_gaps, sync_others,
};
