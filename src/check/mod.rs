//! What is wrong with a session or with any folder or file of skills, and the fixes that are safe.
//!
//! A path is scanned into a catalog of its own, so a check finds exactly what loading would.

mod annotate;
mod boundaries;
mod fix;
mod layout;
mod links;
mod manifest;
mod target;

pub use self::annotate::{AnnotatedProblem, Excerpt, annotate};
pub use self::boundaries::Boundaries;
pub use self::fix::{FixReport, fix};
pub use self::links::dead_links;
pub use self::target::CheckTarget;
