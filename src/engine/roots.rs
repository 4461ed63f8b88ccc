//! `root/*`, and importing another tool's state.

use std::path::Path;

use super::commit::{Committed, Draft};
use super::refresh::Recheck;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::disk;

use crate::host;
use crate::model::error::{ErrorCode, Result};
use crate::model::root::{Availability, Root};

use crate::protocol::{
    AddRootParams, Change, MoveRootParams, RootAdded, RootParams, RootUpdated, Roots, RootsMoved,
    SessionParams, UpdateRootParams,
};
use crate::store::import::{self, Tool};
use crate::store::{RootEdit, RootRow};
use crate::switches;

impl Engine {
    pub fn list_roots(&self, params: SessionParams) -> Result<Roots> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::Sources)?;
        let additional_roots = catalog.inputs.settings.additional_roots();
        Ok(Roots { generation: catalog.generation, additional_roots, roots: catalog.roots() })
    }

    pub fn add_root(&self, params: AddRootParams) -> Result<RootAdded> {
        let given = self.dirs.absolute("path", &params.path)?;
        let edit = RootEdit::new(params.access, params.alias.as_deref(), params.alias_id.as_deref(), None)?;
        let committed =
            self.commit_state(params.session.as_deref(), |draft| register_root(draft, &given, &edit))?;
        let (id, revived) = committed.value;
        Ok(RootAdded { root: root_in(&committed.catalog, &id)?, revived, change: committed.change })
    }

    pub fn update_root(&self, params: UpdateRootParams) -> Result<RootUpdated> {
        let edit = RootEdit::new(
            params.access,
            params.alias.as_deref(),
            params.alias_id.as_deref(),
            params.skills_enabled,
        )?;
        let session = params.session.as_deref();
        let Committed { value: (id, old_alias), change, files, catalog, .. } =
            self.commit_state(session, |draft| {
                let (_, row) = draft.state.find_root(draft.workspace, &params.root)?;
                Ok((edit_root(draft, &params.root, &edit)?, row.alias_id().unwrap_or_default().to_owned()))
            })?;
        let root = root_in(&catalog, &id)?;
        if root.alias_id.as_ref() != Some(&old_alias) {
            self.drop_old_user_entries(session, &old_alias);
        }
        Ok(RootUpdated { root, files: (files.len() > 1).then_some(files), change })
    }

    /// The entries bind nothing any more, so no harm is done if they stay.
    fn drop_old_user_entries(&self, session: Option<&str>, alias_id: &str) {
        let dropped = self.commit_state(session, |draft| {
            if !draft.state.uses_namespace(alias_id) && draft.catalog.namespace(Some(alias_id)).is_none() {
                draft.apply(switches::drop_old_user_entries(&draft.catalog.inputs.settings, alias_id));
            }
            Ok(())
        });
        if let Err(error) = dropped {
            tracing::warn!("the user settings keep their entries for {alias_id}: {error}");
        }
    }

    pub fn move_root(&self, MoveRootParams { session, root, before }: MoveRootParams) -> Result<RootsMoved> {
        let committed = self.commit_state(session.as_deref(), |it| {
            it.state.move_root(it.workspace, &root, before.as_deref())
        })?;
        Ok(RootsMoved { roots: committed.catalog.roots(), change: committed.change })
    }

    pub fn remove_root(&self, RootParams { session, root }: RootParams) -> Result<Change> {
        Ok(self.commit_state(session.as_deref(), |it| it.state.remove_root(it.workspace, &root))?.change)
    }

    /// Merges another tool's file in one commit. A dry run reports the same rows and writes nothing.
    pub fn import(&self, tool: Tool, file: &Path, dry_run: bool) -> Result<(Vec<import::Row>, Change)> {
        let committed = self.commit_state(None, |draft| {
            // A worktree that the file names must keep the choices that it has followed so far.
            let named = import::merge(&mut draft.state.clone(), tool, file)?
                .into_iter()
                .filter_map(|row| row.workspace);
            let mut state = draft.state.seen_from_each(named);
            let rows = import::merge(&mut state, tool, file)?;
            if !dry_run {
                draft.state = state;
            }
            Ok(rows)
        })?;
        Ok((committed.value, committed.change))
    }
}

/// The canonical path of a folder, as it can be stored.
pub(super) fn real_folder(path: &Path) -> Option<String> {
    disk::real_path(path).ok().filter(|real| real.is_dir())?.into_os_string().into_string().ok()
}

/// Adds the root at `given`, or edits the one that is there. Returns its id, and whether it was there.
pub(super) fn register_root(draft: &mut Draft, given: &Path, edit: &RootEdit) -> Result<(String, bool)> {
    let rows = draft.state.roots(draft.workspace);
    let registered = |path: &Path| {
        rows.iter().find(|row| matches!(row, RootRow::Valid(root) if Path::new(&root.path) == path))
    };
    // Any step on the way may be the registered path, reached through some other link.
    let swapped = disk::symlink_chain(given)
        .into_iter()
        .chain([given.to_owned()])
        .find(|step| registered(step).is_some() && disk::availability(step) == Availability::Redirected);
    if let Some(path) = swapped {
        let message =
            format!("the root {} now leads somewhere else; remove it, or restore its folder", path.display());
        return Err(ErrorCode::RootRedirected.because(message));
    }
    let path = real_folder(given).ok_or_else(|| {
        ErrorCode::RootMissing.because(format!("{} is not a folder; give one that exists", given.display()))
    })?;
    if path == draft.workspace {
        let message =
            format!("{path} is the workspace itself, whose skills need no root; give another folder");
        return Err(ErrorCode::RootIsOrigin.because(message));
    }
    match registered(Path::new(&path)) {
        Some(row) => Ok((edit_root(draft, row.id(), edit)?, true)),
        None => Ok((draft.state.add_root(draft.workspace, &path, edit)?, false)),
    }
}

/// Returns the root's id.
fn edit_root(draft: &mut Draft, root: &str, edit: &RootEdit) -> Result<String> {
    let [before, after] = draft.state.edit_root(draft.workspace, root, edit)?;
    if before.alias_id != after.alias_id {
        host::check_alias_change(&draft.catalog.inputs.options, &before.alias_id, &after.alias_id)?;
        draft.apply(switches::carry_entries(
            &draft.catalog.inputs.settings,
            &before.alias_id,
            &after.alias_id,
        )?);
    }
    Ok(after.id)
}

pub(super) fn root_in(catalog: &Catalog, id: &str) -> Result<Root> {
    catalog.roots().into_iter().find(|root| root.id == id).ok_or_else(|| {
        ErrorCode::Stale.because("the change was saved, but the root is already gone again; list the roots")
    })
}
