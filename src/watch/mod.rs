//! Turns file system events into a set of dirty paths. The only user of `notify`.

mod cover;
mod inbox;
mod storm;
mod watcher;

pub use self::cover::Cover;
pub use self::inbox::{Dirt, Inbox};
pub use self::storm::Storm;
pub use self::watcher::Watcher;
