//! The single writer: sessions, generations, checked loading, and every mutation.
//!
//! Each protocol method is one function on [`Engine`]. Readers take an immutable [`Catalog`] and
//! work on it outside the lock.

mod commit;
mod confirm;
mod core;
mod explain;
mod extension_state;
mod extensions;
mod follow;
mod gather;
mod inspect;
mod invoke;
mod operations;
mod queries;
mod roots;
mod session;
mod sessions;
mod surveys;
mod switches;
mod watch_plan;

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use uuid::Uuid;

use self::core::Core;
pub use self::core::Recheck;
use self::follow::Progress;
use self::operations::Operations;
pub use self::queries::DEFAULT_COMPLETIONS;
use crate::catalog::Catalog;
use crate::disk::AppDirs;
use crate::model::error::Result;
use crate::protocol::CatalogChanged;

pub struct Engine {
    dirs: AppDirs,
    epoch: String,
    /// Never held while waiting for another process.
    core: Mutex<Core>,
    /// In the form of `name::key`.
    reserved_names: Mutex<Arc<BTreeSet<String>>>,
    operations: Operations,
    progress: Arc<Progress>,
}

impl Engine {
    /// It sees skill files change only when it loads them, until [`Self::follow_changes`].
    pub fn new(dirs: AppDirs) -> Arc<Self> {
        let progress = Arc::new(Progress::default());
        Arc::new(Self {
            core: Mutex::new(Core::new(dirs.clone(), progress.clone())),
            dirs,
            epoch: Uuid::new_v4().to_string(),
            reserved_names: Mutex::default(),
            operations: Operations::default(),
            progress,
        })
    }

    pub fn dirs(&self) -> &AppDirs {
        &self.dirs
    }

    /// `listener` hears of each generation in order, under the engine's lock: it must not call back.
    pub fn on_change(&self, listener: impl Fn(&CatalogChanged) + Send + 'static) {
        self.core.lock().listeners.push(Box::new(listener));
    }

    /// The session's catalog, after a look at the disk. `None` is the default session.
    pub fn catalog(&self, session: Option<&str>, recheck: Recheck) -> Result<Arc<Catalog>> {
        Ok(self.core.lock().refresh(session, recheck)?.catalog.clone())
    }
}
