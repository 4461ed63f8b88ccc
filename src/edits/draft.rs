//! The changes of one mutation, before any is written.

use super::file_edit::FileEdit;
use crate::catalog::Catalog;
use crate::inputs::InputFiles;
use crate::model::decision::Scope;
use crate::model::error::Result;
use crate::settings::Edit;
use crate::store::State;

/// A copy of the state as it is on disk, to be edited.
pub struct Draft<'a> {
    pub state: State,
    /// The session's key in the state.
    pub workspace: String,
    pub catalog: &'a Catalog,
    files: &'a InputFiles,
    /// The changes to settings files that go with those to the state.
    settings_edits: Vec<(Scope, Edit)>,
}

impl<'a> Draft<'a> {
    /// `files` are those from which `catalog` was built.
    pub fn new(catalog: &'a Catalog, files: &'a InputFiles) -> Result<Self> {
        let (state, workspace) = (files.stored_state()?.clone(), catalog.origin().display().to_string());
        Ok(Self { state, workspace, catalog, files, settings_edits: Vec::new() })
    }

    pub fn apply(&mut self, edits: Vec<(Scope, Edit)>) {
        for (scope, edit) in edits {
            match scope {
                Scope::Personal => self.state.personal_mut(&self.workspace).apply(&edit),
                _ => self.settings_edits.push((scope, edit)),
            }
        }
    }

    /// The edits that store the draft. The state comes last, so that a root gets its new aliasId only
    /// once the settings restrict it under that name.
    pub fn into_file_edits(self) -> Result<Vec<FileEdit>> {
        let mut edits = Vec::new();
        for scope in [Scope::User, Scope::Workspace] {
            let own = self.settings_edits.iter().filter(|(owner, _)| *owner == scope);
            if own.clone().next().is_some() {
                let edit =
                    |text: &str| own.clone().try_fold(text.to_owned(), |text, (_, it)| it.in_text(&text));
                edits.extend(FileEdit::of_settings(self.catalog, self.files, scope, edit)?);
            }
        }
        edits.extend(FileEdit::of_state(self.catalog, self.files, self.state)?);
        Ok(edits)
    }
}
