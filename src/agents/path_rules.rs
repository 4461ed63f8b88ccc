//! The rules by which Gemini CLI and Qwen Code turn an extension on or off in a folder.

use std::path::{Path, PathBuf};

use serde::Deserialize;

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
