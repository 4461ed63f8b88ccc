//! Adding and changing roots.

use std::path::Path;

use super::draft::Draft;
use crate::model::error::{ErrorCode, Result};
use crate::model::root::Availability;
use crate::store::{RootEdit, RootRow};
use crate::{disk, host, switches};

impl Draft<'_> {
    /// Adds the root at `given`, or edits the one that is there. Returns its id, and whether it was there.
    pub fn add_root(&mut self, given: &Path, edit: &RootEdit) -> Result<(String, bool)> {
        let rows = self.state.roots(&self.workspace);
        let registered = |path: &Path| {
            rows.iter().find(|row| matches!(row, RootRow::Valid(root) if Path::new(&root.path) == path))
        };
        // Any step on the way may be the registered path, reached through some other link.
        let swapped = disk::symlink_chain(given)
            .into_iter()
            .chain([given.to_owned()])
            .find(|step| registered(step).is_some() && disk::availability(step) == Availability::Redirected);
        if let Some(path) = swapped {
            let message = format!(
                "the root {} now leads somewhere else; remove it, or restore its folder",
                path.display()
            );
            return Err(ErrorCode::RootRedirected.because(message));
        }
        let path = existing_folder(given)?;
        if path == self.workspace {
            let message =
                format!("{path} is the workspace itself, whose skills need no root; give another folder");
            return Err(ErrorCode::RootIsOrigin.because(message));
        }
        match registered(Path::new(&path)) {
            Some(row) => Ok((self.edit_root(row.id(), edit)?, true)),
            None => Ok((self.state.add_root(&self.workspace, &path, edit)?, false)),
        }
    }

    /// Returns the root's id. The entries that name its skills follow a new aliasId.
    pub fn edit_root(&mut self, root: &str, edit: &RootEdit) -> Result<String> {
        let [before, after] = self.state.edit_root(&self.workspace, root, edit)?;
        if before.alias_id != after.alias_id {
            let (catalog, old, new) = (self.catalog, &before.alias_id, &after.alias_id);
            host::check_alias_change(&catalog.inputs.options, old, new)?;
            self.apply(switches::carry_entries(&catalog.inputs.settings, old, new)?);
            let skills = catalog.namespace(Some(old)).into_iter().flat_map(|it| catalog.skills_in(it));
            let names: Vec<_> = skills.map(|skill| skill.file.key.as_str()).collect();
            self.apply(switches::keep_shared_restrictions(&catalog.inputs.settings, &names, old, new));
        }
        Ok(after.id)
    }

    /// Drops the user's entries for an aliasId, unless some workspace still has that namespace.
    pub fn drop_unused_user_entries(&mut self, alias_id: &str) {
        if !self.state.uses_namespace(alias_id) && self.catalog.namespace(Some(alias_id)).is_none() {
            self.apply(switches::drop_old_user_entries(&self.catalog.inputs.settings, alias_id));
        }
    }
}

/// The canonical path of a folder that is to be added.
pub fn existing_folder(given: &Path) -> Result<String> {
    real_folder(given).ok_or_else(|| {
        ErrorCode::RootMissing.because(format!("{} is not a folder; give one that exists", given.display()))
    })
}

/// The canonical path of a folder, as it can be stored.
pub(super) fn real_folder(path: &Path) -> Option<String> {
    disk::real_path(path).ok().filter(|real| real.is_dir())?.into_os_string().into_string().ok()
}
