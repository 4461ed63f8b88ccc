//! Installing, updating, activating and removing extensions.

use std::path::Path;

use uuid::Uuid;

use super::commit::Draft;
use super::refresh::Recheck;
use super::roots::real_folder;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::discovery::Rescan;
use crate::disk;
use crate::model::error::{ErrorCode, Result};
use crate::model::extension::{Activation, Extension};
use crate::model::root::Availability;
use crate::protocol::{
    ActivationChoice, ActivationScope, AddExtensionParams, ExtensionChanged, ExtensionParams,
    ExtensionRemoved, Extensions, SessionParams, SetActivationParams, UpdateExtensionParams,
};
use crate::repository;
use crate::store::{Manifest, StoredExtension};

impl Engine {
    pub fn list_extensions(&self, params: SessionParams) -> Result<Extensions> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::Sources)?;
        let extensions = catalog.inputs.extensions.iter().map(|input| input.extension.clone()).collect();
        Ok(Extensions { generation: catalog.generation, extensions })
    }

    pub fn add_extension(&self, params: AddExtensionParams) -> Result<ExtensionChanged> {
        let given = self.dirs.absolute("path", &params.path)?;
        self.change_extension(params.session.as_deref(), |draft| {
            let path = extension_folder(&given)?;
            let manifest = Manifest::find_or_infer(Path::new(&path))?;
            Ok(draft.state.add_extension(Uuid::new_v4().to_string(), &path, &manifest)?.id.clone())
        })
    }

    pub fn update_extension(&self, params: UpdateExtensionParams) -> Result<ExtensionChanged> {
        let session = params.session.as_deref();
        let given = params.path.map(|path| self.dirs.absolute("path", &path)).transpose()?;
        // The reply must already reflect the new files, whether or not a watcher has seen them.
        self.rescan_extension(session, &params.extension)?;

        self.change_extension(session, |draft| {
            let stored = registered(draft, &params.extension)?;
            if given.is_none() && disk::availability(Path::new(&stored.path)) == Availability::Redirected {
                let message =
                    format!("{} now leads somewhere else; give the path that you mean", stored.path);
                return Err(ErrorCode::InvalidManifest.because(message));
            }
            stored.relocate(extension_folder(given.as_deref().unwrap_or(Path::new(&stored.path)))?)?;
            Ok(stored.id.clone())
        })
    }

    pub fn remove_extension(
        &self,
        ExtensionParams { session, extension }: ExtensionParams,
    ) -> Result<ExtensionRemoved> {
        let committed = self.commit_state(session.as_deref(), |draft| {
            let id = registered(draft, &extension)?.id.clone();
            draft.state.remove_extension(&id)
        })?;
        Ok(ExtensionRemoved { workspaces: committed.value, change: committed.change })
    }

    pub fn set_activation(&self, params: SetActivationParams) -> Result<ExtensionChanged> {
        let activation = match params.state {
            ActivationChoice::Enabled => Some(Activation::Enabled),
            ActivationChoice::Disabled => Some(Activation::Disabled),
            ActivationChoice::Inherit => None,
        };
        let default = (params.scope == Some(ActivationScope::Default)).then(|| {
            activation.ok_or_else(|| {
                ErrorCode::InvalidParams.because("state: the default is enabled or disabled, never inherit")
            })
        });
        let default = default.transpose()?;
        self.change_extension(params.session.as_deref(), |draft| {
            let (_, input) = draft.catalog.extension(&params.extension)?;
            let id = input.extension.id.clone();
            match default {
                Some(default) if input.installed.is_some() => {
                    draft.state.plugin_defaults.insert(id.clone(), default);
                }
                Some(default) => draft.state.extension_mut(&id)?.default_activation = default,
                None => draft.state.choices_mut(draft.workspace, &id).activation = activation,
            }
            Ok(id)
        })
    }

    /// Does nothing for an extension that is unknown or not available; the commit reports that.
    pub(super) fn rescan_extension(&self, session: Option<&str>, wanted: &str) -> Result<()> {
        let catalog = self.catalog(session, Recheck::Sources)?;
        let source = catalog.extension(wanted).ok().and_then(|(_, input)| input.source.as_ref());
        self.rescan(Vec::from_iter(source.map(Rescan::whole)));
        Ok(())
    }

    /// `edit` returns the extension's id.
    fn change_extension(
        &self,
        session: Option<&str>,
        edit: impl Fn(&mut Draft) -> Result<String>,
    ) -> Result<ExtensionChanged> {
        let committed = self.commit_state(session, edit)?;
        Ok(ExtensionChanged {
            extension: extension_in(&committed.catalog, &committed.value)?,
            change: committed.change,
        })
    }
}

/// The extension that a commit has just changed. If it has no skills, its `detail` says so.
pub(super) fn extension_in(catalog: &Catalog, id: &str) -> Result<Extension> {
    let (namespace, input) = catalog.extension(id).map_err(|_| {
        ErrorCode::Stale.because("the change was saved, but the extension is already gone again; list them")
    })?;
    let mut extension = input.extension.clone();
    if let Some(source) = input.source.as_ref().filter(|_| catalog.skills_in(namespace).next().is_none()) {
        extension.detail = Some(repository::describe_empty(source, Path::new(&extension.path)));
    }
    Ok(extension)
}

fn extension_folder(given: &Path) -> Result<String> {
    real_folder(given).ok_or_else(|| {
        ErrorCode::InvalidManifest
            .because(format!("{} is not a folder; give the one that holds the manifest", given.display()))
    })
}

/// The registered extension with this id or name. Only its agent can change an installed plugin.
fn registered<'a>(draft: &'a mut Draft, wanted: &str) -> Result<&'a mut StoredExtension> {
    let installed = draft.catalog.extension(wanted).ok().and_then(|(_, input)| input.installed.as_ref());
    draft.state.extension_mut(wanted).map_err(|error| match installed {
        Some(installed) => error.code.because(installed.plugin.describe_ownership()),
        None => error,
    })
}
