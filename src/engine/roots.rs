//! `root/*`, and importing another tool's state.

use std::path::Path;

use super::commit::Committed;
use super::refresh::Recheck;
use super::state::Engine;
use crate::catalog::Catalog;
use crate::model::error::{ErrorCode, Result};
use crate::model::root::Root;
use crate::protocol::{
    AddRootParams, Change, MoveRootParams, RootAdded, RootParams, RootUpdated, Roots, RootsMoved,
    SessionParams, UpdateRootParams,
};
use crate::store::RootEdit;
use crate::store::import::{self, Tool};

impl Engine {
    pub fn list_roots(&self, params: SessionParams) -> Result<Roots> {
        let catalog = self.catalog(params.session.as_deref(), Recheck::All)?;
        let additional_roots = catalog.inputs.settings.additional_roots();
        Ok(Roots { generation: catalog.generation, additional_roots, roots: catalog.roots() })
    }

    pub fn add_root(&self, params: AddRootParams) -> Result<RootAdded> {
        let given = self.dirs.absolute("path", &params.path)?;
        let edit = RootEdit::new(params.access, params.alias.as_deref(), params.alias_id.as_deref(), None)?;
        let committed =
            self.commit_state(params.session.as_deref(), |draft| draft.add_root(&given, &edit))?;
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
                let (_, row) = draft.state.find_root(&draft.workspace, &params.root)?;
                Ok((draft.edit_root(&params.root, &edit)?, row.alias_id().unwrap_or_default().to_owned()))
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
            draft.drop_unused_user_entries(alias_id);
            Ok(())
        });
        if let Err(error) = dropped {
            tracing::warn!("the user settings keep their entries for {alias_id}: {error}");
        }
    }

    pub fn move_root(&self, MoveRootParams { session, root, before }: MoveRootParams) -> Result<RootsMoved> {
        let committed = self.commit_state(session.as_deref(), |it| {
            it.state.move_root(&it.workspace, &root, before.as_deref())
        })?;
        Ok(RootsMoved { roots: committed.catalog.roots(), change: committed.change })
    }

    pub fn remove_root(&self, RootParams { session, root }: RootParams) -> Result<Change> {
        Ok(self.commit_state(session.as_deref(), |it| it.state.remove_root(&it.workspace, &root))?.change)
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

pub(super) fn root_in(catalog: &Catalog, id: &str) -> Result<Root> {
    catalog.roots().into_iter().find(|root| root.id == id).ok_or_else(|| {
        ErrorCode::Stale.because("the change was saved, but the root is already gone again; list the roots")
    })
}
