//! The record of what is skillcar's own in a workspace's agents. Only this tells its entries from the
//! user's. It is saved before each write that it describes, so a crash leaves nothing unrecorded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entries::{self, OwnEntry};
use super::formats::Format;
use super::launcher::Launcher;
use super::plan::Trace;
use crate::disk::{ConfigFormat, Content};
use crate::model::agent::AgentId;

const FORMAT_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub workspace: PathBuf,
    pub launcher: Launcher,
    /// The folders below the workspace, with skills of their own, in which skillcar has been run.
    pub subfolders: BTreeSet<PathBuf>,
    /// The agents for which anything may have been written.
    pub agents: BTreeMap<AgentId, AgentRecord>,
    pub files: BTreeMap<PathBuf, EditedFile>,
    /// The folders that skillcar made. Each is removed once it is empty.
    pub folders: BTreeSet<PathBuf>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AgentRecord {
    pub traces: BTreeSet<Trace>,
    /// The patterns by which git ignores what was made for this agent.
    pub ignored: BTreeSet<String>,
}

/// One of the user's files that holds entries of skillcar's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EditedFile {
    /// This is `None` for git's files.
    pub agent: Option<AgentId>,
    pub format: Format,
    pub written: Written,
    /// What the file held before a write that may or may not have happened.
    pub previous: Option<Written>,
}

/// skillcar's part in one version of a file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    pub entries: Vec<OwnEntry>,
    /// Whether skillcar made the file.
    pub is_created: bool,
    /// A hash of the whole file.
    pub digest: u64,
    /// The user's text, kept only if taking the entries out would not give it back byte for byte.
    pub original: Option<String>,
}

impl Record {
    pub fn new(workspace: &Path, launcher: Launcher) -> Self {
        Self {
            version: FORMAT_VERSION,
            workspace: workspace.to_owned(),
            launcher,
            subfolders: BTreeSet::new(),
            agents: BTreeMap::new(),
            files: BTreeMap::new(),
            folders: BTreeSet::new(),
        }
    }

    /// Takes skillcar's entries out of `document`, which was parsed from the file at `path`.
    pub fn take_out(&self, path: &Path, document: &mut Value) {
        if let Some(file) = self.files.get(path) {
            entries::take_out(document, &file.written_in(document).entries);
        }
    }

    /// The record for a moved or copied workspace, which brought along only the files inside it.
    pub fn carried_to(&self, workspace: &Path) -> Self {
        let carried = |path: &PathBuf| Some(workspace.join(path.strip_prefix(&self.workspace).ok()?));
        Self {
            agents: self.agents.keys().map(|&agent| (agent, AgentRecord::default())).collect(),
            files: self
                .files
                .iter()
                .filter_map(|(path, file)| Some((carried(path)?, file.clone())))
                .collect(),
            subfolders: self.subfolders.iter().filter_map(carried).collect(),
            folders: self.folders.iter().filter_map(carried).collect(),
            ..Self::new(workspace, self.launcher.clone())
        }
    }
}

impl EditedFile {
    /// After an interrupted write, the file holds the version of which more is found in it.
    pub fn written_in(&self, document: &Value) -> &Written {
        let found = |written: &Written| entries::take_out(&mut document.clone(), &written.entries);
        self.previous
            .as_ref()
            .filter(|previous| found(previous) > found(&self.written))
            .unwrap_or(&self.written)
    }
}

/// A record as it was read. The error says why it cannot be used.
pub struct RecordFile(pub Result<Option<Record>, String>);

impl RecordFile {
    pub fn record(&self) -> Option<&Record> {
        self.0.as_ref().ok()?.as_ref()
    }
}

impl ConfigFormat for RecordFile {
    const MAX_BYTES: u64 = 64 << 20;
    const FAULT_POINT: &'static str = "record.read";

    fn parse(path: &Path, content: Content<'_>) -> Self {
        let read = || {
            let Some(bytes) = content.map_err(ToString::to_string)? else { return Ok(None) };
            let record: Record = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
            match record.version {
                FORMAT_VERSION => Ok(Some(record)),
                _ => Err("a newer skillcar wrote it".to_owned()),
            }
        };
        Self(read().map_err(|cause| format!("{} cannot be used: {cause}", path.display())))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::connect::entries::Entry;

    #[test]
    fn an_interrupted_write_is_told_from_a_finished_one_even_if_one_text_holds_the_other() {
        let version = |text: &str| {
            let mut document = json!({"note": "Mine."});
            let entries = entries::add(&mut document, &[Entry::text(&["note"], text.into())]).unwrap();
            (document, Written { entries, ..Written::default() })
        };
        for [before, after] in [[" a b", " a"], [" a", " a b"]] {
            let ((unwritten, previous), (rewritten, written)) = (version(before), version(after));
            let file =
                EditedFile { agent: None, format: Format::Toml, written, previous: Some(previous.clone()) };
            assert_eq!(file.written_in(&unwritten), &previous);
            assert_eq!(file.written_in(&rewritten), &file.written);
        }
    }
}
