//! Changes skillcar's entries in the user's files, and nothing else in them.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::config_text::ConfigText;
use super::git;
use super::store::Store;
use crate::connect::entries;
use crate::connect::formats::Format;
use crate::connect::plan::{Edit, Trace};
use crate::connect::record::{EditedFile, Written};
use crate::disk::{self, fault};
use crate::model::agent::AgentId;

/// How often an edit is redone because an agent or an editor saved the file in between.
const MAX_REDOS: usize = 8;
const KEEPS_CHANGING: &str = "another program keeps rewriting it; try again";

pub struct FileEdit<'a> {
    pub edit: &'a Edit,
    pub agent: Option<AgentId>,
    pub may_change_tracked: bool,
}

impl FileEdit<'_> {
    /// Tells whether the file changed. The error says why it was left alone.
    pub fn apply(&self, store: &mut Store) -> Result<bool, String> {
        let Edit { path, format, .. } = self.edit;
        for _ in 0..=MAX_REDOS {
            let file = ConfigText::read(path, *format)?;
            let recorded = store.record.files.get(path);
            if recorded.is_some_and(|it| it.previous.is_some()) && !store.is_dry_run {
                // A crash may have left the draft behind.
                let _ = fs::remove_file(disk::draft_of(&disk::link_target(path)));
            }
            let mut previous = recorded.map(|it| it.written_in(&file.document).clone()).unwrap_or_default();
            previous.is_created |= file.bytes.is_none();
            let Some((text, written)) = self.next_version(&file, &previous)? else {
                self.record(store, previous, None);
                return Ok(false);
            };
            if text.as_ref() == file.bytes.is_some().then_some(&file.text) {
                self.record(store, written, None);
                return Ok(false);
            }

            self.check_place(path, &store.record.workspace)?;
            store.expect_folders(path);
            self.record(store, written.clone(), Some(previous));
            store.save()?;
            fault::point("connect.edit").map_err(|error| error.to_string())?;
            if store.is_dry_run || file.replace(path, text.as_deref())? {
                fault::point("connect.edited").map_err(|error| error.to_string())?;
                self.record(store, written, None);
                return Ok(true);
            }
        }
        Err(KEEPS_CHANGING.into())
    }

    /// The file's next text (`None` to remove it) and skillcar's part in it, unless nothing changes.
    fn next_version(
        &self,
        file: &ConfigText,
        previous: &Written,
    ) -> Result<Option<(Option<String>, Written)>, String> {
        let format = self.edit.format;
        let mut users = file.document.clone();
        entries::take_out(&mut users, &previous.entries);
        let mut target = users.clone();
        let own = entries::add(&mut target, &self.edit.entries)?;
        if own == previous.entries && target == file.document {
            return Ok(None);
        }

        let users_text = match &previous.original {
            Some(original) if previous.digest == ConfigText::digest(&file.text) => original.clone(),
            _ if previous.entries.is_empty() => file.text.clone(),
            earlier => format.edit_like(&file.text, &users, earlier.as_deref().unwrap_or_default())?,
        };
        if own.is_empty() {
            let stays = !(previous.is_created && format.is_blank(&users_text));
            return Ok(Some((stays.then_some(users_text), Written::default())));
        }
        let text = format.edit(&file.text, &target)?;
        let original = (format.edit(&text, &users)? != users_text).then_some(users_text);
        let written = Written {
            entries: own,
            is_created: previous.is_created,
            digest: ConfigText::digest(&text),
            original,
        };
        Ok(Some((Some(text), written)))
    }

    fn record(&self, store: &mut Store, written: Written, previous: Option<Written>) {
        let Edit { path, format, .. } = self.edit;
        if written.entries.is_empty() && previous.is_none() {
            store.record.files.remove(path);
        } else {
            store
                .record
                .files
                .insert(path.clone(), EditedFile { agent: self.agent, format: *format, written, previous });
        }
    }

    /// A repository may hold any link, and its tracked files are the whole team's.
    fn check_place(&self, path: &Path, workspace: &Path) -> Result<(), String> {
        if !path.starts_with(workspace) {
            return Ok(());
        }
        let real = disk::link_target(path);
        let is_in_git_folder = |path: &Path| path.iter().any(|name| name.eq_ignore_ascii_case(".git"));
        if is_in_git_folder(path) {
            return Ok(());
        }
        if !real.starts_with(workspace) || is_in_git_folder(&real) {
            return Err(format!(
                "a link leads from there to {}, outside the workspace's files",
                real.display()
            ));
        }
        let is_taking_back = self.edit.entries.is_empty();
        if is_taking_back || self.may_change_tracked || !git::is_tracked(&real, workspace)? {
            return Ok(());
        }
        Err("git tracks it; connect with --tracked to let skillcar change it".into())
    }
}

/// Removes a member from one of the agent's own files, and tells whether it was there.
pub fn remove_trace(trace: &Trace, is_dry_run: bool) -> Result<bool, String> {
    for _ in 0..=MAX_REDOS {
        let file = ConfigText::read(&trace.path, Format::Json)?;
        let mut target = file.document.clone();
        let holder = entries::descend(&mut target, &trace.keys).and_then(Value::as_object_mut);
        if holder.and_then(|holder| holder.shift_remove(&trace.name)).is_none() {
            return Ok(false);
        }
        if is_dry_run || file.replace(&trace.path, Some(&Format::Json.edit(&file.text, &target)?))? {
            return Ok(true);
        }
    }
    Err(KEEPS_CHANGING.into())
}
