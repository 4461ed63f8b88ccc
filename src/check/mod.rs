//! What is wrong with a session or with any folder or file of skills, and the fixes that are safe.
//!
//! A path is scanned into a catalog of its own, so a check finds exactly what loading would.

mod diagnosis;
mod fix;
mod target;

pub use self::diagnosis::{Diagnosis, Excerpt, Remedy, diagnose};
pub use self::fix::{Repairs, Unfixed, fix};
pub use self::target::CheckTarget;
