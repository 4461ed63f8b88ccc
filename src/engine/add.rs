//! `source/add`, which registers whatever a folder holds in one commit.

use std::path::Path;

use super::extensions::extension_in;
use super::refresh::Recheck;
use super::roots::root_in;
use super::state::Engine;
use crate::agents;
use crate::edits::{self, Registered};
use crate::model::error::Result;
use crate::protocol::{AddSourceParams, SourceAdded};
use crate::repository::{self, Contents};

impl Engine {
    pub fn add_source(&self, params: AddSourceParams) -> Result<SourceAdded> {
        let (session, everywhere) = (params.session.as_deref(), params.everywhere == Some(true));
        let typed = self.dirs.absolute("path", &params.path)?;
        let given = repository::folder_meant_by(&typed);
        let top = edits::existing_folder(given)?;
        let catalog = self.catalog(session, Recheck::Config)?;
        let usual = agents::skill_folders(&catalog.inputs.settings, Path::new(&top));
        let root = catalog.inputs.roots.iter().map(|it| &it.root).find(|it| it.path.as_ref() == Some(&top));
        let has_extensions =
            catalog.inputs.extensions.iter().any(|it| Path::new(&it.extension.path).starts_with(&top));
        let contents = Contents::plan(Path::new(&top), &usual, root, has_extensions, catalog.origin())?;

        let committed =
            self.commit_state(session, |draft| draft.add_contents(given, &contents, everywhere))?;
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
