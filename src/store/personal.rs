//! The personal scope: one user's lists and profiles for one workspace.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::rules::List;
use crate::settings::Edit;
use crate::settings::parse::SkillSettings;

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

    pub fn apply(&mut self, edit: &Edit) {
        match edit {
            Edit::List(List::Disabled, edit) => edit.apply(&mut self.disabled),
            Edit::List(List::Enabled, edit) => edit.apply(&mut self.enabled),
            Edit::List(List::DefaultDisabled, edit) => edit.apply(&mut self.default_disabled),
            Edit::List(List::UserOnly, edit) => edit.apply(&mut self.user_only),
            Edit::Profile(name, edit) => edit.apply(self.profiles.entry(name.clone()).or_default()),
            Edit::RemoveProfile(name) => drop(self.profiles.remove(name)),
        }
    }

    pub fn to_settings(&self) -> SkillSettings {
        let Self { disabled, enabled, default_disabled, user_only, profiles, profile, .. } = self.clone();
        SkillSettings {
            disabled,
            enabled,
            default_disabled,
            user_only,
            profiles,
            profile,
            ..Default::default()
        }
    }
}
