//! What a marketplace says about one of its plugins.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// One plugin of a marketplace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MarketplaceEntry {
    pub name: String,
    pub source: PluginSource,
    /// The top of the marketplace, and its file relative to that.
    pub(super) top: PathBuf,
    pub(super) file: String,
    pub(super) json: Value,
}

/// Where a marketplace says that a plugin is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PluginSource {
    /// A folder, relative to the top of the marketplace.
    Local(PathBuf),
    /// Another repository or a package, which skillcar never fetches.
    Remote,
    /// A path that leaves the marketplace.
    Outside(String),
}

impl MarketplaceEntry {
    /// Whether the entry says anything about the plugin's skills, beyond where the plugin is.
    pub fn defines_plugin(&self) -> bool {
        ["skills", "commands", "defaultEnabled"].iter().any(|field| !self.json[field].is_null())
            || !self.is_strict()
    }

    /// The marketplace file that holds the entry.
    pub(super) fn path(&self) -> PathBuf {
        self.top.join(&self.file)
    }

    /// The same, relative to a plugin that lies in the marketplace.
    pub(super) fn path_from(&self, plugin: &Path) -> Option<String> {
        let depth = plugin.strip_prefix(&self.top).ok()?.iter().count();
        Some("../".repeat(depth) + &self.file)
    }

    /// A strict entry adds to the plugin's own manifest. Any other is the whole definition.
    pub(super) fn is_strict(&self) -> bool {
        self.json["strict"] != false
    }

    pub(super) fn is_at_top(&self) -> bool {
        self.source == PluginSource::Local(PathBuf::new())
    }
}
