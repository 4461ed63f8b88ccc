//! The shape of the state file. Every level keeps the fields that it does not know.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{ExtensionChoices, StoredExtension};

pub(super) const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    version: u64,
    pub(super) revision: u64,
    #[serde(default)]
    pub extensions: Vec<StoredExtension>,
    /// By canonical origin.
    #[serde(default)]
    pub(super) workspaces: BTreeMap<String, Workspace>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Workspace {
    /// Untyped, so that a malformed row is kept as it is and harms no other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roots: Vec<Value>,
    /// By extension id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extensions: BTreeMap<String, ExtensionChoices>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            revision: 0,
            extensions: Vec::new(),
            workspaces: BTreeMap::new(),
            unknown: Map::new(),
        }
    }
}

impl State {
    pub(super) fn workspace_mut(&mut self, origin: &str) -> &mut Workspace {
        self.workspaces.entry(origin.to_owned()).or_default()
    }

    /// Drops the entries that say nothing, so that an edit without effect leaves an equal state.
    pub fn prune(&mut self) {
        self.workspaces.retain(|_, workspace| {
            workspace.extensions.retain(|_, choices| *choices != ExtensionChoices::default());
            *workspace != Workspace::default()
        });
    }
}
