//! Finds, adds and removes the installed extensions of the state, and each workspace's choices for them.

use std::sync::Arc;

use serde_json::Map;

use super::{ExtensionChoices, Manifest, State, StoredExtension};
use crate::model::error::{Error, ErrorCode, Result};
use crate::model::extension::Activation;
use crate::model::name;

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
        // The entries of a marketplace may share one folder.
        let owns_folder = |it: &StoredExtension| it.path == path && it.marketplace.is_none();
        let clashes = |it: &&StoredExtension| {
            it.id == id || (owns_folder(it) && manifest.marketplace.is_none()) || name::key(&it.name) == key
        };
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
            marketplace: manifest.marketplace.clone(),
            artifact_generation: 1,
            default_activation: if manifest.default_enabled {
                Activation::Enabled
            } else {
                Activation::Disabled
            },
            unknown: Map::new(),
        }))
    }

    /// Returns the workspaces whose choices went with it.
    pub fn remove_extension(&mut self, wanted: &str) -> Result<Vec<String>> {
        let id = self.extension_mut(wanted)?.id.clone();
        self.extensions.retain(|extension| extension.id != id);
        let workspaces = self.workspaces.iter_mut();
        Ok(workspaces
            .filter_map(|(origin, it)| Arc::make_mut(it).extensions.remove(&id).map(|_| origin.clone()))
            .collect())
    }

    /// Whether the extension was added for other workspaces, and nothing was chosen about it in this one.
    pub fn is_for_other_workspaces(&self, origin: &str, extension_id: &str) -> bool {
        let activation = |origin: &str| self.choices(origin, extension_id)?.activation;
        self.extensions.iter().any(|it| it.id == extension_id && !it.default_activation.is_enabled())
            && activation(origin).is_none()
            && self.workspaces.keys().any(|other| activation(other) == Some(Activation::Enabled))
    }

    pub fn choices(&self, origin: &str, extension_id: &str) -> Option<&ExtensionChoices> {
        self.workspaces.get(origin)?.extensions.get(extension_id)
    }

    pub fn choices_mut(&mut self, origin: &str, extension_id: &str) -> &mut ExtensionChoices {
        self.workspace_mut(origin).extensions.entry(extension_id.to_owned()).or_default()
    }
}
