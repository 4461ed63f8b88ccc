//! The installed extensions, and what each workspace chose for them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Manifest, State};
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::extension::Activation;
use crate::model::name;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredExtension {
    pub id: String,
    pub name: String,
    pub path: String,
    /// Relative to `path`. Fixed, so that a second manifest cannot take over unnoticed.
    pub manifest: String,
    pub artifact_generation: u64,
    pub default_activation: Activation,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExtensionChoices {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activation: Option<Activation>,
    /// By [`name::key`].
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: BTreeMap<String, bool>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl State {
    /// The extension with this id or name.
    pub fn extension_mut(&mut self, wanted: &str) -> Result<&mut StoredExtension> {
        let position = (self.extensions.iter().position(|extension| extension.id == wanted))
            .or_else(|| self.extensions.iter().position(|it| name::key(&it.name) == name::key(wanted)))
            .ok_or_else(|| Error::unknown_extension(wanted))?;
        Ok(&mut self.extensions[position])
    }

    pub fn add_extension(
        &mut self,
        id: String,
        path: &str,
        manifest: &Manifest,
    ) -> Result<&mut StoredExtension> {
        let key = name::key(&manifest.name);
        let clashes = |it: &&StoredExtension| it.id == id || it.path == path || name::key(&it.name) == key;
        if let Some(StoredExtension { name, path, .. }) = self.extensions.iter().find(clashes) {
            let message =
                format!("the extension \"{name}\" is already installed from {path}; update or remove it");
            return Err(ErrorCode::ExtensionExists.because(message));
        }
        Ok(self.extensions.push_mut(StoredExtension {
            id,
            name: manifest.name.clone(),
            path: path.to_owned(),
            manifest: manifest.file.clone(),
            artifact_generation: 1,
            default_activation: Activation::Enabled,
            unknown: Map::new(),
        }))
    }

    /// Returns the workspaces whose choices went with it.
    pub fn remove_extension(&mut self, wanted: &str) -> Result<Vec<String>> {
        let id = self.extension_mut(wanted)?.id.clone();
        self.extensions.retain(|extension| extension.id != id);
        let workspaces = self.workspaces.iter_mut();
        Ok(workspaces.filter_map(|(origin, it)| it.extensions.remove(&id).map(|_| origin.clone())).collect())
    }

    pub fn choices(&self, origin: &str, extension_id: &str) -> Option<&ExtensionChoices> {
        self.workspaces.get(origin)?.extensions.get(extension_id)
    }

    pub fn choices_mut(&mut self, origin: &str, extension_id: &str) -> &mut ExtensionChoices {
        self.workspace_mut(origin).extensions.entry(extension_id.to_owned()).or_default()
    }
}
