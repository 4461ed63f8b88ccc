//! A thread that watches the paths it is given and reports what must be read again.
//!
//! It gets a [`WatchPlan`] and sends [`WatchReport`]s, and it knows nothing of sessions or catalogs.
//! This is the only user of `notify`.

mod ancestors;
mod debouncer;
mod inbox;
mod layout;
mod os_watches;
mod plan;
mod platform;
mod thread;
mod watches;

pub use self::plan::{Changes, WatchPlan, WatchReport};
pub use self::thread::{POLL_INTERVAL, WatchHandle};
