//! The plugins that a folder is, lists or holds.

use std::path::{Path, PathBuf};

use super::search::SKILLS;
use crate::discovery::Source;
use crate::disk;
use crate::model::problem::{Problem, ProblemCode};
use crate::store::{Manifest, Marketplace, MarketplaceEntry, PluginSource};

/// A plugin on disk, with its manifest read.
#[derive(Debug, Clone)]
pub struct FoundPlugin {
    /// It is canonical.
    pub folder: PathBuf,
    pub manifest: Manifest,
}

impl FoundPlugin {
    /// The plugin that the canonical `folder` is, if it has a manifest.
    pub fn at(folder: &Path) -> Option<Result<Self, Problem>> {
        let file = Manifest::file_in(folder)?;
        let manifest = Manifest::read(folder, file);
        // Other programs use the bare name `plugin.json` too, and theirs sit beside no `skills/`.
        let is_foreign = manifest.is_err() && file == "plugin.json" && !folder.join(SKILLS).exists();
        (!is_foreign).then(|| Self::new(folder, manifest))
    }

    pub fn source(&self) -> Source {
        Source::of_manifest(&self.folder, &self.manifest)
    }

    fn new(folder: &Path, read: Result<Manifest, String>) -> Result<Self, Problem> {
        let manifest =
            read.map_err(|cause| Problem::error(ProblemCode::ExtensionUnavailable, folder, cause))?;
        Ok(Self { folder: folder.to_owned(), manifest })
    }
}

/// Reads each plugin that the marketplace at `top` keeps in its own folder.
pub fn listed_plugins(top: &Path, marketplace: &Marketplace) -> Vec<Result<FoundPlugin, Problem>> {
    marketplace.entries.iter().filter_map(|entry| read_listed(top, &marketplace.path, entry)).collect()
}

/// `None` for a plugin that lives in another repository.
fn read_listed(top: &Path, file: &Path, entry: &MarketplaceEntry) -> Option<Result<FoundPlugin, Problem>> {
    let misplaced = |cause: String| {
        let message = format!("the source of the plugin \"{}\" {cause}; correct or remove it", entry.name);
        Some(Err(Problem::error(ProblemCode::MissingPath, file, message)))
    };
    let relative = match &entry.source {
        PluginSource::Remote => return None,
        PluginSource::Outside(typed) => return misplaced(format!("is {typed}, outside the marketplace")),
        PluginSource::Local(relative) => relative,
    };
    let folder = match disk::real_path(&top.join(relative)) {
        Ok(real) if !real.starts_with(top) => return misplaced("is a link out of the marketplace".into()),
        Ok(real) if real.is_dir() => real,
        _ => return misplaced(format!("is {}, which is not a folder", relative.display())),
    };
    let own_file = Manifest::file_in(&folder).unwrap_or_default();
    let definition = Some(entry).filter(|entry| entry.defines_plugin());
    let manifest = Manifest::read_listed(&folder, own_file, Some(&entry.name), definition);
    Some(FoundPlugin::new(&folder, manifest))
}
