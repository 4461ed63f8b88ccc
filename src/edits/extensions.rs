//! Adding, updating, activating and removing extensions. Each change returns the extension's id.

use std::path::Path;

use uuid::Uuid;

use super::draft::Draft;
use super::roots::real_folder;
use crate::disk;
use crate::model::error::{ErrorCode, Result};
use crate::model::extension::Activation;
use crate::model::root::Availability;
use crate::store::{Manifest, StoredExtension};

impl Draft<'_> {
    pub fn add_extension(&mut self, given: &Path) -> Result<String> {
        let path = extension_folder(given)?;
        let manifest = Manifest::find_or_infer(Path::new(&path))?;
        Ok(self.state.add_extension(Uuid::new_v4().to_string(), &path, &manifest)?.id.clone())
    }

    /// Reads the extension's manifest again, at `given` if it has moved.
    pub fn update_extension(&mut self, wanted: &str, given: Option<&Path>) -> Result<String> {
        let stored = self.registered_extension(wanted)?;
        if given.is_none() && disk::availability(Path::new(&stored.path)) == Availability::Redirected {
            let message = format!("{} now leads somewhere else; give the path that you mean", stored.path);
            return Err(ErrorCode::InvalidManifest.because(message));
        }
        stored.relocate(extension_folder(given.unwrap_or(Path::new(&stored.path)))?)?;
        Ok(stored.id.clone())
    }

    /// Sets what holds in each workspace that has no choice of its own.
    pub fn set_default_activation(&mut self, wanted: &str, activation: Activation) -> Result<String> {
        let (_, input) = self.catalog.extension(wanted)?;
        let id = input.extension.id.clone();
        match input.installed {
            Some(_) => drop(self.state.plugin_defaults.insert(id.clone(), activation)),
            None => self.state.extension_mut(&id)?.default_activation = activation,
        }
        Ok(id)
    }

    /// Sets this workspace's choice. With `None` it follows the default.
    pub fn set_activation(&mut self, wanted: &str, activation: Option<Activation>) -> Result<String> {
        let id = self.catalog.extension(wanted)?.1.extension.id.clone();
        self.state.choices_mut(&self.workspace, &id).activation = activation;
        Ok(id)
    }

    /// The registered extension with this id or name. Only its agent can change an installed plugin.
    pub fn registered_extension(&mut self, wanted: &str) -> Result<&mut StoredExtension> {
        let installed = self.catalog.extension(wanted).ok().and_then(|(_, input)| input.installed.as_ref());
        self.state.extension_mut(wanted).map_err(|error| match installed {
            Some(installed) => error.code.because(installed.plugin.describe_ownership()),
            None => error,
        })
    }
}

fn extension_folder(given: &Path) -> Result<String> {
    real_folder(given).ok_or_else(|| {
        ErrorCode::InvalidManifest
            .because(format!("{} is not a folder; give the one that holds the manifest", given.display()))
    })
}
