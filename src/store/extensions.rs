//! The installed extensions, and what each workspace chose for them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Manifest, Marketplace, PluginSource};
use crate::model::error::{ErrorCode, Result};
use crate::model::extension::Activation;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredExtension {
    pub id: String,
    pub name: String,
    pub path: String,
    /// Relative to `path`, and empty if it has none. It is fixed, so that a second manifest cannot take
    /// over unnoticed.
    pub manifest: String,
    /// The marketplace file whose entry defines it, relative to `path`, as in `../.claude-plugin/…`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marketplace: Option<String>,
    pub artifact_generation: u64,
    pub default_activation: Activation,
    #[serde(flatten)]
    pub(super) unknown: Map<String, Value>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExtensionChoices {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activation: Option<Activation>,
    /// By `name::key`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skills: BTreeMap<String, bool>,
    #[serde(flatten)]
    pub(super) unknown: Map<String, Value>,
}

impl StoredExtension {
    /// Reads what defines the extension now. The error names the file and the cause.
    pub fn read_manifest(&self) -> Result<Manifest, String> {
        let folder = Path::new(&self.path);
        let Some(mut file) = self.marketplace.as_deref() else {
            return Manifest::read_listed(folder, &self.manifest, Some(&self.name), None)?.named(&self.name);
        };
        let mut top = folder;
        while let Some((rest, parent)) = file.strip_prefix("../").zip(top.parent()) {
            (file, top) = (rest, parent);
        }
        let marketplace = Marketplace::read(top, file)?;
        // The plugin's own manifest may give it another name than its entry has.
        let own_source = PluginSource::Local(folder.strip_prefix(top).unwrap_or(folder).to_owned());
        let by_folder = || marketplace.entries.iter().find(|it| it.source == own_source && !it.is_at_top());
        let entry = marketplace.entry(&self.name).or_else(by_folder).ok_or_else(|| {
            format!("{} no longer lists it; remove the extension", marketplace.path.display())
        })?;
        Manifest::read_listed(folder, &self.manifest, None, Some(entry))?.named(&self.name)
    }

    /// Points the extension at the canonical `path`, and chooses its manifest there afresh.
    pub fn relocate(&mut self, path: String) -> Result<()> {
        let needs_own = !self.manifest.is_empty() && self.marketplace.is_none();
        self.manifest = match needs_own {
            true => Manifest::find(Path::new(&path))?.file,
            false => Manifest::file_in(Path::new(&path)).unwrap_or_default().to_owned(),
        };
        self.path = path;
        self.artifact_generation += 1;
        self.read_manifest().map(drop).map_err(|cause| ErrorCode::InvalidManifest.because(cause))
    }

    /// Records where the extension is and what defines it. It counts as an update only if that differs.
    pub fn redefine(&mut self, path: &str, Manifest { file, marketplace, .. }: &Manifest) {
        if (self.path.as_str(), &self.manifest, &self.marketplace) != (path, file, marketplace) {
            (self.path, self.manifest, self.marketplace) = (path.into(), file.clone(), marketplace.clone());
            self.artifact_generation += 1;
        }
    }
}
