//! The workspaces that have choices in the state, for `skillcar workspace`.

use super::refresh::Recheck;
use super::state::Engine;
use crate::model::error::{Error, Result};
use crate::protocol::Change;
use crate::store::StoredWorkspace;

impl Engine {
    pub fn stored_workspaces(&self) -> Result<Vec<StoredWorkspace>> {
        let snapshot = self.refresh(&*self.sessions.get(None)?, Recheck::Switches);
        Ok(snapshot.state.file.state().map_err(Error::storage_unavailable)?.stored_workspaces())
    }

    pub fn forget_workspace(&self, key: &str) -> Result<Change> {
        Ok(self.commit_state(None, |draft| draft.state.forget_workspace(key))?.change)
    }

    pub fn adopt_workspace(&self, key: &str) -> Result<Change> {
        let committed =
            self.commit_state(None, |draft| draft.state.adopt_workspace(key, draft.catalog.origin()))?;
        Ok(committed.change)
    }
}
