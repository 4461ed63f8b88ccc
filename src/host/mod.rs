//! What a host says about one session: its options, and the skills that its conversation holds.
//! None of it is stored.

mod folders;
mod loaded;
mod options;
mod receipts;

pub use self::folders::{directory_sources, with_session_roots};
pub use self::loaded::LoadedSkills;
pub use self::options::{check_alias_change, reserved_keys, resolved_path, with_options};
pub use self::receipts::{Grant, Receipts};
