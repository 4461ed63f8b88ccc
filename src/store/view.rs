//! The state file as one workspace sees it.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::connected::Connected;
use super::file::StateFile;
use super::personal::Personal;
use super::state::State;
use crate::disk::ConfigFile;
use crate::model::problem::Problem;
use crate::settings::Layer;

#[derive(Clone)]
pub struct StateView {
    pub file: ConfigFile<StateFile>,
    /// This is present if the workspace's choices are stored under another path.
    inherited: Option<Arc<State>>,
}

impl StateView {
    pub fn new(file: ConfigFile<StateFile>, origin: &Path) -> Self {
        let inherited = match file.state().map(|state| state.seen_from(origin)) {
            Ok(Cow::Owned(state)) => Some(Arc::new(state)),
            Ok(Cow::Borrowed(_)) | Err(_) => None,
        };
        Self { file, inherited }
    }

    /// The state, with the workspace's choices under its own path.
    pub fn state(&self) -> Result<&State, &Problem> {
        self.inherited.as_deref().map_or_else(|| self.file.state(), Ok)
    }

    pub fn connected_agents(&self, origin: &Path) -> Connected {
        self.state().map(|state| state.connected_agents(&origin.display().to_string())).unwrap_or_default()
    }

    pub fn personal_layer(&self, origin: &Path) -> Layer {
        let personal = self.state().map(|state| state.personal(&origin.display().to_string()));
        let settings = personal.map(|personal| personal.map(Personal::to_settings).unwrap_or_default());
        Layer::personal(self.file.version.path(), settings)
    }
}
