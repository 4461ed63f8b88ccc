//! A marketplace: a file that lists plugins, and may define them too.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::manifest::{inner_path, read_json};
use super::marketplace_entry::{MarketplaceEntry, PluginSource};

/// The plugins that one marketplace file lists.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Marketplace {
    pub path: PathBuf,
    pub entries: Vec<MarketplaceEntry>,
}

impl Marketplace {
    /// The files of Claude Code, Codex, Copilot and Cursor, in the order in which they are looked for.
    pub const FILES: [&str; 4] = [
        ".claude-plugin/marketplace.json",
        ".agents/plugins/marketplace.json",
        ".github/plugin/marketplace.json",
        ".cursor-plugin/marketplace.json",
    ];

    /// Reads the first marketplace file of the canonical `folder`, if it has one.
    pub fn find(folder: &Path) -> Option<Result<Self, String>> {
        let file = Self::FILES.into_iter().find(|file| folder.join(file).symlink_metadata().is_ok())?;
        Some(Self::read(folder, file))
    }

    /// The error names the file and the cause.
    pub fn read(folder: &Path, file: &str) -> Result<Self, String> {
        let path = folder.join(file);
        let mut json = read_json(folder, file)?;
        let Value::Array(plugins) = json["plugins"].take() else {
            return Err(format!("{}: \"plugins\" must be a list", path.display()));
        };
        let plugin_root = json["metadata"]["pluginRoot"].as_str();
        let entry = |json: Value| MarketplaceEntry {
            name: json["name"].as_str().unwrap_or_default().to_owned(),
            source: PluginSource::parse(&json["source"], plugin_root),
            top: folder.to_owned(),
            file: file.to_owned(),
            json,
        };
        Ok(Self { entries: plugins.into_iter().map(entry).collect(), path })
    }

    pub fn entry(&self, name: &str) -> Option<&MarketplaceEntry> {
        self.entries.iter().find(|entry| entry.name == name)
    }
}

impl PluginSource {
    fn parse(source: &Value, plugin_root: Option<&str>) -> Self {
        let typed = match source["source"].as_str() {
            Some("local") => source["path"].as_str(),
            Some("url") => source["url"].as_str().filter(|url| url.starts_with('.')),
            _ => source.as_str().filter(|path| !path.contains(':')),
        };
        let Some(typed) = typed else { return Self::Remote };
        let is_bare_name = !typed.contains('/') && typed != ".";
        let path = match plugin_root {
            Some(root) if is_bare_name => format!("{root}/{typed}"),
            _ => typed.to_owned(),
        };
        inner_path(&path).map_or(Self::Outside(path), Self::Local)
    }
}
