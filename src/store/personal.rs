//! The personal scope: one user's lists and profiles for one workspace.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::State;

/// The keys are those of `skills` in a settings file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Personal {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub disabled: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub enabled: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub default_disabled: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub user_only: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub profiles: BTreeMap<String, Vec<String>>,
    /// The chosen profile. An empty name chooses none, whatever the settings files name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Personal {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// How many entries the four lists hold.
    pub fn entry_count(&self) -> usize {
        self.disabled.len() + self.enabled.len() + self.default_disabled.len() + self.user_only.len()
    }
}

impl State {
    pub fn personal(&self, origin: &str) -> Option<&Personal> {
        Some(&self.workspaces.get(origin)?.skills)
    }

    pub fn personal_mut(&mut self, origin: &str) -> &mut Personal {
        &mut self.workspace_mut(origin).skills
    }
}
