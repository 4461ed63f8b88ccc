//! What the files that apply to a session say together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Layer, WatchMode};
use crate::model::decision::{self, Circumstances, Decision, Scope};

const DEFAULT_FOLDERS: [&str; 9] = [
    ".dsh/skills",
    ".agents/skills",
    ".claude/skills",
    ".qwen/skills",
    ".codex/skills",
    ".gemini/skills",
    ".github/skills",
    ".cursor/skills",
    ".opencode/skills",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    /// In [`Scope`] order, which is also the order in which single values win.
    pub layers: Vec<Arc<Layer>>,
}

impl Settings {
    pub fn decide(&self, reference: &str, circumstances: Circumstances) -> Decision<'_> {
        let scopes = self.layers.iter().map(|layer| (layer.scope, layer.lists.as_ref()));
        decision::decide(reference, circumstances, scopes)
    }

    pub fn layer(&self, scope: Scope) -> Option<&Layer> {
        self.layers.iter().map(Arc::as_ref).find(|layer| layer.scope == scope)
    }

    /// The first file that switches all roots off.
    pub fn roots_switched_off_by(&self) -> Option<&Layer> {
        self.layers.iter().map(Arc::as_ref).find(|layer| layer.switches_roots_off())
    }

    pub fn additional_roots(&self) -> bool {
        self.roots_switched_off_by().is_none()
    }

    pub fn folders(&self) -> Vec<&str> {
        match self.layers.iter().find_map(|layer| layer.folders.as_ref()) {
            Some(folders) => folders.iter().map(String::as_str).collect(),
            None => DEFAULT_FOLDERS.into(),
        }
    }

    /// The skill folders of a project, a root or the home folder.
    pub fn skill_folders(&self, folder: &Path) -> Vec<PathBuf> {
        self.folders().into_iter().map(|skills| folder.join(skills).components().collect()).collect()
    }

    pub fn directories(&self) -> &[String] {
        self.layers.iter().find_map(|layer| layer.directories.as_deref()).unwrap_or_default()
    }

    pub fn watch(&self) -> WatchMode {
        self.layers.iter().find_map(|layer| layer.watch).unwrap_or_default()
    }

    /// The first restriction that `names` picks out, described for a refusal. Renaming what it
    /// names would lift it.
    pub fn restriction(&self, names: impl Fn(&str) -> bool) -> Option<String> {
        self.layers.iter().find_map(|layer| {
            let Some(lists) = &layer.lists else { return layer.fault() };
            [("disabled", &lists.disabled), ("defaultDisabled", &lists.default_disabled)]
                .into_iter()
                .find_map(|(list, entries)| {
                    let entry = entries.iter().find(|entry| names(entry))?;
                    Some(format!("\"{entry}\" in skills.{list} of {}", layer.path.display()))
                })
        })
    }
}
