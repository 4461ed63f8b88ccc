//! What any folder holds, wherever its skills lie: for adding it, checking it and explaining it.

mod advice;
mod contents;
mod plugins;
mod registration;
mod scans;
mod search;
mod strays;

pub use self::contents::{Contents, folder_meant_by};
pub use self::plugins::{FoundPlugin, listed_plugins};
pub use self::scans::{describe_empty, root_source};
pub use self::search::{Search, Sighting};
pub use self::strays::{Area, Stray, StraySearch};
