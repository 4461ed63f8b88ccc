//! A thread that watches the paths it is given and reports what must be read again.
//!
//! It gets a [`WatchPlan`] and sends [`WatchReport`]s, and it knows nothing of sessions or catalogs.

mod ancestors;
mod debouncer;
mod inbox;
#[cfg(target_os = "linux")]
mod inotify;
mod layout;
#[cfg(not(target_os = "linux"))]
mod notifier;
mod os_watches;
mod plan;
mod platform;
mod progress;
mod thread;
mod watches;

pub use self::plan::{Changes, WatchPlan, WatchReport};
pub use self::progress::WatchProgress;
pub use self::thread::{POLL_INTERVAL, WatchHandle};
