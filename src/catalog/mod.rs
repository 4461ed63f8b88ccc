//! An immutable snapshot of one session's skills, and the questions that it answers. All pure.

mod complete;
mod diff;
mod explain;
mod inputs;
mod lookup;
mod namespace;
mod plan;
mod prompt;
mod search;
mod snapshot;

pub use self::diff::Difference;
pub use self::inputs::{ExtensionInput, Inputs, ProjectInput, RootInput, SessionOptions};
pub use self::lookup::Lookup;
pub use self::namespace::Namespace;
pub use self::plan::{Owner, Row};
pub use self::snapshot::Catalog;
