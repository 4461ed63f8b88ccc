//! Scans one source for its skills, its problems and the places to watch.

mod resources;
mod scan;
mod skill_file;
mod source;
mod walk;

pub use self::resources::{Resources, read_resource};
pub use self::scan::{CachedScan, Scan, WatchTargets};
pub use self::skill_file::{
    MAX_SKILL_BYTES, OpenedSkill, SKILL_FILE, SkillFile, fallback_name, is_skill_file_name,
};
pub use self::source::{Source, SymlinkPolicy};
pub use self::walk::is_skipped;
