//! Reads a session's [`Inputs`](crate::catalog::Inputs) from the disk: the state, the settings, the
//! agents' files, and the folder of each root and extension.

mod files;
mod folders;
mod installed_plugins;
mod reader;
mod sources;

pub use self::files::InputFiles;
pub use self::reader::InputReader;
pub use self::sources::{SourceFinder, is_workspace_missing};
