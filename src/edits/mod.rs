//! What each mutation does to the state and the settings. It is worked out on a [`Draft`], which the
//! engine then commits.

mod contents;
mod draft;
mod extensions;
mod file_edit;
mod overrides;
mod roots;

pub use self::contents::Registered;
pub use self::draft::Draft;
pub use self::file_edit::FileEdit;
pub use self::overrides::{check_batch, skill_state};
pub use self::roots::existing_folder;
