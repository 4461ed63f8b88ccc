//! Enters the plugins of a folder in the state, so that adding it twice changes nothing.

use std::path::Path;

use uuid::Uuid;

use super::FoundPlugin;
use crate::disk;
use crate::model::error::{ErrorCode, Result};
use crate::model::extension::Activation;
use crate::model::name;
use crate::model::root::Availability;
use crate::store::State;

impl FoundPlugin {
    /// Makes the plugin active in `workspace`, or in every one, and returns the extension's id.
    pub fn register(&self, state: &mut State, workspace: &str, everywhere: bool) -> Result<String> {
        let (name, key) = (&self.manifest.name, name::key(&self.manifest.name));
        let path = self.folder.to_str().ok_or_else(|| {
            ErrorCode::InvalidManifest.because("its path is not Unicode; rename the folder")
        })?;
        if let Some(root) = state.roots(workspace).iter().find(|root| root.alias_id() == Some(&key)) {
            return Err(ErrorCode::AliasIdTaken.because(format!(
                "the root {} is already called \"{name}\"; remove it, or give it another aliasId",
                root.path().unwrap_or_default()
            )));
        }
        let stored = match state.extensions.iter().position(|it| self.takes_over(&it.name, &it.path)) {
            Some(position) => {
                let stored = &mut state.extensions[position];
                stored.redefine(path, &self.manifest);
                stored
            }
            None => {
                let stored = state.add_extension(Uuid::new_v4().to_string(), path, &self.manifest)?;
                stored.default_activation = Activation::Disabled;
                stored
            }
        };
        let id = stored.id.clone();
        // A plugin that ships turned off stays off, and so does one that the user turned off here.
        if self.manifest.default_enabled && everywhere {
            stored.default_activation = Activation::Enabled;
        } else if self.manifest.default_enabled && !stored.default_activation.is_enabled() {
            state.choices_mut(workspace, &id).activation.get_or_insert(Activation::Enabled);
        }
        Ok(id)
    }

    /// Whether a registered extension is this plugin, where it is now or where it was before a move.
    fn takes_over(&self, name: &str, path: &str) -> bool {
        let path = Path::new(path);
        name == self.manifest.name
            && (path == self.folder || disk::availability(path) == Availability::Missing)
    }
}
