//! Installing, updating, activating and removing extensions.

use std::path::Path;

use super::refresh::Recheck;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::discovery::Rescan;
use crate::edits::Draft;
use crate::model::error::{ErrorCode, Result};
use crate::model::extension::{Activation, Extension};
use crate::protocol::{
    ActivationChoice, ActivationScope, AddExtensionParams, ExtensionChanged, ExtensionParams,
    ExtensionRemoved, Extensions, SessionParams, SetActivationParams, UpdateExtensionParams,
};
use crate::repository;

impl Engine {
    pub fn list_extensions(&self, params: SessionParams) -> Result<Extensions> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::All)?;
        let extensions = catalog.inputs.extensions.iter().map(|input| input.extension.clone()).collect();
        Ok(Extensions { generation: catalog.generation, extensions })
    }

    pub fn add_extension(&self, params: AddExtensionParams) -> Result<ExtensionChanged> {
        let given = self.dirs.absolute("path", &params.path)?;
        self.change_extension(params.session.as_deref(), |draft| draft.add_extension(&given))
    }

    pub fn update_extension(&self, params: UpdateExtensionParams) -> Result<ExtensionChanged> {
        let session = params.session.as_deref();
        let given = params.path.map(|path| self.dirs.absolute("path", &path)).transpose()?;
        // The reply must already reflect the new files, whether or not a watcher has seen them.
        self.rescan_extension(session, &params.extension)?;
        self.change_extension(session, |draft| draft.update_extension(&params.extension, given.as_deref()))
    }

    pub fn remove_extension(
        &self,
        ExtensionParams { session, extension }: ExtensionParams,
    ) -> Result<ExtensionRemoved> {
        let committed = self.commit_state(session.as_deref(), |draft| {
            let id = draft.registered_extension(&extension)?.id.clone();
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
        self.change_extension(params.session.as_deref(), |draft| match default {
            Some(default) => draft.set_default_activation(&params.extension, default),
            None => draft.set_activation(&params.extension, activation),
        })
    }

    /// Does nothing for an extension that is unknown or not available; the commit reports that.
    pub(super) fn rescan_extension(&self, session: Option<&str>, wanted: &str) -> Result<()> {
        let catalog = self.catalog(session, Recheck::All)?;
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
