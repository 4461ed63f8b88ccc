//! `state.json`: each workspace's roots, the installed extensions, and their overrides.

mod extensions;
mod file;
pub mod import;
mod manifest;
mod roots;
mod state;

pub use self::extensions::{ExtensionChoices, StoredExtension};
pub use self::file::StateFile;
pub use self::manifest::Manifest;
pub use self::roots::{RootEdit, RootRow, StoredRoot};
pub use self::state::State;
