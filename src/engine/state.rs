//! What a process's engine holds. Its methods stand in the files beside this one, by topic.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use super::operations::Operations;
use super::sessions::Sessions;
use crate::agents::Environment;
use crate::discovery::Scans;
use crate::disk::{AppDirs, ConfigFiles, Watchdog};
use crate::protocol::CatalogChanged;
use crate::search::Indexes;
use crate::watch::WatchProgress;

/// The one engine of a process, which every front calls.
pub struct Engine {
    pub(super) dirs: AppDirs,
    pub(super) environment: Environment,
    /// This differs for each process, since generations compare only within one.
    pub(super) epoch: String,
    pub(super) config_files: ConfigFiles,
    pub(super) scans: Scans,
    pub(super) indexes: Indexes,
    pub(super) sessions: Sessions,
    /// Every read of a root, an extension or a skill folder goes through this.
    pub(super) watchdog: Watchdog,
    pub(super) watch_progress: WatchProgress,
    pub(super) operations: Operations,
    /// The names that the host keeps in every session, in the form of `name::key`.
    pub(super) reserved_names: Mutex<Arc<BTreeSet<String>>>,
}

impl Engine {
    /// Until [`Self::follow_changes`], an engine sees a skill file change only when it loads the skill.
    pub fn new(dirs: AppDirs) -> Arc<Self> {
        let environment = Environment::from_process(&dirs);
        Self::with_environment(dirs, environment)
    }

    pub(super) fn with_environment(dirs: AppDirs, environment: Environment) -> Arc<Self> {
        let watchdog = Watchdog::default();
        Arc::new(Self {
            environment,
            dirs,
            epoch: Uuid::new_v4().to_string(),
            config_files: ConfigFiles::default(),
            scans: Scans::new(watchdog.clone()),
            indexes: Indexes::new(watchdog.clone()),
            sessions: Sessions::default(),
            watchdog,
            watch_progress: WatchProgress::default(),
            operations: Operations::default(),
            reserved_names: Mutex::default(),
        })
    }

    pub fn dirs(&self) -> &AppDirs {
        &self.dirs
    }

    /// `listener` hears of each session's generations in order. It runs under a lock, so it may only
    /// queue the notice: it must neither block nor call the engine.
    pub fn on_change(&self, listener: impl Fn(&CatalogChanged) + Send + 'static) {
        self.sessions.add_listener(Box::new(listener));
    }
}
