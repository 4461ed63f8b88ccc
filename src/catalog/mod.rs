//! One session's skills at one moment, and the questions that they answer. Nothing here touches the disk.
//!
//! A [`Catalog`] holds no row for each skill. It holds the scans, which all sessions share, and the
//! rules. A skill's status is worked out when it is asked for, so a new catalog costs almost nothing.

mod agent_views;
mod build;
mod complete;
mod contents;
mod diff;
mod inputs;
mod lookup;
mod namespace;
mod path_gates;
mod problems;
mod skill_view;
mod skills;

pub use self::contents::Catalog;
pub use self::inputs::{
    ExtensionInput, Inputs, InstalledPlugin, ProjectInput, RootInput, SessionOptions, SourceFilter,
};
pub use self::lookup::Lookup;
pub use self::namespace::{Namespace, Owner, ScannedSource};
pub use self::path_gates::TouchedPaths;
pub use self::problems::WORKSPACE_MISSING;
pub use self::skill_view::{RuledName, SkillView};
