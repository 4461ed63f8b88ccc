//! Qwen Code's extension store, which both its plugins and `skillcar import qwen` come from.
//!
//! Gemini CLI has the same path rules and the same note of an installation.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::manifest::inner_path;
use crate::model::extension::Activation;

pub const INSTALL_NOTE: &str = ".qwen-extension-install.json";

/// One extension in `extension-store/state.json`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoreRow {
    pub name: String,
    artifact_directory: Option<String>,
    /// This is set for a version that is kept beside the usual one, for some workspaces.
    pub version_slot: Option<String>,
    /// Whether the row holds choices about an extension that is not installed.
    #[serde(default)]
    pub declaration_only: bool,
    pub default_activation: Activation,
    #[serde(default)]
    pub workspace_overrides: BTreeMap<String, WorkspaceOverride>,
    #[serde(default)]
    pub legacy_path_rules: Vec<PathRule>,
    #[serde(default)]
    pub skill_workspace_overrides: BTreeMap<String, BTreeMap<String, bool>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WorkspaceOverride {
    Enabled,
    Disabled,
    /// The default applies, whatever the path rules say.
    Inherit,
}

/// A row with its id. The error is the row's name and what is wrong with the row.
pub type ReadRow<'a> = Result<(&'a str, StoreRow), (&'a str, String)>;

/// Reads the rows of a store, with those of the usual versions first.
pub fn store_rows(store: &Value) -> Result<Vec<ReadRow<'_>>, String> {
    let usual = (store["extensions"].as_object().filter(|_| store["version"] == 2))
        .ok_or("it is not a Qwen Code extension store of version 2")?;
    let rows = usual.iter().chain(store["versionedExtensions"].as_object().into_iter().flatten());
    Ok(rows
        .map(|(id, row)| match serde_path_to_error::deserialize(row) {
            Ok(row) => Ok((id.as_str(), row)),
            Err(error) => Err((row["name"].as_str().unwrap_or(id), error.to_string())),
        })
        .collect())
}

impl StoreRow {
    /// Where the extension was installed. The result is `None` if the row points outside `qwen_home`.
    pub fn installed_at(&self, qwen_home: &Path) -> Option<PathBuf> {
        let directory = inner_path(self.artifact_directory.as_ref().unwrap_or(&self.name))?;
        Some(match &self.version_slot {
            Some(slot) => qwen_home.join("extension-versions").join(directory).join(inner_path(slot)?),
            None => qwen_home.join("extensions").join(directory),
        })
    }

    pub fn is_enabled_in(&self, workspace: &Path) -> bool {
        let chosen = match self.override_in(workspace) {
            Some(WorkspaceOverride::Inherit) => None,
            Some(choice) => Some(choice == WorkspaceOverride::Enabled),
            None => PathRule::decide(&self.legacy_path_rules, workspace),
        };
        chosen.unwrap_or(self.default_activation.is_enabled())
    }

    /// Whether this is a version that the workspace uses in place of the usual one.
    pub fn is_pinned_in(&self, workspace: &Path) -> bool {
        self.version_slot.is_some()
            && self.override_in(workspace).is_some_and(|choice| choice != WorkspaceOverride::Inherit)
    }

    fn override_in(&self, workspace: &Path) -> Option<WorkspaceOverride> {
        self.workspace_overrides.get(workspace.to_str()?).copied()
    }
}

/// The note in an extension's folder that says how it was installed.
#[derive(Deserialize)]
pub struct InstallNote {
    #[serde(rename = "type")]
    kind: Option<String>,
    source: Option<PathBuf>,
}

impl InstallNote {
    /// Where the extension that was installed at `installed` is. A linked one leaves only this note there.
    pub fn folder(note: Option<Self>, installed: PathBuf) -> PathBuf {
        match note {
            Some(Self { kind: Some(kind), source: Some(source) }) if kind == "link" => installed.join(source),
            _ => installed,
        }
    }
}

/// One rule, such as `!/home/me/*`. A `!` turns the extension off, and a final `*` takes in subfolders.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(from = "String")]
pub struct PathRule {
    pub folder: PathBuf,
    pub enables: bool,
    pub covers_subfolders: bool,
}

impl From<String> for PathRule {
    fn from(text: String) -> Self {
        let (enables, rest) = text.strip_prefix('!').map_or((true, text.as_str()), |rest| (false, rest));
        let folder = rest.trim_end_matches('*');
        // On Windows the agents write `/C:/Users/me/`.
        let folder = if cfg!(windows) { folder.strip_prefix('/').unwrap_or(folder) } else { folder };
        Self {
            folder: Path::new(folder).components().collect(),
            enables,
            covers_subfolders: rest.ends_with('*'),
        }
    }
}

impl PathRule {
    /// What the last rule that matches `folder` says.
    pub fn decide(rules: &[Self], folder: &Path) -> Option<bool> {
        rules.iter().rev().find(|rule| rule.matches(folder)).map(|rule| rule.enables)
    }

    fn matches(&self, folder: &Path) -> bool {
        if self.covers_subfolders { folder.starts_with(&self.folder) } else { folder == self.folder }
    }
}
