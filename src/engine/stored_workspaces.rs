//! The workspaces that have choices in the state.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::state::Engine;
use crate::catalog::{Inputs, SessionOptions, SourceFilter};
use crate::model::error::{Error, Result};
use crate::protocol::Change;
use crate::store::{StateFile, StoredWorkspace};

impl Engine {
    /// If the default session's workspace has been moved, its choices are shown at the new place.
    pub fn stored_workspaces(&self) -> Result<Vec<StoredWorkspace>> {
        let file = self.config_files.read::<StateFile>(&self.dirs.state_file());
        let state = file.state().map_err(Error::storage_unavailable)?;
        let Ok(session) = self.sessions.get(None) else { return Ok(state.stored_workspaces()) };
        Ok(state.after_move_to(session.snapshot().catalog.origin()).stored_workspaces())
    }

    /// The settings and roots of each workspace that has stored choices or an open session. No skill is read.
    pub fn known_workspaces(&self) -> Vec<Arc<Inputs>> {
        let open =
            self.sessions.all().into_iter().map(|session| session.snapshot().catalog.origin().to_owned());
        let stored = self.stored_workspaces().unwrap_or_default().into_iter().map(|it| it.path.into());
        let origins: BTreeSet<PathBuf> = open.chain(stored).collect();
        let read = |origin: PathBuf| {
            let options =
                SessionOptions { scans: SourceFilter::None, ..self.options_at(&origin, true).ok()? };
            Some(self.first_snapshot(&options).catalog.inputs.clone())
        };
        origins.into_iter().filter_map(read).collect()
    }

    pub fn forget_workspace(&self, key: &str) -> Result<Change> {
        Ok(self.commit_state(None, |draft| draft.state.forget_workspace(key))?.change)
    }

    /// Gives the default session's workspace the choices that are stored under the path `key`.
    pub fn adopt_workspace(&self, key: &str) -> Result<Change> {
        let committed =
            self.commit_state(None, |draft| draft.state.adopt_workspace(key, draft.catalog.origin()))?;
        Ok(committed.change)
    }
}
