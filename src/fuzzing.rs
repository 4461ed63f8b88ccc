//! The private parsers that the targets in `fuzz/` call. This is no part of the crate's interface.

pub use crate::server::framing;
pub use crate::settings::{edit, parse};
pub use crate::text::{arguments, mentions, wrapper};

pub mod header {
    pub use crate::header::*;
}
