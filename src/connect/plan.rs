//! All that skillcar wants to stand in one agent's files. Whatever an earlier plan had and this one
//! lacks is taken back.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::entries::Entry;
use super::formats::Format;
use super::render::Text;
use crate::protocol::Gap;

#[derive(Debug, Default)]
pub struct Plan {
    pub edits: Vec<Edit>,
    pub outputs: Vec<Output>,
    pub traces: BTreeSet<Trace>,
    pub gaps: Vec<Gap>,
    /// What the user should know once, on connecting.
    pub notes: Vec<String>,
    /// What the user types in a running agent to make it read the changes.
    pub reload: Option<&'static str>,
}

impl Plan {
    /// Adds entries to a file that belongs to the user. Empty entries are left out.
    pub fn edit(&mut self, path: PathBuf, format: Format, entries: impl IntoIterator<Item = Entry>) {
        let entries: Vec<_> = entries.into_iter().filter(|entry| !entry.is_empty()).collect();
        match self.edits.iter_mut().find(|edit| edit.path == path) {
            Some(edit) => edit.entries.extend(entries),
            None if entries.is_empty() => {}
            None => self.edits.push(Edit { path, format, entries }),
        }
    }

    pub fn generate(&mut self, path: PathBuf, content: Content) {
        self.outputs.push(Output { path, content, is_required: false });
    }

    /// Generates something without which the edits would break the agent.
    pub fn require(&mut self, path: PathBuf, content: Content) {
        self.outputs.push(Output { path, content, is_required: true });
    }
}

/// skillcar's entries in one of the user's files.
#[derive(Debug)]
pub struct Edit {
    pub path: PathBuf,
    pub format: Format,
    pub entries: Vec<Entry>,
}

/// A file, folder or link that is skillcar's alone.
#[derive(Debug)]
pub struct Output {
    pub path: PathBuf,
    pub content: Content,
    /// If this cannot be written, no edit is made.
    pub is_required: bool,
}

#[derive(Debug, Hash)]
pub enum Content {
    File(Text),
    Copy(FolderCopy),
    /// A link to a folder, which is made if it is missing.
    Link(PathBuf),
}

/// A copy of a folder, in which some files are written anew.
#[derive(Debug, Hash)]
pub struct FolderCopy {
    pub source: Option<Source>,
    /// By relative path. There is at least one, and the first is written last.
    pub rewritten: Vec<(PathBuf, Text)>,
}

/// A folder to copy.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// A skill's folder, without its `SKILL.md`, its dot-files and any other skill in it.
    Skill(PathBuf),
    /// A whole plugin, without those `skills/*/SKILL.md` that the agent does not offer.
    Plugin { folder: PathBuf, offered: BTreeSet<PathBuf> },
}

/// A member that the agent adds to one of its own JSON files because of skillcar's entries.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Trace {
    pub path: PathBuf,
    /// These lead to the object that holds the member.
    pub keys: Vec<String>,
    pub name: String,
}
