//! Works out the renaming of a skill, or says why it must keep its name. Nothing is written here.

mod edits;
mod moved_paths;
mod refusals;

pub use self::edits::{Edit, RenameEdits, work_out};
pub use self::refusals::check_skill;
