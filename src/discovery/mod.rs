//! Scans one source for its skills, its problems and the paths to watch.

mod cached_scan;
mod commands;
mod generated;
mod link_text;
mod policy_file;
mod scan;
mod scans;
mod skill_file;
mod source;
mod walk;

pub use self::cached_scan::{CachedScan, WatchTargets};
pub use self::generated::{GENERATED_OPENING, GENERATED_PREFIX, is_generated_name};
pub use self::scan::Scan;
pub use self::scans::{Rescan, Scans, SharedScan};
pub use self::skill_file::{
    FileTraits, MAX_SKILL_BYTES, OpenedSkill, SkillFile, fallback_name, may_be_loose_skill,
};
pub use self::source::{SKILL_FILE, Source, SymlinkPolicy, is_skill_file_name};
pub use self::walk::{in_parallel, is_skipped};
