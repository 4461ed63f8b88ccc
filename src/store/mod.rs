//! `state.json`: each workspace's roots, the installed extensions, and their overrides.

mod extensions;
mod file;
pub mod import;
mod manifest;
mod marketplace;
mod pi_package;
mod roots;
mod state;

pub use self::extensions::{ExtensionChoices, StoredExtension};
pub use self::file::StateFile;
pub use self::manifest::{Manifest, ManifestRules, SkillsField, inner_path};
pub use self::marketplace::{Marketplace, MarketplaceEntry, PluginSource};
pub use self::roots::{RootEdit, RootRow, StoredRoot};
pub use self::state::State;
