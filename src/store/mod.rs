//! `state.json`: the installed extensions, and what the user chose in each workspace.

mod connected;
mod extensions;
mod file;
mod identity;
pub mod import;
mod installed;
mod manifest;
mod marketplace;
mod marketplace_entry;
mod personal;
mod pi_package;
pub mod qwen_store;
mod roots;
mod state;
mod view;

pub use self::connected::Connected;
pub use self::extensions::{ExtensionChoices, StoredExtension};
pub use self::file::StateFile;
pub use self::identity::StoredWorkspace;
pub use self::manifest::{Manifest, ManifestRules, inner_path};
pub use self::marketplace::Marketplace;
pub use self::marketplace_entry::{MarketplaceEntry, PluginSource};

pub use self::roots::{RootEdit, RootRow, StoredRoot};
pub use self::state::State;
pub use self::view::StateView;
