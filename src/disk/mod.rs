//! Bounded reads, confinement, and locked atomic writes.

mod app_dirs;
mod config_files;
mod confined_dir;
pub mod fault;
pub mod git;
mod lock;
mod paths;
mod read;
mod submodules;
mod watchdog;
mod write;

pub use self::app_dirs::{AppDirs, WORKSPACE_SETTINGS};
pub use self::config_files::{ConfigFile, ConfigFiles, ConfigFormat, ConfigReader, Content, FileVersion};
pub use self::confined_dir::{ConfinedDir, FolderIdentity};
pub use self::lock::WriteLock;
pub use self::paths::{
    IGNORES_CASE, availability, below, has_exact_name, is_absent, is_link_loop, leave_current_folder,
    link_target, real_path, resolved, symlink_chain,
};
pub use self::read::{
    Encoding, FileFingerprint, ReadError, decode, read_if_present, read_unconfined, retry_while_saving,
};
pub use self::submodules::unfetched_submodules;
pub use self::watchdog::{Heartbeat, Job, Watchdog, computing, unresponsive};
pub use self::write::{Written, draft_of, replace};
