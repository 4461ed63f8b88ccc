//! Scans one source for its skills, its problems and the places to watch.

mod resources;
mod skill_file;
mod source;
mod survey;
mod walk;

pub use self::resources::{Resources, read_resource};
pub use self::skill_file::{Found, MAX_SKILL_BYTES, Opened, SKILL_FILE, fallback_name, is_skill_file_name};
pub use self::source::{Reach, Source};
pub use self::survey::{Footprint, Scan, Survey};
pub use self::walk::is_skipped;
