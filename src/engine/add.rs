//! `source/add`, which registers whatever a folder holds in one commit.

use std::path::Path;

use super::commit::Draft;
use super::extensions::extension_in;
use super::refresh::Recheck;
use super::roots::{real_folder, register_root, root_in};
use super::state::Engine;
use crate::agents;
use crate::model::error::{ErrorCode, Result};
use crate::protocol::{AddSourceParams, LeftOut, SourceAdded};
use crate::repository::{self, Contents};
use crate::store::RootEdit;

/// What one commit registered.
struct Registered {
    root_id: Option<String>,
    extension_ids: Vec<String>,
    left_out: Vec<LeftOut>,
}

impl Engine {
    pub fn add_source(&self, params: AddSourceParams) -> Result<SourceAdded> {
        let (session, everywhere) = (params.session.as_deref(), params.everywhere == Some(true));
        let typed = self.dirs.absolute("path", &params.path)?;
        let given = repository::folder_meant_by(&typed);
        let top = real_folder(given).ok_or_else(|| {
            ErrorCode::RootMissing
                .because(format!("{} is not a folder; give one that exists", given.display()))
        })?;
        let catalog = self.catalog(session, Recheck::Switches)?;
        let usual = agents::skill_folders(&catalog.inputs.settings, Path::new(&top));
        let root = catalog.inputs.roots.iter().map(|it| &it.root).find(|it| it.path.as_ref() == Some(&top));
        let contents = Contents::plan(Path::new(&top), &usual, root, catalog.origin())?;

        let committed = self.commit_state(session, |draft| register(draft, given, &contents, everywhere))?;
        let Registered { root_id, extension_ids, left_out } = committed.value;
        let extension = |id: &String| extension_in(&committed.catalog, id);
        Ok(SourceAdded {
            roots: root_id.iter().map(|id| root_in(&committed.catalog, id)).collect::<Result<_>>()?,
            extensions: extension_ids.iter().map(extension).collect::<Result<_>>()?,
            left_out,
            change: committed.change,
        })
    }
}

/// A plugin whose name is taken is left out. That is a refusal only if nothing else is added.
fn register(draft: &mut Draft, given: &Path, contents: &Contents, everywhere: bool) -> Result<Registered> {
    let (mut extension_ids, mut left_out, mut refusal) = (Vec::new(), contents.left_out.clone(), None);
    for plugin in &contents.plugins {
        match plugin.register(&mut draft.state, draft.workspace, everywhere) {
            Ok(id) => extension_ids.push(id),
            Err(error) => {
                left_out.push(LeftOut {
                    path: plugin.folder.display().to_string(),
                    detail: error.message.clone(),
                });
                refusal.get_or_insert(error);
            }
        }
    }
    let edit = contents.root_folders.clone().map(RootEdit::of_folders);
    let root_id = edit.map(|edit| register_root(draft, given, &edit)).transpose()?.map(|(id, _)| id);
    match refusal {
        Some(error) if root_id.is_none() && extension_ids.is_empty() => Err(error),
        _ => Ok(Registered { root_id, extension_ids, left_out }),
    }
}
