//! Bounded reads, confinement, and locked atomic writes.

pub mod fault;
mod fence;
mod lock;
mod paths;
mod places;
mod read;
mod write;

pub use self::fence::{Fence, Identity};
pub use self::lock::WriteLock;
pub use self::paths::{availability, below, is_absent, is_link_loop, real_path, trail};
pub use self::places::{Places, WORKSPACE_SETTINGS};
pub use self::read::{Encoding, ReadError, Stamp, decode, read_if_present, read_unconfined, settle};
pub use self::write::{Written, replace};
