//! Works out which entries to write so that skills are switched as the user asks. Nothing here
//! touches the disk.

mod alias;
mod entries;
mod membership;
mod plan;
mod preview;
pub mod profiles;
mod targets;

pub use self::alias::{carry_entries, drop_old_user_entries, keep_shared_restrictions};
pub use self::entries::{check_entries, matches_of};
pub use self::plan::plan;
pub use self::targets::{check_requests, switchable};
