//! Registers whatever a folder holds: its plugins, and a root for its other skills.

use std::path::Path;

use super::draft::Draft;
use super::roots::existing_folder;
use crate::model::error::{ErrorCode, Result};
use crate::model::root::Availability;
use crate::protocol::LeftOut;
use crate::repository::Contents;
use crate::store::RootEdit;

/// What one commit registered.
pub struct Registered {
    pub root_id: Option<String>,
    pub extension_ids: Vec<String>,
    pub left_out: Vec<LeftOut>,
}

impl Draft<'_> {
    /// A plugin whose name is taken is left out. That is a refusal only if nothing else is added.
    pub fn add_contents(
        &mut self,
        given: &Path,
        contents: &Contents,
        everywhere: bool,
    ) -> Result<Registered> {
        let (mut extension_ids, mut left_out, mut refusal) = (Vec::new(), contents.left_out.clone(), None);
        for plugin in &contents.plugins {
            match plugin.register(&mut self.state, &self.workspace, everywhere) {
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
        let mut root_id = None;
        if let Some(folders) = &contents.root_folders {
            self.check_not_moved(Path::new(&existing_folder(given)?))?;
            root_id = Some(self.add_root(given, &RootEdit::of_folders(folders.clone()))?.0);
        }
        match refusal {
            Some(error) if root_id.is_none() && extension_ids.is_empty() => Err(error),
            _ => Ok(Registered { root_id, extension_ids, left_out }),
        }
    }

    /// A root that has moved would get another aliasId, under which none of its switches hold. Only the
    /// user knows whether `folder` is that root or a namesake.
    fn check_not_moved(&self, folder: &Path) -> Result<()> {
        let roots = || self.catalog.inputs.roots.iter().map(|input| &input.root);
        if roots().any(|root| root.path.as_deref() == folder.to_str()) {
            return Ok(());
        }
        for root in roots().filter(|root| root.state == Availability::Missing) {
            if let (Some(old), Some(alias_id)) = (&root.path, &root.alias_id)
                && Path::new(old).file_name() == folder.file_name()
            {
                return Err(ErrorCode::AliasIdTaken.because(format!(
                    "the root {alias_id} is missing from {old}. If it has moved here, run `skillcar root remove \
                     {alias_id}` and add this folder with `skillcar root add --alias-id {alias_id}`, which keeps the \
                     switches of its skills. Otherwise give it another aliasId. Then run `add` again"
                )));
            }
        }
        Ok(())
    }
}
