//! One pending write, to the state file or to a settings file.

use std::path::PathBuf;

use crate::catalog::Catalog;
use crate::disk::{self, Written};
use crate::inputs::InputFiles;
use crate::model::decision::Scope;
use crate::model::error::{Error, ErrorCode, Result};
use crate::settings::parse::SyntaxError;
use crate::store::{State, StateFile};

/// A file's next content, and the content from which it was made.
pub struct FileEdit {
    pub path: PathBuf,
    before: Option<Vec<u8>>,
    /// This runs only under the write lock.
    after: Box<dyn FnOnce() -> Result<Vec<u8>>>,
}

impl FileEdit {
    /// The edit that stores `next`, or `None` if it says nothing new.
    pub(super) fn of_state(catalog: &Catalog, files: &InputFiles, next: State) -> Result<Option<Self>> {
        let (file, origin) = (files.state.file.clone(), catalog.origin().to_owned());
        let stored = file.state().map_err(Error::storage_unavailable)?;
        let Some(mut next) = stored.after_edit(&origin, next) else { return Ok(None) };
        let (path, before) = (file.version.path().to_owned(), file.version.bytes().map(Vec::from));
        let after = move || {
            next.mark_owner(&origin, file.state().map_err(Error::storage_unavailable)?);
            StateFile::encode(next)
        };
        Ok(Some(Self { path, before, after: Box::new(after) }))
    }

    /// The edit that `edit` makes to the text of a scope's settings file, or `None` for a no-op.
    pub fn of_settings(
        catalog: &Catalog,
        files: &InputFiles,
        scope: Scope,
        edit: impl Fn(&str) -> Result<String, SyntaxError>,
    ) -> Result<Option<Self>> {
        let layer = catalog.inputs.settings.layer(scope).expect("a trusted session has every scope");
        let before = files.bytes_of(&layer.path);
        let Some(after) = layer.edited(before.unwrap_or_default(), edit)? else { return Ok(None) };
        if scope == Scope::Workspace && !disk::link_target(&layer.path).starts_with(catalog.origin()) {
            let path = layer.path.display();
            let message = format!("{path} leads out of the workspace and is not written; edit its target");
            return Err(ErrorCode::WriteFailed.because(message));
        }
        Ok(Some(Self {
            path: layer.path.clone(),
            before: before.map(Vec::from),
            after: Box::new(|| Ok(after)),
        }))
    }

    /// Replaces the file, unless it has changed since it was read. The caller holds the write lock.
    pub fn write(self) -> Result<Written> {
        disk::replace(&self.path, self.before.as_deref(), &(self.after)()?)
    }
}
