//! The shape of the state file. Every level keeps the fields that it does not know.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::personal::Personal;
use super::{ExtensionChoices, StoredExtension};
use crate::model::extension::Activation;

pub(super) const FORMAT_VERSION: u64 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    version: u64,
    pub(super) revision: u64,
    #[serde(default)]
    pub extensions: Vec<StoredExtension>,
    /// The user's default for a plugin that an agent installed, by extension id.
    #[serde(rename = "pluginDefaults", default, skip_serializing_if = "BTreeMap::is_empty")]
    pub plugin_defaults: BTreeMap<String, Activation>,
    /// By canonical origin. Copies of the state share each entry until one of them edits it.
    #[serde(default)]
    pub(super) workspaces: BTreeMap<String, Arc<Workspace>>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// The user's choices for one workspace. All of them follow it into worktrees and through moves.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Workspace {
    /// Untyped, so that a malformed row is kept as it is and harms no other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roots: Vec<Value>,
    /// By extension id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub extensions: BTreeMap<String, ExtensionChoices>,
    #[serde(default, skip_serializing_if = "Personal::is_empty")]
    pub skills: Personal,
    /// The connected agents, by id.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub agents: BTreeMap<String, ConnectedAgent>,
    /// The text of the mark in the repository's git folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
    /// Set in a worktree or a copy that has made choices of its own, so that the entry stays when it is empty.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub detached: bool,
    #[serde(flatten)]
    pub unknown: Map<String, Value>,
}

/// The choices about one connected agent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConnectedAgent {
    /// Whether skillcar may change those of its files that git tracks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tracked: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            revision: 0,
            extensions: Vec::new(),
            plugin_defaults: BTreeMap::new(),
            workspaces: BTreeMap::new(),
            unknown: Map::new(),
        }
    }
}

impl State {
    pub(super) fn workspace_mut(&mut self, origin: &str) -> &mut Workspace {
        Arc::make_mut(self.workspaces.entry(origin.to_owned()).or_default())
    }

    pub fn personal(&self, origin: &str) -> Option<&Personal> {
        Some(&self.workspaces.get(origin)?.skills)
    }

    pub fn personal_mut(&mut self, origin: &str) -> &mut Personal {
        &mut self.workspace_mut(origin).skills
    }

    /// Drops the entries that say nothing, so that an edit without effect leaves an equal state.
    pub fn prune(&mut self) {
        self.workspaces.retain(|_, workspace| {
            Workspace::prune(workspace);
            **workspace != Workspace { mark: workspace.mark.clone(), ..Workspace::default() }
        });
    }

    pub(super) fn pruned(mut self) -> Self {
        self.prune();
        self
    }
}

impl Workspace {
    pub fn prune(workspace: &mut Arc<Self>) {
        let is_empty = |choices: &ExtensionChoices| *choices == ExtensionChoices::default();
        if workspace.extensions.values().any(is_empty) {
            Arc::make_mut(workspace).extensions.retain(|_, choices| !is_empty(choices));
        }
    }
}
